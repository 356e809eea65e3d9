// What the parts that turn foreign input into frames share.
#pragma once

#include "import/tree_index.h"

#define FOREIGN_CHUNK_BYTES (1 * MIB) // of ftrace data in one frame
#define NEVER_NS UINT64_MAX
#define LATEST_NS ((uint64_t)INT64_MAX)

// What the samples' times count from.
enum import_clock {
    CLOCK_UNDECIDED,
    CLOCK_OF_UPTIME,
    CLOCK_OF_DATES,
};

struct import {
    const struct read_context *reading;
    const struct spool *spool;
    struct opened_input *inputs;
    struct tree_index tree_index;
    struct manifest manifest;
    struct buffer bytes; // for whichever file is being read
    uint64_t frames;
    int damage; // that cost the end of a file, and is told after all has been played

    enum import_clock clock;
    const char *clock_input;  // the name of the first to use it
    uint64_t boot_date_ns;    // 0 if unknown
    uint64_t last_root_ns;    // NEVER_NS without a /proc
    uint64_t latest_known_ns; // of the roots and the kills
    struct kill_logs *kill_logs;
    struct listed_set *lone_listed; // shared by the files that are one sample each
};

static inline uint64_t time_after(uint64_t ns, uint64_t step_ns)
{
    return ns < LATEST_NS && step_ns < LATEST_NS - ns ? ns + step_ns : LATEST_NS;
}

// For samples that have no times.
uint64_t import_interval_ns(const struct import *import);

// Fails if another input has the other clock.
MUST_CHECK int import_use_clock(struct import *import, enum import_clock clock, const char *input);

MUST_CHECK int import_give(struct import *import, const struct file_id *id, struct slice bytes);
MUST_CHECK int import_give_found(struct import *import, const struct found *found);

// Numbers the frame, and makes it a key frame if it is the first.
MUST_CHECK int import_commit(struct import *import, struct frame frame);
