// The curves that the page draws, from one pass over the journal.
#pragma once

#include "report/html/curve.h"
#include "report/journal/keeper.h"

#define STACK_LAYERS 7

// One subject's.
enum plot_curve {
    PLOT_MEMORY,
    PLOT_SWAP,
    PLOT_LIMIT,
    PLOT_THROTTLE_LIMIT,
    PLOT_CURVE_COUNT
};

struct plot {
    const struct subject *subject;
    bool is_prominent; // it gets more points than the others
    bool was_there;    // at the last sample that was read
    struct curve curves[PLOT_CURVE_COUNT];
};

// The largest groups of one kind that do not overlap, and the rest of the memory in use.
struct stack {
    const struct group *groups[STACK_LAYERS];
    size_t count;
    struct curve layers[STACK_LAYERS + 1];
};

enum {
    STACK_BY_CGROUP,
    STACK_BY_NAME,
    STACK_COUNT
};

// Starts zeroed, but for `history`.
struct plots {
    const struct history *history;
    struct idmap by_row; // struct plot
    struct stack stacks[STACK_COUNT];
};

void plots_done(struct plots *plots);

// Before plots_read. A subject may be added twice.
MUST_CHECK int plots_add(struct plots *plots, const struct subject *subject, bool is_prominent);
bool plots_have(const struct plots *plots, const struct subject *subject);

// Their points will take about `max_bytes` of JSON at most.
MUST_CHECK int plots_read(struct plots *plots, const struct journal *journal, size_t max_bytes);

enum row_field plot_field(enum plot_curve curve);
