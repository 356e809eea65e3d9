// What the last minutes of a boot looked like. It is noted at the reboot, since series lose detail.
#pragma once

#include "history/process.h"

#define HISTORY_MAX_REBOOTS 64
#define REBOOT_LAST_MINUTES_NS (300 * NS_PER_S)
#define REBOOT_LARGEST 3

struct reboot {
    uint64_t from_ns; // the last minutes, or all of a boot that was recorded for less
    uint64_t last_sample_ns;
    bool has_memory; // the next four
    int64_t total;
    int64_t used_before; // at `from_ns`
    int64_t used;
    int64_t swap_used;
    int64_t stalled_ns;                                    // in those minutes
    const struct process_history *largest[REBOOT_LARGEST]; // NULL for none
    const struct process_history *most_grown;              // in those minutes; NULL for none
    int64_t grew;
};

struct history;

// Before the boot's processes are ended.
MUST_CHECK int reboot_note(struct history *history);
