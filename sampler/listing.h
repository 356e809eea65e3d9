// Finds the pids under a root. Listing all of /proc would be a fifth of an idle sample, so where
// the gate notices deaths, only the pids that the kernel has lately handed out are listed.
#pragma once

#include "sampler/proc_root.h"

// Starts zeroed.
struct listing {
    struct numbers pids;
    bool is_whole; // else `pids` holds every new process, and perhaps others

    uint64_t forks;   // the kernel's count at the last look; 0 if unknown
    uint64_t pid_max; // as of the last whole listing; 0 if a part cannot be listed
    int32_t last_pid;
    int32_t recent_pid;  // the last pid at `aged_ns`
    int32_t settled_pid; // that before it: forks up to this one are over; 0 if unknown
    uint64_t aged_ns;
    struct buffer bytes;
};

// For a sampler that never lists a part.
MUST_CHECK int listing_take_whole(struct listing *listing, const struct proc_root *root);

// `proc_stat` is /proc/stat, read just before; it may be empty.
MUST_CHECK int listing_update(struct listing *listing, const struct proc_root *root,
                              struct slice proc_stat, bool wants_whole);
void listing_done(struct listing *listing);
