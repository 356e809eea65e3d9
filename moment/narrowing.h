// A sink that passes on only what lies in a window and gets through a filter.
#pragma once

#include "engine/ftrace/batch.h"
#include "moment/filtered_changes.h"
#include "moment/window.h"

// Starts zeroed but for the first two and `filtered.filter`, and must not move.
struct narrowing {
    struct sink next;
    const struct window *window; // NULL for all time
    struct filtered_changes filtered;

    bool has_events;        // any was in the window
    bool has_traced_memory; // counters from rss_stat events were passed on
    bool has_manifest;
    struct manifest manifest;
    int64_t shift_ns;
    LIST(struct event) events;
    LIST(struct ftrace_task) tasks;
};

void narrowing_done(struct narrowing *narrowing);
struct sink narrowing_sink(struct narrowing *narrowing);
