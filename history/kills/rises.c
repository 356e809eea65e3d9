// Settles each rise of a counter against the kills that are known already. A kill is counted by
// its victim's cgroup, by each one above that, and by the machine, so the innermost goes first.
#include "engine/selection.h"
#include "history/amount.h"
#include "history/kills/evidence.h"

#include <stdlib.h>

#define CLAIM_LIFE_NS (4 * KILL_SETTLE_NS) // after the next sample

int kill_add_claim(struct kill_evidence *evidence, struct claim claim, struct slice cgroup)
{
    if (evidence->claims.count == KILL_MAX_UNSETTLED) {
        buffer_done(&evidence->claims.items[0].cgroup);
        LIST_REMOVE(&evidence->claims, 0);
    }
    if (!claim.was_counted)
        claim.level = SIZE_MAX;
    int result = buffer_assign(&claim.cgroup, cgroup);
    if (result == 0)
        result = LIST_PUSH(&evidence->claims, claim);
    if (result < 0)
        buffer_done(&claim.cgroup);
    return result;
}

// UINT64_MAX if the counter cannot have counted a kill of that time and place.
static uint64_t distance_ns(const struct rise *rise, uint64_t ts_ns, struct slice cgroup)
{
    uint64_t apart_ns = time_since(ts_ns, rise->since_ns) + time_since(rise->ts_ns, ts_ns);
    bool is_inside = cgroup.size == 0 || cgroup_path_contains(buffer_slice(&rise->cgroup), cgroup);
    return is_inside && apart_ns <= counter_slack_ns(rise->since_ns, rise->ts_ns) ? apart_ns
                                                                                  : UINT64_MAX;
}

static struct claim *nearest_claim(struct kill_evidence *evidence, const struct rise *rise)
{
    struct claim *nearest = NULL;
    uint64_t least_ns = UINT64_MAX;
    for (size_t i = 0; i < evidence->claims.count; i++) {
        struct claim *claim = &evidence->claims.items[i];
        uint64_t apart_ns = distance_ns(rise, claim->ts_ns, buffer_slice(&claim->cgroup));
        bool is_open = claim->level > rise->cgroup.size ||
                       (claim->level == rise->cgroup.size && claim->left > 0);
        if (is_open && apart_ns < least_ns) {
            nearest = claim;
            least_ns = apart_ns;
        }
    }
    return nearest;
}

static int set_limit(const struct history *history, struct kill_entry *entry,
                     const struct rise *rise)
{
    const struct group *limiting = kill_limiting_cgroup(history, rise, entry->victim);
    entry->scope = rise->scope;
    entry->is_group_kill |= rise->is_group_kill;
    int result = 0;
    if (limiting) {
        int64_t limit = subject_last(&limiting->subject, METRIC_LIMIT);
        entry->limit = (struct optional_bytes){limit > 0, limit};
        result = buffer_assign(&entry->limit_cgroup, buffer_slice(&limiting->subject.name));
    }
    if (result == 0 && entry->victim_cgroup.size == 0)
        result = buffer_assign(&entry->victim_cgroup, buffer_slice(&rise->cgroup));
    if (result == 0 && history->kills.entries.count < KILL_LOG_MAX_ENTRIES)
        result = kill_find_cause(history, entry, NULL);
    return result;
}

// An event does not say whose limit was hit, and neither does a log that was rate limited.
static int teach_limit(struct history *history, const struct claim *claim, const struct rise *rise)
{
    struct kill_entry *entry = kill_log_find(&history->kills, claim->pid, claim->ts_ns);
    bool lacks_it = entry && (entry->scope == KILL_SCOPE_UNKNOWN ||
                              (entry->scope == rise->scope && entry->scope == KILL_SCOPE_CGROUP &&
                               entry->limit_cgroup.size == 0));
    return lacks_it && rise->scope != KILL_SCOPE_UNKNOWN ? set_limit(history, entry, rise) : 0;
}

static int deduct_claims(struct history *history, struct rise *rise, bool *has_group_kill)
{
    int result = 0;
    for (struct claim *claim; result == 0 && rise->count > 0 &&
                              (claim = nearest_claim(history->kills.evidence, rise));) {
        if (claim->level > rise->cgroup.size) {
            claim->level = rise->cgroup.size;
            claim->left = claim->count;
        }
        uint64_t taken = MIN(claim->left, rise->count);
        claim->left -= taken;
        rise->count -= taken;
        *has_group_kill |= claim->is_group_kill || (rise->is_group_kill && claim->pid);
        if (!claim->was_counted)
            result = teach_limit(history, claim, rise);
        claim->was_counted = true;
    }
    return result;
}

// Of several marks, a real victim is the largest. The count if there is none.
static size_t likeliest_mark(const struct history *history, const struct rise *rise)
{
    const struct kill_evidence *evidence = history->kills.evidence;
    size_t best = evidence->marks.count;
    for (size_t i = 0; i < evidence->marks.count; i++) {
        const struct kill *mark = &evidence->marks.items[i].report;
        const struct process_history *process =
            history_find_process(history, mark->pid, mark->forked_at_ns, mark->ts_ns);
        if (distance_ns(rise, mark->ts_ns, process_cgroup_path(process)) != UINT64_MAX &&
            (best == evidence->marks.count ||
             mark->rss_bytes > evidence->marks.items[best].report.rss_bytes))
            best = i;
    }
    return best;
}

