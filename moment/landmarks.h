// The times that `kill` and `peak` stand for.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct history;

// On the extent's line.
struct landmarks {
    bool is_of_selection; // other processes' kills do not count
    bool has_kill;
    int64_t kill_ns;      // if samples alone tell of it, the last before it
    int64_t kill_seen_ns; // by when the recording shows it; 0 for the same
    bool has_peak;
    int64_t peak_ns;
};

struct landmarks history_landmarks(const struct history *history);
