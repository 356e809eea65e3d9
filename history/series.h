// A value over time in bounded memory. Only changes are kept. When there are too many, the
// resolution is halved, and a point then stands for several changes and keeps their extremes.
#pragma once

#include "base/buffer.h"

#define SERIES_POINTS 256 // for a process

struct series_point {
    uint64_t ts_ns; // of its first change
    int64_t low;
    int64_t high;
    int64_t last; // holds until the next point
};

// Starts zeroed.
struct series {
    LIST(struct series_point) points;
    struct series_point newest; // a copy of the last point, which is rarely still in the cache
    unsigned resolution_log;    // changes within one aligned stretch of 2^this ns share a point
};

void series_done(struct series *series);

// A time before the last point's counts as that point's. `max_points` is 4 or more.
MUST_CHECK int series_add(struct series *series, size_t max_points, uint64_t ts_ns, int64_t value);

// The same for a point of another series.
MUST_CHECK int series_add_point(struct series *series, size_t max_points,
                                struct series_point point);

// Before the first point, its value; 0 if the series is empty.
int64_t series_at(const struct series *series, uint64_t ts_ns);
int64_t series_low(const struct series *series, uint64_t from_ns, uint64_t to_ns);

// The most that it can have been between two times.
int64_t series_high(const struct series *series, uint64_t from_ns, uint64_t to_ns);
int64_t series_last(const struct series *series);

// From the least to the greatest of the values that held until the next point.
int64_t series_range(const struct series *series);

static inline bool series_is_empty(const struct series *series)
{
    return series->points.count == 0;
}
