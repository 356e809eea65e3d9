// A few readings of a process's mappings: the first, the last, and some spread evenly between them.
#pragma once

#include "history/mapping_sizes.h"

#define MAPPING_LOG_READINGS 8

struct mapping_reading {
    uint64_t ts_ns;
    struct mapping_sizes sizes;
};

// Starts zeroed.
struct mapping_log {
    struct mapping_reading readings[MAPPING_LOG_READINGS]; // oldest first
    size_t count;
};

void mapping_log_done(struct mapping_log *log);
MUST_CHECK int mapping_log_add(struct mapping_log *log, const struct mappings *mappings,
                               uint64_t ts_ns);

// In an empty log, these two give a reading whose sizes are not present.
const struct mapping_reading *mapping_log_last(const struct mapping_log *log);

// The first reading at or after a time. If that leaves less than half of the time from then to the
// last reading, the one before it.
const struct mapping_reading *mapping_log_since(const struct mapping_log *log, uint64_t ts_ns);
