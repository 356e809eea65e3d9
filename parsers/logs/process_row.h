// What one row of a table says of a process.
#pragma once

#include "base/slice.h"

enum row_figure {
    ROW_PPID,
    ROW_UID,
    ROW_THREADS,
    ROW_SCORE_ADJ,

    // In kB.
    ROW_VIRT,
    ROW_RSS,
    ROW_ANON,
    ROW_FILE,
    ROW_SHMEM,
    ROW_SWAP,
    ROW_PAGE_TABLES,
    ROW_PSS,
    ROW_FIGURE_COUNT
};

struct process_row {
    int32_t pid;
    struct slice name;    // empty if unknown
    struct slice command; // with its arguments; empty if unknown
    char state;           // 0 if unknown
    bool is_kthread;
    uint32_t present; // a bit for each row_figure
    int64_t values[ROW_FIGURE_COUNT];
};

/*@ requires figure < ROW_FIGURE_COUNT;
    assigns row->values[figure], row->present; */
static inline void process_row_set(struct process_row *row, enum row_figure figure, int64_t value)
{
    row->values[figure] = value;
    row->present |= 1U << figure;
}
