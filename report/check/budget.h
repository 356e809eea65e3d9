// A budget as people write it: GLOB:METRIC<=VALUE.
#pragma once

#include "base/failure.h"

#include <limits.h>
#include <stdbool.h>

enum metric {
    METRIC_RSS,
    METRIC_PSS,
    METRIC_SWAP,
    METRIC_FDS,
    METRIC_THREADS,
    METRIC_CPU,
    METRIC_GROWTH,
    METRIC_KILLS,
    METRIC_COUNT
};

enum budget_unit {
    BUDGET_BYTES,
    BUDGET_NUMBER,
    BUDGET_NS,
    BUDGET_PERCENT, // of one CPU
    BUDGET_BYTES_PER_S,
};

struct metric_info {
    const char *name;
    enum budget_unit unit;
    const char *example; // of a value
    const char *remedy;  // for a recording that lacks it
};

extern const struct metric_info metric_table[METRIC_COUNT];

struct budget {
    const char *text; // borrowed
    char glob[PATH_MAX];
    enum metric metric;
    enum budget_unit unit;
    double limit;
};

// -EINVAL, with what is wrong in `failure`.
MUST_CHECK int budget_parse(const char *text, struct budget *out, struct failure *failure);
