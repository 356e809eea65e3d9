// A budget as people write it: GLOB:METRIC<=VALUE.
#pragma once

#include "base/failure.h"
#include "engine/metrics.h"

#include <limits.h>

// What is held to it.
enum budget_kind {
    BUDGET_PEAK,        // of each process, in a metric whose row has a word for budgets
    BUDGET_TOTAL,       // the same, of the processes together
    BUDGET_CGROUP_PEAK, // the same, of each cgroup
    BUDGET_CPU,
    BUDGET_GROWTH,
    BUDGET_KILLS,
};

enum budget_unit {
    BUDGET_BYTES,
    BUDGET_NUMBER,
    BUDGET_NS,
    BUDGET_PERCENT, // of one CPU
    BUDGET_BYTES_PER_S,
};

struct budget_metric {
    const char *name;
    enum budget_kind kind;
    enum metric row; // METRIC_NONE for the last three kinds
    enum budget_unit unit;
    const char *example; // of a value
    const char *remedy;  // for a recording that lacks it
};

enum budget_base {
    BUDGET_ABSOLUTE,
    BUDGET_PLUS_AMOUNT, // above the baseline's figure
    BUDGET_PLUS_PERCENT,
};

struct budget {
    const char *text; // borrowed
    char glob[PATH_MAX];
    struct budget_metric metric;
    enum budget_base base;
    double limit;
};

// -EINVAL, with what is wrong in `failure`.
MUST_CHECK int budget_parse(const char *text, struct budget *out, struct failure *failure);

// The limit, given the baseline's figure.
double budget_limit(const struct budget *budget, double baseline);
