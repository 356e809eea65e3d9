// The files under /proc/PID.
#include "export/parsed/parsed.h"

#include "parsers/cgroup.h"
#include "parsers/cmdline.h"
#include "parsers/fdinfo.h"
#include "parsers/scalar.h"
#include "parsers/smaps.h"
#include "parsers/stat.h"
#include "parsers/statm.h"
#include "parsers/status.h"
#include "parsers/time_in_state.h"

#include <inttypes.h>
#include <stdio.h>

static int print_stat(struct json *json, struct slice input, struct parse_error *error)
{
    struct proc_stat stat;
    if (stat_parse(input, &stat, error) < 0)
        return -EINVAL;
    json_int(json, "pid", stat.pid);
    json_text(json, "name", stat.name);
    json_text(json, "state", (struct slice){&stat.state, 1});
    json_int(json, "ppid", stat.ppid);
    json_int(json, "threads", stat.threads);
    json_int(json, "rss_pages", stat.rss_pages);
    const struct {
        unsigned column;
        const char *key;
        uint64_t value;
    } values[] = {
        {STAT_FLAGS, "flags", stat.flags},
        {STAT_MINFLT, "minor_faults", stat.minor_faults},
        {STAT_MAJFLT, "major_faults", stat.major_faults},
        {STAT_UTIME, "utime_ticks", stat.utime_ticks},
        {STAT_STIME, "stime_ticks", stat.stime_ticks},
        {STAT_STARTTIME, "start_ticks", stat.start_ticks},
        {STAT_VSIZE, "vsize_bytes", stat.vsize_bytes},
        {STAT_STARTCODE, "start_code", stat.start_code},
        {STAT_ENDCODE, "end_code", stat.end_code},
        {STAT_STARTSTACK, "start_stack", stat.start_stack},
        {STAT_ARG_START, "arg_start", stat.arg_start},
        {STAT_ARG_END, "arg_end", stat.arg_end},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i].column <= stat.columns)
            json_uint(json, values[i].key, values[i].value);
    return 0;
}

static int print_status(struct json *json, struct slice input, struct parse_error *error)
{
    struct proc_status status;
    if (status_parse(input, &status, error) < 0)
        return -EINVAL;
    if (status.has_name) {
        CLEANUP(buffer_done) struct buffer name = {0};
        if (buffer_reserve(&name, status.escaped_name.size) < 0)
            return -ENOMEM;
        name.size = status_unescape_name(status.escaped_name, name.data, name.capacity);
        json_text(json, "name", buffer_slice(&name));
    }
    if (status.state)
        json_text(json, "state", (struct slice){&status.state, 1});
    for (unsigned i = 0; i < STATUS_FIELD_COUNT; i++)
        if (status.present & BIT(i))
            json_uint(json, status_field_name(i), status.values[i]);
    if (status.nspid_count > 0) {
        json_array_open(json, "nspid");
        for (size_t i = 0; i < status.nspid_count; i++)
            json_int(json, NULL, status.nspid[i]);
        json_array_close(json);
    }
    return 0;
}

static int print_statm(struct json *json, struct slice input, struct parse_error *error)
{
    struct proc_statm statm;
    if (statm_parse(input, &statm, error) < 0)
        return -EINVAL;
    json_uint(json, "size_pages", statm.size_pages);
    json_uint(json, "resident_pages", statm.resident_pages);
    json_uint(json, "shared_pages", statm.shared_pages);
    json_uint(json, "text_pages", statm.text_pages);
    json_uint(json, "data_pages", statm.data_pages);
    return 0;
}

static int print_cmdline(struct json *json, struct slice input, struct parse_error *error)
{
    struct slice arguments;
    if (cmdline_parse(input, &arguments, error) < 0)
        return -EINVAL;
    json_arguments(json, "cmdline", arguments);
    return 0;
}

static int print_comm(struct json *json, struct slice input, struct parse_error *error)
{
    struct slice name;
    if (comm_parse(input, &name, error) < 0)
        return -EINVAL;
    json_text(json, "name", name);
    return 0;
}

static int print_oom_score_adj(struct json *json, struct slice input, struct parse_error *error)
{
    int64_t adjustment;
    if (oom_score_adj_parse(input, &adjustment, error) < 0)
        return -EINVAL;
    json_int(json, "oom_score_adj", adjustment);
    return 0;
}