static int deduct_reports(struct history *history, struct rise *rise, bool *has_group_kill)
{
    int result = deduct_claims(history, rise, has_group_kill);
    while (result == 0 && rise->count > 0) {
        size_t mark = likeliest_mark(history, rise);
        if (mark == history->kills.evidence->marks.count)
            break;
        result = kill_confirm_mark(history, mark);
        if (result == 0)
            result = deduct_claims(history, rise, has_group_kill);
    }
    return result;
}

// Gives an entry its victim, and takes over the one that a signal made for it.
static void name_victim(struct kill_log *log, struct kill_entry *entry,
                        struct process_history *victim)
{
    for (size_t i = 0; i < log->entries.count; i++) {
        if (log->entries.items[i].victim == victim) {
            entry->sources |= log->entries.items[i].sources;
            entry->signal = log->entries.items[i].signal;
            kill_log_retract(log, &log->entries.items[i]);
            break;
        }
    }
    const struct subject *subject = &victim->subject;
    entry->victim = victim;
    entry->label = process_label_of(victim->pid, process_history_name(victim));
    if (!entry->size.known)
        entry->size =
            (struct optional_bytes){true, MAX(subject_at(subject, METRIC_MEMORY, entry->before_ns),
                                              subject_last(subject, METRIC_MEMORY))};
    if (!entry->anon.known)
        entry->anon = (struct optional_bytes){subject_has(subject, METRIC_RSS_ANON),
                                              process_history_final_value(victim, METRIC_RSS_ANON)};
    if (!entry->swap.known)
        entry->swap = (struct optional_bytes){subject_has(subject, METRIC_SWAP),
                                              process_history_final_value(victim, METRIC_SWAP)};
}

// `victim` may be NULL.
static int add_counted(struct history *history, const struct rise *rise,
                       struct process_history *victim, uint64_t count)
{
    CLEANUP(kill_entry_done)
    struct kill_entry entry = {
        .kind = KILL_OOM, .count = count, .before_ns = rise->since_ns, .ts_ns = rise->ts_ns};
    if (victim)
        name_victim(&history->kills, &entry, victim);
    int result = buffer_assign(&entry.victim_cgroup, process_cgroup_path(victim));
    if (result == 0)
        result = set_limit(history, &entry, rise);
    return result < 0 ? result : kill_log_add(&history->kills, &entry);
}

static int add_nameless(struct history *history, const struct rise *rise, uint64_t count)
{
    struct kill_log *log = &history->kills;
    struct slice path = buffer_slice(&rise->cgroup);
    if (!history->manifest.selection[0] ||
        selection_names_task(&history->manifest, 0, 0, SLICE(""), SLICE(""), path))
        return add_counted(history, rise, NULL, count);
    if (!kill_may_be_of_recorded(history, rise))
        return 0;
    log->unattributed = MIN(log->unattributed + count, AMOUNT_MAX);
    for (size_t i = 0; path.size > 0 && i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        if (process_is_command(history, process) &&
            slice_equals(process_cgroup_path(process), path)) {
            log->unattributed_nearby = MIN(log->unattributed_nearby + count, AMOUNT_MAX);
            log->unattributed_nearby_ns = rise->ts_ns;
        }
    }
    return 0;
}

static int settle_counter(struct history *history, struct rise *rise)
{
    bool has_group_kill = false;
    int result = deduct_reports(history, rise, &has_group_kill);
    if (result < 0 || rise->count == 0)
        return result;

    // A group kill counts its first victim twice.
    uint64_t unknown = rise->count - has_group_kill;
    process_history_list suspects = {0};
    if (unknown > 0)
        result = kill_find_suspects(history, rise, unknown, &suspects);
    for (size_t i = 0; i < suspects.count && result == 0; i++)
        result = add_counted(history, rise, suspects.items[i], 1);
    unknown -= suspects.count;
    if (unknown > 0 && rise->is_group_kill && !has_group_kill && rise->count > 1)
        unknown--;
    free(suspects.items);
    if (result == 0 && unknown > 0)
        result = add_nameless(history, rise, unknown);

    struct claim claim = {.ts_ns = rise->ts_ns,
                          .count = rise->count,
                          .was_counted = true,
                          .level = rise->cgroup.size};
    return result < 0 ? result
                      : kill_add_claim(history->kills.evidence, claim, buffer_slice(&rise->cgroup));
}

