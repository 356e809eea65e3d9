#include "history/kills.h"

#include "history/amount.h"
#include "history/top_list.h"

#include <stdlib.h>

#define TIME_TO_DIE_NS (5 * NS_PER_S) // a large victim lingers while its memory is freed

void kill_log_done(struct kill_log *log)
{
    free(log->entries.items);
}

static int64_t memory_at(const struct process_history *profile, uint64_t ts_ns)
{
    return series_at(&profile->gauges[GAUGE_MEMORY].series, ts_ns);
}

static bool was_alive(const struct process_history *profile, const struct kill_entry *entry)
{
    bool had_ended = profile->traced_end_ns && profile->traced_end_ns <= entry->since_ns;
    return profile->span.start_ns <= entry->ts_ns && !had_ended &&
           (profile->present || profile->fate == FATE_RUNNING ||
            profile->gone_ns > entry->since_ns);
}

static void find_holders(struct kill_entry *entry, const struct process_index *process_index)
{
    struct top_list largest = {0};
    for (size_t i = 0; i < process_index->profiles.count; i++) {
        struct process_history *const *slot = &process_index->profiles.items[i];
        if (*slot != entry->victim && was_alive(*slot, entry))
            top_list_offer(&largest, slot, memory_at(*slot, entry->since_ns));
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
        .since_ns = kill->ts_ns,
        .ts_ns = kill->ts_ns,
        .victim = victim,
        .has_size = kill->has_rss || victim->gauges[GAUGE_MEMORY].known,
        .victim_bytes = kill->has_rss ? amount_of(kill->rss_bytes) : memory_at(victim, kill->ts_ns),
    };
    find_holders(&entry, process_index);
    return LIST_PUSH(&log->entries, entry);
}

int kill_log_add_counted(struct kill_log *log, uint64_t count, uint64_t since_ns, uint64_t ts_ns)
{
    log->counted_oom = MIN(log->counted_oom + count, AMOUNT_MAX);
    struct kill_entry entry = {.kind = KILL_OOM,
                               .count = count,
                               .since_ns = since_ns,
                               .ts_ns = ts_ns,
                               .awaits_guess = true};
    return has_room(log) ? LIST_PUSH(&log->entries, entry) : 0;
}

// The count is not read at the same instant as the processes, so a sample is allowed either way.
static uint64_t slack_ns(const struct kill_entry *entry)
{
    uint64_t interval_ns = time_since(entry->since_ns, entry->ts_ns);
    return interval_ns + interval_ns / 2;
}

static bool victim_may_live_at(const struct kill_entry *entry, uint64_t ts_ns)
{
    return time_since(entry->ts_ns, ts_ns) <= MAX(slack_ns(entry), TIME_TO_DIE_NS);
}

bool kill_entry_could_be(const struct kill_entry *entry, const struct process_history *profile)
{
    return profile->fate != FATE_RUNNING && profile->gauges[GAUGE_MEMORY].known &&
           profile->span.start_ns <= entry->ts_ns &&
           time_since(profile->span.end_ns, entry->since_ns) <= slack_ns(entry) &&
           victim_may_live_at(entry, profile->span.end_ns);
}

static void guess_victim(struct kill_entry *entry, const struct process_index *process_index)
{
    entry->awaits_guess = false;
    for (size_t i = 0; i < process_index->profiles.count; i++) {
        struct process_history *profile = process_index->profiles.items[i];
        if (profile->fate != FATE_EXITED || !kill_entry_could_be(entry, profile))
            continue;
        int64_t bytes =
            MAX(memory_at(profile, entry->since_ns), profile->gauges[GAUGE_MEMORY].last);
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
        uint64_t distance_ns = time_since(ts_ns, entry->since_ns) + time_since(entry->ts_ns, ts_ns);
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
