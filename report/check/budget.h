// A budget as people write it: GLOB:METRIC<=VALUE.
#pragma once

#include "base/failure.h"

#include <limits.h>
#include <stdbool.h>

enum budget_metric {
    BUDGET_RSS,
    BUDGET_PSS,
    BUDGET_SWAP,
    BUDGET_FDS,
    BUDGET_THREADS,
    BUDGET_CPU,
    BUDGET_GROWTH,
    BUDGET_KILLS,
    BUDGET_COUNT
};

enum budget_unit {
    BUDGET_BYTES,
    BUDGET_NUMBER,
    BUDGET_NS,
    BUDGET_PERCENT, // of one CPU
    BUDGET_BYTES_PER_S,
};

struct budget_metric_info {
    const char *name;
    enum budget_unit unit;
    const char *example; // of a value
    const char *remedy;  // for a recording that lacks it
};

extern const struct budget_metric_info budget_metric_table[BUDGET_COUNT];

struct budget {
    const char *text; // borrowed
    char glob[PATH_MAX];
    enum budget_metric metric;
    enum budget_unit unit;
    double limit;
};

// -EINVAL, with what is wrong in `failure`.
MUST_CHECK int budget_parse(const char *text, struct budget *out, struct failure *failure);
