// A part of a series as the trend's rules need it: of at most SERIES_POINTS points, and without the
// gaps. Neither a gap's time nor what changed during it counts, unless it is a short one.
#pragma once

#include "history/leak/trend.h"
#include "history/timeline.h"

struct excerpt {
    const struct timeline *timeline;
    const struct series *series;
    struct time_span span; // over which the series was watched
    uint64_t from_ns;      // the part
    uint64_t to_ns;
};

// As trend_find_growth. Of growth that goes on after a long gap, only one side is given.
bool excerpt_find_growth(struct excerpt excerpt, int64_t least, struct growth *out);

// As trend_slope_per_s.
double excerpt_slope_per_s(struct excerpt excerpt);
