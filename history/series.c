#include "history/series.h"

#include <stdlib.h>

void series_done(struct series *series)
{
    free(series->points.items);
    *series = (struct series){0};
}

// Merges `next` into `point` if they share a stretch of time.
static bool absorb(const struct series *series, struct series_point *point,
                   struct series_point next)
{
    if (next.ts_ns >> series->resolution_log > point->ts_ns >> series->resolution_log)
        return false;
    point->low = MIN(point->low, next.low);
    point->high = MAX(point->high, next.high);
    point->last = next.last;
    return true;
}

// Halves the resolution until some points merge: two do once all the bits in which their times
// differ are shifted out.
static void lower_resolution(struct series *series)
{
    struct series_point *points = series->points.items;
    uint64_t least_difference = UINT64_MAX;
    for (size_t i = 1; i < series->points.count; i++)
        least_difference = MIN(least_difference, points[i].ts_ns ^ points[i - 1].ts_ns);
    while (least_difference >> series->resolution_log)
        series->resolution_log++;

    size_t last = 0;
    for (size_t i = 1; i < series->points.count; i++)
        if (!absorb(series, &points[last], points[i]))
            points[++last] = points[i];
    series->points.count = last + 1;
    series->newest = points[last];
}

// Inline, so that the point stays in registers.
static inline __attribute__((always_inline)) int add(struct series *series, size_t max_points,
                                                     struct series_point point)
{
    if (!series_is_empty(series) && point.low == point.high && series->newest.last == point.last)
        return 0;
    while (series->points.count >= max_points)
        lower_resolution(series);
    struct series_point newest = series->newest;
    if (series_is_empty(series) || !absorb(series, &newest, point)) {
        int result = LIST_RESERVE(&series->points, series->points.count + 1);
        if (result < 0)
            return result;
        series->points.count++;
        newest = point;
    }
    series->newest = newest;
    series->points.items[series->points.count - 1] = newest;
    return 0;
}

int series_add(struct series *series, size_t max_points, uint64_t ts_ns, int64_t value)
{
    return add(series, max_points, (struct series_point){ts_ns, value, value, value});
}

int series_add_point(struct series *series, size_t max_points, struct series_point point)
{
    return add(series, max_points, point);
}

// The last point at or before a time, else the first.
static size_t index_at(const struct series *series, uint64_t ts_ns)
{
    size_t from = 0;
    for (size_t to = series->points.count; to - from > 1;) {
        size_t middle = from + (to - from) / 2;
        if (series->points.items[middle].ts_ns <= ts_ns)
            from = middle;
        else
            to = middle;
    }
    return from;
}

int64_t series_at(const struct series *series, uint64_t ts_ns)
{
    return series_is_empty(series) ? 0 : series->points.items[index_at(series, ts_ns)].last;
}

int64_t series_low(const struct series *series, uint64_t from_ns, uint64_t to_ns)
{
    int64_t low = series_at(series, from_ns);
    for (size_t i = index_at(series, to_ns), first = index_at(series, from_ns); i > first; i--)
        low = MIN(low, series->points.items[i].low);
    return low;
}

int64_t series_high(const struct series *series, uint64_t from_ns, uint64_t to_ns)
{
    if (series_is_empty(series))
        return 0;
    const struct series_point *points = series->points.items;
    size_t first = index_at(series, from_ns);
    bool is_within =
        from_ns >> series->resolution_log <= points[first].ts_ns >> series->resolution_log;
    int64_t high = is_within ? points[first].high : points[first].last;
    for (size_t i = index_at(series, to_ns); i > first; i--)
        high = MAX(high, points[i].high);
    return high;
}

int64_t series_last(const struct series *series)
{
    return series_is_empty(series) ? 0 : series->points.items[series->points.count - 1].last;
}

int64_t series_range(const struct series *series)
{
    int64_t low = series_last(series);
    int64_t high = low;
    for (size_t i = 0; i < series->points.count; i++) {
        low = MIN(low, series->points.items[i].last);
        high = MAX(high, series->points.items[i].last);
    }
    return high - low;
}