// Replaces the entry for a whole cgroup by one for each process that it had.
static int settle_cgroup_kill(struct history *history, const struct rise *rise)
{
    struct kill_log *log = &history->kills;
    process_history_list victims = {0};
    int result = kill_find_suspects(history, rise, rise->count, &victims);
    CLEANUP(kill_entry_done) struct kill_entry whole = {0};
    for (size_t i = 0; victims.count > 0 && !whole.count && i < log->entries.count; i++) {
        struct kill_entry *entry = &log->entries.items[i];
        if (entry->kind == rise->kind && entry->ts_ns == rise->ts_ns && !entry->victim) {
            whole = *entry;
            *entry = (struct kill_entry){.kind = whole.kind, .count = 1};
            kill_log_retract(log, entry);
        }
    }
    for (size_t i = 0; whole.count && i < victims.count && result == 0; i++) {
        CLEANUP(kill_entry_done)
        struct kill_entry entry = {.kind = whole.kind,
                                   .sources = whole.sources,
                                   .is_certain = true,
                                   .count = 1,
                                   .before_ns = whole.before_ns,
                                   .ts_ns = whole.ts_ns,
                                   .is_group_kill = true};
        name_victim(log, &entry, victims.items[i]);
        result = buffer_assign(&entry.victim_cgroup, buffer_slice(&whole.victim_cgroup));
        if (result == 0)
            result = buffer_assign(&entry.reason, buffer_slice(&whole.reason));
        if (result == 0 && i == 0)
            result = kill_find_cause(history, &entry, NULL);
        if (result == 0)
            result = kill_log_add(log, &entry);
    }
    free(victims.items);
    return result;
}

// The innermost rise that the one at `index` includes; itself if there is none.
static size_t innermost(const struct kill_evidence *evidence, size_t index)
{
    const struct rise *outer = &evidence->rises.items[index];
    for (size_t i = 0; i < evidence->rises.count; i++) {
        const struct rise *rise = &evidence->rises.items[i];
        if (rise->cgroup.size > evidence->rises.items[index].cgroup.size &&
            distance_ns(outer, rise->ts_ns, buffer_slice(&rise->cgroup)) != UINT64_MAX)
            index = i;
    }
    return index;
}

int kill_await_inner_victim(struct history *history, struct kill_entry *entry)
{
    struct kill_evidence *evidence = history->kills.evidence;
    for (size_t i = 0; i < evidence->outer_kills.count; i++)
        if (evidence->outer_kills.items[i].outer_pid == entry->outer_pid)
            return 0;
    int result = LIST_PUSH(&evidence->outer_kills, *entry);
    if (result == 0)
        *entry = (struct kill_entry){0};
    return result;
}

// Our pids are not the log's, so only the name and the time can tell which process it was.
static int settle_outer_kill(struct history *history)
{
    struct kill_evidence *evidence = history->kills.evidence;
    CLEANUP(kill_entry_done) struct kill_entry entry = evidence->outer_kills.items[0];
    LIST_REMOVE(&evidence->outer_kills, 0);
    struct process_history *victim = kill_find_namesake(history, &entry);
    int result = 0;
    if (victim && entry.size.known)
        result = subject_raise_peak(&victim->subject, METRIC_RSS, entry.ts_ns, entry.size.bytes);
    if (victim) {
        entry.is_certain = false;
        name_victim(&history->kills, &entry, victim);
    }
    return result < 0 ? result : kill_log_add(&history->kills, &entry);
}

static bool is_due(uint64_t ts_ns, uint64_t wait_ns, uint64_t now_ns, size_t waiting)
{
    return time_since(ts_ns, now_ns) > wait_ns || waiting > KILL_MAX_UNSETTLED;
}

static void forget_until(struct kill_evidence *evidence, uint64_t now_ns)
{
    while (evidence->claims.count > 0 &&
           is_due(evidence->claims.items[0].ts_ns, CLAIM_LIFE_NS, now_ns, 0)) {
        buffer_done(&evidence->claims.items[0].cgroup);
        LIST_REMOVE(&evidence->claims, 0);
    }
    while (evidence->marks.count > 0 &&
           is_due(evidence->marks.items[0].report.ts_ns, CLAIM_LIFE_NS, now_ns, 0))
        LIST_REMOVE(&evidence->marks, 0);
    while (evidence->removals.count > 0 &&
           is_due(evidence->removals.items[0].ts_ns, CLAIM_LIFE_NS, now_ns, 0))
        LIST_REMOVE(&evidence->removals, 0);
}

int kill_settle_until(struct history *history, uint64_t now_ns)
{
    struct kill_evidence *evidence = history->kills.evidence;
    int result = 0;
    while (result == 0 && evidence->outer_kills.count > 0 &&
           is_due(evidence->outer_kills.items[0].ts_ns, KILL_SETTLE_NS, now_ns,
                  evidence->outer_kills.count))
        result = settle_outer_kill(history);
    while (result == 0 && evidence->rises.count > 0 &&
           is_due(evidence->rises.items[0].ts_ns, KILL_SETTLE_NS, now_ns, evidence->rises.count)) {
        size_t index = innermost(evidence, 0);
        CLEANUP(rise_done) struct rise rise = evidence->rises.items[index];
        LIST_REMOVE(&evidence->rises, index);
        result = rise.kind == KILL_OOM ? settle_counter(history, &rise)
                                       : settle_cgroup_kill(history, &rise);
    }
    // With slow samples, the machine's counter is read long after the kill.
    forget_until(evidence, evidence->rises.count > 0 ? evidence->rises.items[0].since_ns : now_ns);
    return result;
}
