// Which of a thread's time_in_state totals are news. The cache has a fixed size; an entry that
// was pushed out is reported again, so a value can repeat but is never lost.
#pragma once

#include "engine/frequencies.h"
#include "engine/process_state.h"

// Starts zeroed.
struct time_cache {
    struct time_cache_entry *entries; // made on first use
};

void time_cache_done(struct time_cache *cache);

// Names the policy of each entry that a file without cpuN lines gave, and offers every frequency
// to the table.
MUST_CHECK int thread_times_place(struct thread_state *thread, struct frequencies *table);

// Moves the totals that are news to the thread's view. Those of a new `life` all are.
MUST_CHECK int time_cache_filter(struct time_cache *cache, const struct manifest *manifest,
                                 const struct frequencies *table, struct thread_state *thread);
