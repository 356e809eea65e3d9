#include "history/amount.h"
#include "history/kills/evidence.h"

#include <stdlib.h>

struct process_label process_label_of(int32_t pid, struct slice name)
{
    struct process_label label = {.pid = pid, .name_size = MIN(name.size, sizeof label.name)};
    if (label.name_size > 0)
        memcpy(label.name, name.data, label.name_size);
    return label;
}

const int64_t *kill_entry_figure(const struct kill_entry *entry, enum metric metric)
{
    for (size_t i = 0; i < entry->figures.count; i++)
        if (entry->figures.items[i].metric == metric)
            return &entry->figures.items[i].value;
    return NULL;
}

void kill_entry_done(struct kill_entry *entry)
{
    buffer_done(&entry->victim_cgroup);
    buffer_done(&entry->limit_cgroup);
    buffer_done(&entry->reason);
    buffer_done(&entry->cause.mount);
    buffer_done(&entry->cause.file);
    free(entry->figures.items);
    *entry = (struct kill_entry){0};
}

struct kill_evidence *kill_evidence_obtain(struct kill_log *log)
{
    if (!log->evidence)
        log->evidence = calloc(1, sizeof *log->evidence);
    return log->evidence;
}

void kill_evidence_drop(struct kill_log *log)
{
    struct kill_evidence *evidence = log->evidence;
    if (!evidence)
        return;
    for (size_t i = 0; i < evidence->rises.count; i++)
        rise_done(&evidence->rises.items[i]);
    for (size_t i = 0; i < evidence->claims.count; i++)
        buffer_done(&evidence->claims.items[i].cgroup);
    for (size_t i = 0; i < evidence->outer_kills.count; i++)
        kill_entry_done(&evidence->outer_kills.items[i]);
    free(evidence->concealed.items);
    free(evidence->outer_kills.items);
    free(evidence->rises.items);
    free(evidence->claims.items);
    free(evidence->marks.items);
    free(evidence->removals.items);
    idmap_clear(&evidence->counters, NULL);
    free(evidence);
    log->evidence = NULL;
}

void kill_log_done(struct kill_log *log)
{
    for (size_t i = 0; i < log->entries.count; i++)
        kill_entry_done(&log->entries.items[i]);
    free(log->entries.items);
    kill_evidence_drop(log);
}

bool kill_log_sees_kills(const struct kill_log *log)
{
    return log->has_counter || log->sources != 0 || log->total > 0;
}

int64_t kill_log_command_peak(const struct kill_log *log)
{
    const struct command_outcome *command = &log->command;
    return command->max_rss_bytes > command->inherited_rss_bytes ? amount_of(command->max_rss_bytes)
                                                                 : 0;
}

int64_t kill_log_unseen_peak(const struct history *history)
{
    int64_t peak = kill_log_command_peak(&history->kills);
    for (size_t i = 0; i < history->processes.list.count; i++)
        if (subject_peak(&history->processes.list.items[i]->subject, METRIC_RSS) >=
            peak - peak / SAME_PEAK_FRACTION)
            return 0;
    return peak;
}

void kill_entry_seal_fate(const struct kill_entry *entry)
{
    struct process_history *victim = entry->victim;
    if (!victim)
        return;
    victim->fate = entry->is_certain ? FATE_KILLED : FATE_PROBABLY_KILLED;
    victim->killer = entry->kind;
    victim->killed_ns = entry->ts_ns;
    if (entry->signal)
        victim->signal = entry->signal;
}

int kill_log_add(struct kill_log *log, struct kill_entry *entry)
{
    kill_entry_seal_fate(entry);
    if (entry->kind != KILL_SIGNAL) {
        log->total = MIN(log->total + entry->count, AMOUNT_MAX);
        if (!kill_entry_has_name(entry))
            log->nameless = MIN(log->nameless + entry->count, AMOUNT_MAX);
        log->latest_ns = MAX(log->latest_ns, entry->ts_ns);
    }
    // Mere signals must not crowd out what matters.
    size_t room = KILL_LOG_MAX_ENTRIES / (entry->kind == KILL_SIGNAL ? 2 : 1);
    bool fits = log->entries.count < room;
    int result = fits ? LIST_RESERVE(&log->entries, log->entries.count + 1) : 0;
    if (!fits || result < 0) {
        if (entry->kind != KILL_SIGNAL)
            log->unlisted = MIN(log->unlisted + entry->count, AMOUNT_MAX);
        kill_entry_done(entry);
        return result;
    }
    if (entry->victim)
        entry->victim->pinned = true;
    size_t at = log->entries.count++;
    for (; at > 0 && log->entries.items[at - 1].ts_ns > entry->ts_ns; at--)
        log->entries.items[at] = log->entries.items[at - 1];
    log->entries.items[at] = *entry;
    *entry = (struct kill_entry){0};
    return 0;
}

void kill_log_retract(struct kill_log *log, struct kill_entry *entry)
{
    if (entry->kind != KILL_SIGNAL) {
        log->total--;
        log->nameless -= !kill_entry_has_name(entry);
    }
    if (--entry->count > 0)
        return;
    if (entry->victim)
        entry->victim->fate = entry->victim->present ? FATE_RUNNING : FATE_EXITED;
    kill_entry_done(entry);
    LIST_REMOVE(&log->entries, (size_t)(entry - log->entries.items));
}

struct kill_entry *kill_log_find(struct kill_log *log, int32_t pid, uint64_t ts_ns)
{
    for (size_t i = log->entries.count; pid != 0 && i-- > 0;) {
        struct kill_entry *entry = &log->entries.items[i];
        if ((entry->outer_pid ? entry->outer_pid : entry->label.pid) == pid && !entry->is_final &&
            time_between(entry->ts_ns, ts_ns) <= KILL_SETTLE_NS)
            return entry;
    }
    return NULL;
}

// The mark comes with its outcome; until then it is the recorder's child.
bool process_is_command(const struct history *history, const struct process_history *process)
{
    return process->is_command ||
           (process->ppid > 0 && (uint64_t)process->ppid == history->manifest.recorder_pid);
}

uint64_t kill_sample_before(const struct history *history, uint64_t ts_ns)
{
    const uint64_t *samples_ns = history->kills.evidence->samples_ns;
    if (history->last_sample_ns && history->last_sample_ns < ts_ns)
        return history->last_sample_ns;
    for (size_t i = 0; i < 2; i++)
        if (samples_ns[i] && samples_ns[i] < ts_ns)
            return samples_ns[i];
    return ts_ns;
}

bool cgroup_path_contains(struct slice outer, struct slice inner)
{
    return slice_starts_with(inner, outer) &&
           (inner.size == outer.size || outer.size <= 1 || inner.data[outer.size] == '/');
}

struct slice process_cgroup_path(const struct process_history *process)
{
    return process && process->cgroup ? buffer_slice(&process->cgroup->subject.name) : SLICE("");
}
