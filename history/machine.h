// What is remembered of the machine.
#pragma once

#include "engine/machine_view.h"
#include "history/series.h"

#define MACHINE_SERIES_POINTS 2048

enum machine_figure {
    FIGURE_TOTAL,
    FIGURE_AVAILABLE,
    FIGURE_FREE,
    FIGURE_BUFFERS,
    FIGURE_CACHED,
    FIGURE_SWAP_TOTAL,
    FIGURE_SWAP_FREE,
    FIGURE_SHMEM, // from here to FIGURE_VMALLOC: memory that no process need hold
    FIGURE_SLAB,
    FIGURE_PAGE_TABLES,
    FIGURE_KERNEL_STACK,
    FIGURE_VMALLOC,
    FIGURE_OOM_KILLS,
    FIGURE_USED, // the total less what is available
    FIGURE_SWAP_USED,
    FIGURE_FORKS,
    FIGURE_COUNT
};

struct figure {
    uint64_t readings;
    int64_t first;
    int64_t last;
    int64_t peak;
};

// Starts zeroed.
struct machine_history {
    struct figure figures[FIGURE_COUNT];
    struct series used;
    struct series swap_used;
    size_t cpus;
};

void machine_history_done(struct machine_history *machine);

MUST_CHECK int machine_history_update(struct machine_history *machine,
                                      const struct machine_view *view, uint64_t ts_ns);

// The kernel's name, for a figure up to FIGURE_OOM_KILLS.
const char *machine_figure_name(enum machine_figure figure);

int64_t machine_history_change(const struct machine_history *machine, enum machine_figure figure);
