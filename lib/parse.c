// The public face of parsers/.
#include "lib/boundary.h"
#include "parsers/cmdline.h"
#include "parsers/ftrace/rss_stat.h"
#include "parsers/scalar.h"
#include "parsers/smaps.h"
#include "parsers/stat.h"
#include "parsers/statm.h"
#include "parsers/status.h"
#include "parsers/time_in_state.h"

#include <errno.h>

// What the words of a proctape_position hold.
enum {
    POSITION_OFFSET,
    POSITION_END,        // of the arguments
    POSITION_HAS_POLICY, // in time_in_state
    POSITION_POLICY,
};

static bool lies_within(const struct proctape_position *position, struct proctape_bytes input)
{
    return position->opaque[POSITION_OFFSET] <= input.size &&
           position->opaque[POSITION_END] <= input.size;
}

int proctape_parse_stat(struct proctape_bytes input, struct proctape_stat *out,
                        struct proctape_parse_error *error)
{
    struct proc_stat stat;
    struct parse_error cause;
    if (stat_parse(boundary_slice(input), &stat, &cause) < 0)
        return boundary_refuse(cause, error);
    struct proctape_stat result = {
        .name = boundary_bytes(stat.name),
        .state = stat.state,
        .pid = stat.pid,
        .ppid = stat.ppid,
        .flags = stat.flags,
        .minor_faults = stat.minor_faults,
        .major_faults = stat.major_faults,
        .utime_ticks = stat.utime_ticks,
        .stime_ticks = stat.stime_ticks,
        .threads = stat.threads,
        .start_ticks = stat.start_ticks,
        .vsize_bytes = stat.vsize_bytes,
        .rss_pages = stat.rss_pages,
    };
    return boundary_give(out, &result, sizeof result);
}

static struct proctape_optional status_value(const struct proc_status *status,
                                             enum status_field field)
{
    return boundary_optional(status->present & BIT(field), status->values[field]);
}

int proctape_parse_status(struct proctape_bytes input, struct proctape_status *out,
                          struct proctape_parse_error *error)
{
    struct proc_status status;
    struct parse_error cause;
    if (status_parse(boundary_slice(input), &status, &cause) < 0)
        return boundary_refuse(cause, error);
    struct proctape_status result = {
        .has_name = status.has_name,
        .state = status.state,
        .nspid_count = (uint32_t)status.nspid_count,
        .tgid = status_value(&status, STATUS_TGID),
        .pid = status_value(&status, STATUS_PID),
        .ppid = status_value(&status, STATUS_PPID),
        .uid = status_value(&status, STATUS_UID),
        .threads = status_value(&status, STATUS_THREADS),
        .kthread = status_value(&status, STATUS_KTHREAD),
        .vm_size_kb = status_value(&status, STATUS_VM_SIZE_KB),
        .vm_rss_kb = status_value(&status, STATUS_VM_RSS_KB),
        .rss_anon_kb = status_value(&status, STATUS_RSS_ANON_KB),
        .rss_file_kb = status_value(&status, STATUS_RSS_FILE_KB),
        .rss_shmem_kb = status_value(&status, STATUS_RSS_SHMEM_KB),
        .vm_swap_kb = status_value(&status, STATUS_VM_SWAP_KB),
        .vm_lck_kb = status_value(&status, STATUS_VM_LCK_KB),
        .vm_hwm_kb = status_value(&status, STATUS_VM_HWM_KB),
    };
    _Static_assert(sizeof result.nspid >= sizeof status.nspid, "every level must fit");
    memcpy(result.nspid, status.nspid, status.nspid_count * sizeof *status.nspid);
    if (status.has_name)
        status_unescape_name(status.escaped_name, result.name, sizeof result.name - 1);
    return boundary_give(out, &result, sizeof result);
}

int proctape_parse_statm(struct proctape_bytes input, struct proctape_statm *out,
                         struct proctape_parse_error *error)
{
    struct proc_statm statm;
    struct parse_error cause;
    if (statm_parse(boundary_slice(input), &statm, &cause) < 0)
        return boundary_refuse(cause, error);
    struct proctape_statm result = {
        .size_pages = statm.size_pages,
        .resident_pages = statm.resident_pages,
        .shared_pages = statm.shared_pages,
        .text_pages = statm.text_pages,
        .data_pages = statm.data_pages,
    };
    return boundary_give(out, &result, sizeof result);
}

int proctape_parse_oom_score_adj(struct proctape_bytes input, int32_t *out,
                                 struct proctape_parse_error *error)
{
    int64_t adjustment;
    struct parse_error cause;
    if (oom_score_adj_parse(boundary_slice(input), &adjustment, &cause) < 0)
        return boundary_refuse(cause, error);
    *out = (int32_t)adjustment;
    return 0;
}

int proctape_parse_cmdline_next(struct proctape_bytes input, struct proctape_position *position,
                                struct proctape_bytes *out, struct proctape_parse_error *error)
{
    size_t offset = (size_t)position->opaque[POSITION_OFFSET];
    size_t end = (size_t)position->opaque[POSITION_END];
    if (!lies_within(position, input) || offset > end)
        return -EINVAL;
    // The end is found once, or a long padding would be walked for every argument.
    struct slice rest = {boundary_slice(input).data + offset, end - offset};
    struct parse_error cause;
    if (end == 0 && cmdline_parse(boundary_slice(input), &rest, &cause) < 0)
        return boundary_refuse(cause, error);
    end = offset + rest.size;

