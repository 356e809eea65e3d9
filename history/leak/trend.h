// Tells sustained growth from everything else. docs/leaks.md gives the rules and how they fare.
#pragma once

#include "history/leak/floor.h"

#define TREND_MIN_SAMPLES 10

struct growth {
    uint64_t start_ns;
    uint64_t end_ns;
    int64_t amount;
    double per_s;
};

bool trend_can_judge(struct time_span span);

// Finds the longest stretch, lasting to the end of the watch, in which the floor rose steadily
// and by `least` or more, leaving out one or two large steps. The series has at most SERIES_POINTS
// points.
bool trend_find_growth(const struct series *series, struct time_span span, int64_t least,
                       struct growth *out);

// The typical slope of the lows over the whole watch, which teeth, a step and a short ramp do not
// move.
double trend_slope_per_s(const struct series *series, struct time_span span);
