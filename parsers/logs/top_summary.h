// The lines above top's table, by procps, busybox and toybox.
#pragma once

#include "parsers/cursor.h"

enum top_figure {
    TOP_TOTAL,
    TOP_FREE,
    TOP_AVAILABLE,
    TOP_BUFFERS,
    TOP_CACHED, // since procps 3.3.10, with buffers and reclaimable slab
    TOP_SHARED,
    TOP_SWAP_TOTAL,
    TOP_SWAP_FREE,
    TOP_FIGURE_COUNT
};

struct top_memory {
    bool is_swap;
    uint32_t present; // a bit for each top_figure
    uint64_t kb[TOP_FIGURE_COUNT];
};

// "MiB Mem : 3900.0 total, ..." or "Swap: 0K total, ...".
/*@ requires sound(line);
    assigns *out; */
bool top_memory_parse(struct cursor line, struct top_memory *out);

// "top - 12:00:01 up 3 days, ...", or the same from uptime.
/*@ requires sound(line);
    assigns *clock_ns; */
bool top_clock_parse(struct cursor line, uint64_t *clock_ns);

// "Tasks: 120 total, ...", or "Threads: " where each row is one.
/*@ requires sound(line);
    assigns *total, *are_threads; */
bool top_tasks_parse(struct cursor line, uint64_t *total, bool *are_threads);
