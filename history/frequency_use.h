// A process's CPU time by frequency, summed from the running totals of its threads.
#pragma once

#include "engine/process.h"

struct frequency_share {
    uint32_t policy;
    uint32_t khz;
    int64_t ns;        // while it was watched
    int64_t before_ns; // before that
};

// Starts zeroed.
struct frequency_use {
    struct idmap shares;  // struct frequency_share, by policy and frequency
    struct idmap threads; // for each live tid, an idmap of its last totals
};

void frequency_use_done(struct frequency_use *use);

// Keeps the shares.
void frequency_use_forget_threads(struct frequency_use *use);

// With `is_baseline`, the totals were run up before the process was watched.
MUST_CHECK int frequency_use_update(struct frequency_use *use, const struct process *process,
                                    bool is_baseline);
