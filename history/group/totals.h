// What a set of processes holds, with shared pages counted once. A change costs the same however
// many processes there are.
#pragma once

#include "base/idmap.h"
#include "base/macros.h"

enum part {
    PART_ANON, // with swap; all of RSS where it is not split
    PART_FILE,
    PART_SHMEM,
    PART_LAZY_FREE, // within the anon
    PART_PROCESSES, // that live
    PART_ZOMBIES,
    PART_COUNT
};

// What one process adds. All that name the same pool are taken to share those pages, so a pool
// counts as much as its largest member.
struct usage {
    struct {
        int64_t own;
        int64_t shared;
        uint64_t pool;
    } parts[PART_COUNT];
};

// Starts zeroed.
struct totals {
    uint64_t sums[PART_COUNT]; // they may wrap on absurd input, and come back
    struct idmap pools;
};

void totals_done(struct totals *totals);

// Replaces a member's usage. One that joins or leaves has all zeros on the other side.
MUST_CHECK int totals_update(struct totals *totals, const struct usage *before,
                             const struct usage *after);

int64_t totals_of(const struct totals *totals, enum part part);
