// The one time axis of a history, across gaps and reboots, and its wall clock.
#pragma once

#include "base/buffer.h"
#include "engine/gap.h"

#define TIMELINE_MAX_GAPS 4096
#define LONG_GAP_NS (5 * NS_PER_S) // a shorter one is not worth a sentence
#define TIMELINE_MAX_CLOCK_STEPS 1024

struct clock_step {
    uint64_t ts_ns;
    uint64_t realtime_ns;
};

// Starts zeroed.
struct timeline {
    LIST(struct gap) gaps;         // in time order; of too many, the longest
    LIST(struct clock_step) clock; // where the wall clock left the course that it had
    int64_t shift_ns;              // from the present boot's times to the axis
};

void timeline_done(struct timeline *timeline);

// A time of the present boot, on the axis. 0, for unknown, stays 0.
uint64_t timeline_place(const struct timeline *timeline, uint64_t boot_ns);

MUST_CHECK int timeline_add_gap(struct timeline *timeline, struct gap gap);
MUST_CHECK int timeline_set_clock(struct timeline *timeline, uint64_t ts_ns, uint64_t realtime_ns);

// The date at a time; 0 if unknown.
uint64_t timeline_realtime_ns(const struct timeline *timeline, uint64_t ts_ns);

// The index of the first gap that ends after a time; the count if none does.
size_t timeline_gap_after(const struct timeline *timeline, uint64_t ts_ns);
