// Where the recorder's time has gone, and so why samples are missing.
#pragma once

#include "frame/frame.h"

// Running totals.
struct time_use {
    uint64_t boottime_ns;
    uint64_t monotonic_ns;
    uint64_t cpu_ns;
    uint64_t runnable_ns; // waiting for a CPU; 0 where the kernel does not tell
    uint64_t major_faults;

    // The caller keeps these.
    uint64_t working_ns; // making frames
    uint64_t writing_ns; // the part of that in which outputs took them
    uint64_t continues;  // SIGCONT
};

// Gives the descriptor that time_use_measure needs, or -1, which it can do with.
int time_use_open(void);
void time_use_measure(int fd, struct time_use *use);

// What took most of the time between two samples that should have been `interval_ns` apart.
enum gap_cause time_use_blame(const struct time_use *before, const struct time_use *after,
                              uint64_t interval_ns);
