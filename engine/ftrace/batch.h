// Part of one frame's ftrace data, as sinks see it. A frame gives any number of batches.
#pragma once

#include "frame/frame.h"
#include "parsers/ftrace/cpu_stats.h"
#include "parsers/ftrace/event.h"

struct cpu_statistics {
    uint32_t cpu;
    struct cpu_stats stats;
};

// A task that no /proc file describes, as a text trace's columns or the saved_* files give it.
struct ftrace_task {
    uint64_t ts_ns; // a time at which it lived
    int32_t tid;
    int32_t pid;
    bool has_name;
    struct slice name;
};

struct ftrace_batch {
    const struct manifest *manifest;
    const struct frame *frame;

    // Each CPU's are in the kernel's order. One of ROLE_LOSS has the value "events" if the kernel
    // said how many it lost.
    const struct event *events;
    size_t event_count;

    const struct cpu_statistics *statistics;
    size_t statistics_count;
    bool statistics_open_the_trace; // otherwise they are the latest, and perhaps the last

    const struct ftrace_task *tasks;
    size_t task_count;
};