    struct slice argument;
    if (!cmdline_next(&rest, &argument))
        return 0;
    position->opaque[POSITION_OFFSET] = end - rest.size;
    position->opaque[POSITION_END] = end;
    *out = boundary_bytes(argument);
    return 1;
}

static struct proctape_optional usage_kb(const struct smaps_usage *usage, enum smaps_field field)
{
    return boundary_optional(usage->present & BIT(field), usage->kb[field]);
}

int proctape_parse_smaps_next(struct proctape_bytes input, struct proctape_position *position,
                              struct proctape_mapping *out, struct proctape_parse_error *error)
{
    if (!lies_within(position, input))
        return -EINVAL;
    size_t offset = (size_t)position->opaque[POSITION_OFFSET];
    struct smaps_mapping mapping;
    struct parse_error cause;
    int found = smaps_next(boundary_slice(input), &offset, &mapping, &cause);
    if (found <= 0)
        return found < 0 ? boundary_refuse(cause, error) : 0;
    struct proctape_mapping result = {
        .path = boundary_bytes(mapping.path),
        .start = mapping.start,
        .end = mapping.end,
        .rss_kb = usage_kb(&mapping.usage, SMAPS_RSS),
        .pss_kb = usage_kb(&mapping.usage, SMAPS_PSS),
        .pss_anon_kb = usage_kb(&mapping.usage, SMAPS_PSS_ANON),
        .pss_file_kb = usage_kb(&mapping.usage, SMAPS_PSS_FILE),
        .pss_shmem_kb = usage_kb(&mapping.usage, SMAPS_PSS_SHMEM),
        .swap_kb = usage_kb(&mapping.usage, SMAPS_SWAP),
        .swap_pss_kb = usage_kb(&mapping.usage, SMAPS_SWAP_PSS),
        .private_clean_kb = usage_kb(&mapping.usage, SMAPS_PRIVATE_CLEAN),
        .private_dirty_kb = usage_kb(&mapping.usage, SMAPS_PRIVATE_DIRTY),
        .shared_clean_kb = usage_kb(&mapping.usage, SMAPS_SHARED_CLEAN),
        .shared_dirty_kb = usage_kb(&mapping.usage, SMAPS_SHARED_DIRTY),
        .locked_kb = usage_kb(&mapping.usage, SMAPS_LOCKED),
    };
    memcpy(result.permissions, mapping.permissions, sizeof result.permissions);
    if (boundary_give(out, &result, sizeof result) < 0)
        return -EINVAL;
    position->opaque[POSITION_OFFSET] = offset;
    return 1;
}

int proctape_parse_time_in_state_next(struct proctape_bytes input,
                                      struct proctape_position *position,
                                      struct proctape_time_in_state *out,
                                      struct proctape_parse_error *error)
{
    if (!lies_within(position, input))
        return -EINVAL;
    struct time_in_state_position at = {
        .offset = (size_t)position->opaque[POSITION_OFFSET],
        .has_policy = position->opaque[POSITION_HAS_POLICY],
        .policy = (uint32_t)position->opaque[POSITION_POLICY],
    };
    struct time_in_state_entry entry;
    struct parse_error cause;
    int found = time_in_state_next(boundary_slice(input), &at, &entry, &cause);
    if (found <= 0)
        return found < 0 ? boundary_refuse(cause, error) : 0;
    struct proctape_time_in_state result = {
        .policy = boundary_optional(entry.has_policy, entry.policy),
        .khz = entry.khz,
        .ticks = entry.ticks,
    };
    if (boundary_give(out, &result, sizeof result) < 0)
        return -EINVAL;
    position->opaque[POSITION_OFFSET] = at.offset;
    position->opaque[POSITION_HAS_POLICY] = at.has_policy;
    position->opaque[POSITION_POLICY] = at.policy;
    return 1;
}

static int32_t public_member(int32_t member)
{
    static const int32_t members[] = {
        [RSS_FILE] = PROCTAPE_RSS_FILE,
        [RSS_ANON] = PROCTAPE_RSS_ANON,
        [RSS_SWAP] = PROCTAPE_RSS_SWAP,
        [RSS_SHMEM] = PROCTAPE_RSS_SHMEM,
        [RSS_UNRECLAIMABLE] = PROCTAPE_RSS_UNRECLAIMABLE,
    };
    return (uint32_t)member < COUNT_OF(members) ? members[member] : PROCTAPE_RSS_UNKNOWN;
}

int proctape_parse_rss_stat(struct proctape_bytes input, struct proctape_rss_stat *out,
                            struct proctape_parse_error *error)
{
    struct rss_stat event;
    struct parse_error cause;
    if (rss_stat_parse(boundary_slice(input), &event, &cause) < 0)
        return boundary_refuse(cause, error);
    struct proctape_rss_stat result = {
        .member = public_member(event.member),
        .mm_id = boundary_optional(event.has_mm, event.mm_id),
        .curr = boundary_optional(event.has_mm, event.curr),
        .size_bytes = event.size_bytes,
    };
    return boundary_give(out, &result, sizeof result);
}
