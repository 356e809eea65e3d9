#include "history/kills.h"

#include "history/amount.h"
#include "history/history.h"
#include "history/top_list.h"

#include <stdlib.h>

#define TIME_TO_DIE_NS (5 * NS_PER_S) // a large victim lingers while its memory is freed

void kill_log_done(struct kill_log *log)
{
    free(log->entries.items);
}

static int64_t memory_at(const struct process_history *profile, uint64_t ts_ns)
{
    return series_at(&process_metric(profile, METRIC_MEMORY)->series, ts_ns);
}

static bool was_alive(const struct process_history *profile, const struct kill_entry *entry)
{
    bool had_ended = profile->traced_end_ns && profile->traced_end_ns <= entry->before_ns;
    return profile->subject.span.start_ns <= entry->ts_ns && !had_ended &&
           (profile->present || profile->fate == FATE_RUNNING ||
            profile->gone_ns > entry->before_ns);
}

static void find_holders(struct kill_entry *entry, const struct process_index *process_index)
{
    struct top_list largest = {0};
    for (size_t i = 0; i < process_index->list.count; i++) {
        struct process_history *const *slot = &process_index->list.items[i];
        if (*slot != entry->victim && was_alive(*slot, entry))
            top_list_offer(&largest, slot, memory_at(*slot, entry->before_ns));
    }
    for (size_t i = 0; i < MIN(largest.count, KILL_HOLDERS); i++) {
        struct process_history *const *slot = largest.places[i].item;
        (*slot)->pinned = true;
        entry->holders[i] = (struct holder){*slot, largest.places[i].score};
    }
}

static bool has_room(struct kill_log *log)
{
    log->overflowed |= log->entries.count == KILL_LOG_MAX_ENTRIES;
    return !log->overflowed;
}

int kill_log_add_traced(struct kill_log *log, const struct process_index *process_index,
                        const struct kill *kill, struct process_history *victim)
{
    if (victim->fate == FATE_KILLED)
        return 0; // the kernel marks each thread that is in its way
    victim->fate = FATE_KILLED;
    victim->killed_ns = kill->ts_ns;
    ++*(kill->kind == KILL_OOM ? &log->traced_oom : &log->traced_low_memory);
    if (!has_room(log))
        return 0;

    victim->pinned = true;
    struct kill_entry entry = {
        .kind = kill->kind,
        .traced = true,
        .count = 1,
        .before_ns = kill->ts_ns,
        .ts_ns = kill->ts_ns,
        .victim = victim,
        .has_size = kill->has_rss || process_metric(victim, METRIC_MEMORY)->known,
        .victim_bytes = kill->has_rss ? amount_of(kill->rss_bytes) : memory_at(victim, kill->ts_ns),
    };
    find_holders(&entry, process_index);
    return LIST_PUSH(&log->entries, entry);
}

int kill_log_add_counted(struct kill_log *log, uint64_t count, uint64_t before_ns, uint64_t ts_ns)
{
    log->counted_oom = MIN(log->counted_oom + count, AMOUNT_MAX);
    struct kill_entry entry = {.kind = KILL_OOM,
                               .count = count,
                               .before_ns = before_ns,
                               .ts_ns = ts_ns,
                               .awaits_guess = true};
    return has_room(log) ? LIST_PUSH(&log->entries, entry) : 0;
}

// The count is not read at the same instant as the processes, so a sample is allowed either way.
static uint64_t slack_ns(const struct kill_entry *entry)
{
    uint64_t interval_ns = time_since(entry->before_ns, entry->ts_ns);
    return interval_ns + interval_ns / 2;
}

static bool victim_may_live_at(const struct kill_entry *entry, uint64_t ts_ns)
{
    return time_since(entry->ts_ns, ts_ns) <= MAX(slack_ns(entry), TIME_TO_DIE_NS);
}

bool kill_entry_could_be(const struct kill_entry *entry, const struct process_history *profile)
{
    return profile->fate != FATE_RUNNING && process_metric(profile, METRIC_MEMORY)->known &&
           profile->subject.span.start_ns <= entry->ts_ns &&
           time_since(profile->subject.span.end_ns, entry->before_ns) <= slack_ns(entry) &&
           victim_may_live_at(entry, profile->subject.span.end_ns);
}

