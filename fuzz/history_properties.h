// A sink that fills a history, and requires that it says only what the frames bear out.
#pragma once

#include "history/history.h"

// Starts zeroed; checked_history_done ends it.
struct checked_history {
    struct history history;
    struct idmap named; // bool, by pid: a report of a kill or a wait status named it
    bool has_counter;   // of kills, or a report that names no pid
};

void checked_history_done(struct checked_history *checked);

// After each frame, no group holds more than its processes together. At the end, nobody is killed
// without evidence, and no leak lies across a reboot.
struct sink checked_history_sink(struct checked_history *checked);

// `part` had the frames of `whole` from some key frame on, or all of those of its last boot.
void require_same_end(const struct history *whole, const struct history *part);
