// A sink that fills a history, and requires that it says only what the frames bear out.
#pragma once

#include "fuzz/history_evidence.h"

// Starts zeroed but for the evidence's scenario; checked_history_done ends it.
struct checked_history {
    struct history history;
    struct evidence evidence;
};

void checked_history_done(struct checked_history *checked);

// After each frame, no group holds more than its processes together, and nobody is killed without
// evidence. At the end, no leak lies across a reboot.
struct sink checked_history_sink(struct checked_history *checked);

// `part` is a window that has come as far as `whole`, or the last of its boots.
void require_same_end(const struct history *whole, const struct history *part);
