#include "history/leak/steps.h"

#include "history/amount.h"
#include "history/leak/median.h"

#include <math.h>
#include <stdlib.h>

#define MOST_STEPS 2

// How many times larger a step is than the usual change, and than any step that stays.
#define OVER_USUAL 8
#define OVER_OTHERS 3

#define MIN_SHARE_OF_RANGE 0.1
#define MOMENT_SHARE 0.05 // of the watch

// The points from `first` up to `end` all move the same way.
struct step {
    size_t first;
    size_t end;
    double size;
};

static double change_at(const struct series *series, size_t at)
{
    return (double)series->points.items[at].last - (double)series->points.items[at - 1].last;
}

double steps_least_size(const struct series *series)
{
    double changes[SERIES_POINTS];
    for (size_t i = 1; i < series->points.count; i++)
        changes[i - 1] = fabs(change_at(series, i));
    return median_of(changes, series->points.count - 1) * OVER_USUAL;
}

// A slow one is a ramp. Start-up and teardown do not count, since they hide no leak.
static bool is_step(const struct series *series, struct time_span span, struct step step)
{
    double moment = (double)time_since(span.start_ns, span.end_ns) * MOMENT_SHARE;
    uint64_t from_ns = series->points.items[step.first].ts_ns;
    uint64_t to_ns = series->points.items[step.end - 1].ts_ns;
    return (double)time_since(from_ns, to_ns) <= moment &&
           (double)time_since(span.start_ns, from_ns) > moment &&
           (step.size > 0 || (double)time_since(from_ns, span.end_ns) > moment);
}

static size_t list_steps(const struct series *series, struct time_span span, struct step *steps)
{
    double least = steps_least_size(series);
    size_t count = 0;
    for (size_t i = 1; i < series->points.count;) {
        struct step step = {i, i, 0};
        double sign = copysign(1, change_at(series, i));
        while (step.end < series->points.count && sign * change_at(series, step.end) > least)
            step.size += change_at(series, step.end++);
        if (step.end > i && is_step(series, span, step))
            steps[count++] = step;
        i = MAX(i + 1, step.end);
    }
    return count;
}

static int sort_by_size(const void *a, const void *b)
{
    return ORDER_DESCENDING(fabs(((const struct step *)a)->size),
                            fabs(((const struct step *)b)->size));
}

// How many of the largest stand out. Among more of a size, they are stairs or teeth.
static size_t count_outstanding(const struct step *steps, size_t count)
{
    size_t taken = MIN(count, MOST_STEPS);
    while (taken > 0 && taken < count &&
           fabs(steps[taken - 1].size) < fabs(steps[taken].size) * OVER_OTHERS)
        taken--;
    return taken;
}

// A fall by about as much as had grown is a collection, and shows that the growth was no leak.
static bool gives_growth_back(const struct series *series, struct step step)
{
    double grown = 0;
    for (size_t i = step.first - 1; i > 0 && fabs(change_at(series, i)) < -step.size / 2; i--)
        grown += change_at(series, i);
    return -step.size > grown * 0.5 && -step.size < grown * 1.5;
}

static void remove_step(struct step step, struct series_point *points, size_t count)
{
    int64_t level = points[step.first - 1].last;
    int64_t size = points[step.end - 1].last - level;
    for (size_t i = step.first; i < step.end; i++)
        points[i].low = points[i].high = points[i].last = level;
    for (size_t i = step.end; i < count; i++) {
        points[i].low -= size;
        points[i].high -= size;
        points[i].last -= size;
    }
}

bool steps_remove(const struct series *series, struct time_span span, struct series_point *out)
{
    struct step steps[SERIES_POINTS];
    size_t count = list_steps(series, span, steps);
    qsort(steps, count, sizeof *steps, sort_by_size);
    count = count_outstanding(steps, count);
    if (count == 0 || fabs(steps[0].size) < (double)series_range(series) * MIN_SHARE_OF_RANGE)
        return false;
    memcpy(out, series->points.items, series->points.count * sizeof *out);
    for (size_t i = 0; i < count; i++) {
        if (gives_growth_back(series, steps[i]))
            return false;
        remove_step(steps[i], out, series->points.count);
    }
    return true;
}
