// For --light: whether the machine says that a sleeping process may have been changed from outside.
// It says less than reading each one would; docs/performance.md lists what it leaves unsaid.
#pragma once

#include "base/slice.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_WATCH (-1)

struct change_hints {
    int inotify_fd; // -1 without one
    bool has_counts;
    uint64_t events; // the sum of vmstat's counters of reclaim and its kin
    uint64_t mapped_pages;

    // Since the sample before.
    bool memory_may_differ;
    bool adjustments_may_differ;
};

// Unless `is_wanted`, everything may always differ.
void change_hints_init(struct change_hints *hints, bool is_wanted);
void change_hints_done(struct change_hints *hints);

// Before a sample looks at any process. `vmstat` is empty if it could not be read.
void change_hints_update(struct change_hints *hints, struct slice vmstat);

// Gives a watch on a process's oom_score_adj, or NO_WATCH. It holds only while that file
// is open: the kernel may otherwise forget its inode, and make a new one.
int change_hints_watch(struct change_hints *hints, const char *proc_root, int32_t pid);
void change_hints_unwatch(struct change_hints *hints, int *watch);