static void guess_victim(struct kill_entry *entry, const struct process_index *process_index)
{
    entry->awaits_guess = false;
    for (size_t i = 0; i < process_index->list.count; i++) {
        struct process_history *profile = process_index->list.items[i];
        if (profile->fate != FATE_EXITED || !kill_entry_could_be(entry, profile))
            continue;
        int64_t bytes =
            MAX(memory_at(profile, entry->before_ns), process_metric(profile, METRIC_MEMORY)->last);
        if (bytes > entry->victim_bytes) {
            entry->victim = profile;
            entry->victim_bytes = bytes;
        }
    }
    if (entry->victim) {
        entry->has_size = true;
        entry->victim->pinned = true;
        entry->victim->fate = FATE_PROBABLY_KILLED;
        entry->victim->killed_ns = entry->ts_ns;
    }
    find_holders(entry, process_index);
}

void kill_log_guess_victims(struct kill_log *log, const struct process_index *process_index,
                            uint64_t now_ns)
{
    for (size_t i = 0; i < log->entries.count; i++) {
        struct kill_entry *entry = &log->entries.items[i];
        if (entry->awaits_guess && (now_ns == UINT64_MAX || !victim_may_live_at(entry, now_ns)))
            guess_victim(entry, process_index);
    }
}

// Takes a traced kill off the count of the untraced entry that is nearest in time.
static void discount(struct kill_log *log, uint64_t ts_ns)
{
    struct kill_entry *nearest = NULL;
    uint64_t least_ns = UINT64_MAX;
    for (size_t i = 0; i < log->entries.count; i++) {
        struct kill_entry *entry = &log->entries.items[i];
        uint64_t distance_ns =
            time_since(ts_ns, entry->before_ns) + time_since(entry->ts_ns, ts_ns);
        if (!entry->traced && entry->count > 0 && distance_ns < least_ns) {
            nearest = entry;
            least_ns = distance_ns;
        }
    }
    if (nearest && --nearest->count == 0 && nearest->victim &&
        nearest->victim->fate == FATE_PROBABLY_KILLED)
        nearest->victim->fate = FATE_EXITED;
}

void kill_log_finish(struct kill_log *log, const struct process_index *process_index)
{
    kill_log_guess_victims(log, process_index, UINT64_MAX);
    struct kill_entry *entries = log->entries.items;
    for (size_t i = 0; i < log->entries.count; i++)
        if (entries[i].traced && entries[i].kind == KILL_OOM)
            discount(log, entries[i].ts_ns);

    size_t kept = 0;
    for (size_t i = 0; i < log->entries.count; i++) {
        struct kill_entry entry = entries[i];
        if (entry.count == 0)
            continue;
        size_t at = kept++;
        for (; at > 0 && entries[at - 1].ts_ns > entry.ts_ns; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
    log->entries.count = kept;
}

uint64_t kill_log_untraced(const struct kill_log *log)
{
    return log->counted_oom - MIN(log->counted_oom, log->traced_oom);
}

bool kill_log_has_unknown_victims(const struct kill_log *log)
{
    for (size_t i = 0; i < log->entries.count; i++)
        if (log->entries.items[i].count > (log->entries.items[i].victim != NULL))
            return true;
    return log->overflowed && kill_log_untraced(log) > 0;
}

uint64_t kill_log_total(const struct kill_log *log)
{
    return log->traced_oom + log->traced_low_memory + kill_log_untraced(log);
}

int kills_take_frame(struct history *history, const struct frame_changes *changes, uint64_t ts_ns)
{
    struct kill_log *log = &history->kills;
    const struct subject *machine = &history->machine.subject;
    log->sees_kills |= changes->kill_sources || strstr(history->manifest.ftrace, "memory") ||
                       strstr(history->manifest.ftrace, "oom/mark_victim") ||
                       (subject_has(machine, METRIC_MACHINE_OOM_KILL) && history->span.samples > 1);
    uint64_t count = (uint64_t)subject_last(machine, METRIC_MACHINE_OOM_KILL) - log->counted_oom;
    int result = count ? kill_log_add_counted(log, count, log->last_sample_ns, ts_ns) : 0;
    log->last_sample_ns = history->last_sample_ns;
    kill_log_guess_victims(log, &history->processes, ts_ns);
    return result;
}

int kills_take_report(struct history *history, const struct kill *report)
{
    struct process_history *victim =
        history_obtain_process(history, report->pid, report->forked_at_ns, report->ts_ns);
    if (!victim ||
        (victim->subject.name.size == 0 && process_history_set_name(victim, report->name) < 0))
        return -ENOMEM;
    return kill_log_add_traced(&history->kills, &history->processes, report, victim);
}

int kills_settle(struct history *history)
{
    kill_log_finish(&history->kills, &history->processes);
    return 0;
}

bool kill_log_sees_kills(const struct kill_log *log)
{
    return log->sees_kills || kill_log_total(log) > 0;
}
