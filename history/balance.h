// Where the machine's memory went between two samples.
#pragma once

#include "engine/metrics.h"

#include <stdbool.h>

// The kinds of memory that no process need hold.
enum outside {
    OUTSIDE_SHMEM, // less what processes have mapped
    OUTSIDE_SLAB,
    OUTSIDE_PAGE_TABLES,
    OUTSIDE_KERNEL_STACK,
    OUTSIDE_VMALLOC,
    OUTSIDE_HUGETLB,
    OUTSIDE_SOCKETS,
    OUTSIDE_GPU,
    OUTSIDE_COUNT
};

// Each one's metric of the machine, whose row has its word as a leak.
extern const enum metric outside_metrics[OUTSIDE_COUNT];

// Levels at one sample, or the change between two.
struct balance {
    bool known;
    uint64_t from_ns;
    uint64_t to_ns;
    int64_t machine;     // in use, with swap
    int64_t processes;   // anon, shmem and swap, shared pages once: file pages count as available
    int64_t unexplained; // the difference, of which `outside` may name some
    int64_t outside[OUTSIDE_COUNT];
    int64_t lazy_free;   // what the machine has of it beyond what processes are known to have
    int64_t unseen_anon; // the same for anon memory and swap; this and the next are only levels
    int64_t swap;
};

// Starts zeroed. All are of the last boot.
struct balance_log {
    struct balance first;
    struct balance last; // the last sample with a process in it: COMMAND ends before its recording
    struct balance peak; // the machine's; with a selection, that of the chosen processes
    bool has_every_process; // at some sample, they held all of the machine's anon memory
};

struct history;

void balance_log_update(struct history *history, uint64_t ts_ns);

// From the first sample. Not known if that is the sample itself.
struct balance balance_to_end(const struct balance_log *log);
struct balance balance_to_peak(const struct balance_log *log);
