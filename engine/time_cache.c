#include "engine/time_cache.h"

#include "engine/units.h"

#include <stdlib.h>

struct time_cache_entry {
    uint64_t life;
    uint32_t policy;
    uint32_t khz;
    uint64_t ticks;
};

void time_cache_done(struct time_cache *cache)
{
    free(cache->entries);
}

int thread_times_place(struct thread_state *thread, struct frequencies *table)
{
    struct time_in_state_entry *entries = thread->times.items;
    bool descending = thread->times.count > 1 && entries[1].khz < entries[0].khz;
    uint32_t run = 0;
    for (size_t i = 0; i < thread->times.count; i++) {
        if (!entries[i].has_policy) {
            // The policies' tables run together; the next begins where the order breaks.
            run += i > 0 && (descending ? entries[i].khz >= entries[i - 1].khz
                                        : entries[i].khz <= entries[i - 1].khz);
            entries[i].policy = frequencies_policy(table, run);
        }
        int result = frequencies_add(table, entries[i].policy, entries[i].khz);
        if (result < 0)
            return result;
    }
    return 0;
}

// Not from `life`, which counts from the start of the replay: evictions shape the trace.
static size_t slot_of(int32_t tid, const struct time_in_state_entry *entry, uint64_t size)
{
    uint64_t mixed = ((uint64_t)tid << 32 | entry->khz) * 0x9e3779b97f4a7c15 + entry->policy;
    mixed = (mixed ^ (mixed >> 32)) * 0xbf58476d1ce4e5b9;
    return (size_t)((mixed >> 32) % size);
}

int time_cache_filter(struct time_cache *cache, const struct manifest *manifest,
                      const struct frequencies *table, struct thread_state *thread)
{
    uint64_t size =
        manifest->time_in_state_cache ? manifest->time_in_state_cache : DEFAULT_TIME_IN_STATE_CACHE;
    if (!cache->entries && thread->times.count > 0) {
        cache->entries = calloc((size_t)size, sizeof *cache->entries);
        if (!cache->entries)
            return -ENOMEM;
    }
    for (size_t i = 0; i < thread->times.count; i++) {
        const struct time_in_state_entry *entry = &thread->times.items[i];
        struct time_cache_entry *cached = &cache->entries[slot_of(thread->view.tid, entry, size)];
        struct frequency_time time = {
            .policy = entry->policy, .khz = entry->khz, .ticks = entry->ticks};
        time.first = cached->life != thread->life || cached->policy != entry->policy ||
                     cached->khz != entry->khz;
        if (entry->ticks == 0 || (!time.first && cached->ticks == entry->ticks) ||
            !ticks_to_ns(entry->ticks, manifest->ticks_per_s, &time.ns))
            continue;
        *cached = (struct time_cache_entry){thread->life, entry->policy, entry->khz, entry->ticks};
        time.index = frequencies_index(table, entry->policy, entry->khz);
        int result = LIST_PUSH(&thread->view.times, time);
        if (result < 0)
            return result;
    }
    return 0;
}
