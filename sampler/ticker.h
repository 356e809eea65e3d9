// Sample times on a fixed grid, so that they never drift. Pure arithmetic.
#pragma once

#include "base/macros.h"

#include <stdint.h>

#define TICKER_MOST_SAVED_NS (5 * NS_PER_S)

struct ticker {
    uint64_t origin_ns;
    uint64_t interval_ns;
    uint64_t taken; // the tick of the last sample
    uint64_t due_ns;
    uint64_t rested_ns; // when the CPU time spent so far will have been half of the time
};

static inline uint64_t ticker_tick_at(const struct ticker *ticker, uint64_t now_ns)
{
    return (now_ns - ticker->origin_ns) / ticker->interval_ns;
}

// A sample starts. Returns how many ticks passed without one.
static inline uint64_t ticker_begin(struct ticker *ticker, uint64_t now_ns)
{
    uint64_t before = ticker->taken;
    ticker->taken = ticker_tick_at(ticker, now_ns);
    return ticker->taken > before ? ticker->taken - before - 1 : 0;
}

// For a sampler that runs ahead of everybody else, and so must leave them half of the CPU. Time
// that it left them lately counts, so that one slow sample is not followed by a pause.
static inline void ticker_spend(struct ticker *ticker, uint64_t start_ns, uint64_t cpu_ns)
{
    uint64_t earliest_ns = start_ns - MIN(start_ns, TICKER_MOST_SAVED_NS);
    ticker->rested_ns = MAX(ticker->rested_ns, earliest_ns) + 2 * cpu_ns;
}

// It has ended. After an overrun the next one waits for the grid, and does not catch up.
static inline void ticker_end(struct ticker *ticker, uint64_t now_ns)
{
    uint64_t tick = ticker_tick_at(ticker, MAX(now_ns, ticker->rested_ns));
    ticker->due_ns = ticker->origin_ns + (tick + 1) * ticker->interval_ns;
}