static int print_oom_score(struct json *json, struct slice input, struct parse_error *error)
{
    int64_t score;
    if (oom_score_parse(input, &score, error) < 0)
        return -EINVAL;
    json_int(json, "oom_score", score);
    return 0;
}

static int print_cgroup(struct json *json, struct slice input, struct parse_error *error)
{
    struct slice path;
    if (cgroup_parse(input, &path, error) < 0)
        return -EINVAL;
    if (path.size > 0)
        json_text(json, "cgroup", path);
    return 0;
}

static void print_usage(struct json *json, const char *prefix, const struct smaps_usage *usage)
{
    for (size_t i = 0; i < SMAPS_FIELD_COUNT; i++) {
        if (!(usage->present & BIT(i)))
            continue;
        char key[32];
        snprintf(key, sizeof key, "%s%s", prefix, smaps_fields[i].name);
        json_uint(json, key, usage->kb[i]);
    }
}

// Totals have the names of Perfetto's fields.
static int print_smaps_rollup(struct json *json, struct slice input, struct parse_error *error)
{
    struct smaps_usage total;
    if (smaps_total(input, &total, error) < 0)
        return -EINVAL;
    print_usage(json, "smr_", &total);
    return 0;
}

// As text, since many readers of JSON round numbers to 53 bits.
static void print_address(struct json *json, const char *key, uint64_t address)
{
    char digits[sizeof "ffffffffffffffff"];
    snprintf(digits, sizeof digits, "%08" PRIx64, address);
    json_string(json, key, digits);
}

static int print_smaps(struct json *json, struct slice input, struct parse_error *error)
{
    if (print_smaps_rollup(json, input, error) < 0)
        return -EINVAL;
    struct smaps_mapping mapping;
    json_array_open(json, "mappings");
    for (size_t offset = 0; smaps_next(input, &offset, &mapping, error) > 0;) {
        json_object_open(json, NULL);
        print_address(json, "start", mapping.start);
        print_address(json, "end", mapping.end);
        json_string(json, "permissions", mapping.permissions);
        if (mapping.path.size > 0)
            json_text(json, "path", mapping.path);
        print_usage(json, "", &mapping.usage);
        json_object_close(json);
    }
    json_array_close(json);
    return 0;
}

static int print_time_in_state(struct json *json, struct slice input, struct parse_error *error)
{
    struct time_in_state_position position = {0};
    struct time_in_state_entry entry;
    int result;
    json_array_open(json, "entries");
    while ((result = time_in_state_next(input, &position, &entry, error)) > 0) {
        json_object_open(json, NULL);
        if (entry.has_policy)
            json_uint(json, "policy", entry.policy);
        json_uint(json, "khz", entry.khz);
        json_uint(json, "ticks", entry.ticks);
        json_object_close(json);
    }
    json_array_close(json);
    return result;
}

static int print_fdinfo(struct json *json, struct slice input, struct parse_error *error)
{
    static const char *const kinds[] = {
        [FDINFO_OTHER] = "other", [FDINFO_DRM] = "drm", [FDINFO_DMABUF] = "dmabuf"};
    struct proc_fdinfo info;
    if (fdinfo_parse(input, &info, error) < 0)
        return -EINVAL;
    json_string(json, "kind", kinds[info.kind]);
    if (info.kind != FDINFO_OTHER)
        json_text(json, "device", info.device);
    if (info.has_id)
        json_uint(json, "id", info.id);
    if (info.has_total)
        json_uint(json, "total_bytes", info.total_bytes);
    if (info.has_resident)
        json_uint(json, "resident_bytes", info.resident_bytes);
    return 0;
}

const struct parsed_kind parsed_process_kinds[] = {
    {FILE_STAT, print_stat, NULL},
    {FILE_STATUS, print_status, NULL},
    {FILE_STATM, print_statm, NULL},
    {FILE_CMDLINE, print_cmdline, NULL},
    {FILE_COMM, print_comm, NULL},
    {FILE_OOM_SCORE_ADJ, print_oom_score_adj, NULL},
    {FILE_OOM_SCORE, print_oom_score, NULL},
    {FILE_CGROUP, print_cgroup, NULL},
    {FILE_SMAPS, print_smaps, NULL},
    {FILE_SMAPS_ROLLUP, print_smaps_rollup, NULL},
    {FILE_TIME_IN_STATE, print_time_in_state, NULL},
    {FILE_FDINFO, print_fdinfo, NULL},
    {0},
};
