// The lines of meminfo or vmstat as metrics. Most are the same from one sample to the next, and
// those are not parsed again.
#pragma once

#include "base/buffer.h"
#include "engine/metrics.h"
#include "parsers/parse_error.h"

struct machine_line {
    size_t end;         // its offset in the file
    enum metric metric; // METRIC_NONE for a key that the table lacks
    uint64_t value;     // in the file's unit
};

struct named_metric {
    struct slice name;
    enum metric metric;
};

// Starts zeroed, and serves one source.
struct machine_lines {
    LIST(struct machine_line) list;
    struct buffer bytes;
    LIST(struct named_metric) by_name;
};

void machine_lines_done(struct machine_lines *lines);

// Replaces the list by this file's. It is empty after a failure.
MUST_CHECK int machine_lines_take(struct machine_lines *lines, enum metric_source source,
                                  struct slice bytes, struct parse_error *error);
