#include "report/html/curve.h"

#include "history/amount.h"

#include <assert.h>
#include <stdlib.h>

void curve_done(struct curve *curve)
{
    free(curve->points.items);
    *curve = (struct curve){0};
}

// How far the values in a stretch may be from the one that is drawn: its squared range, over time.
static double doubt(int64_t low, int64_t high, uint64_t ns)
{
    return (double)(high - low) * (double)(high - low) * (double)ns;
}

// Of merging a point with the next, which is not the last.
static double merge_cost(const struct curve_point *point)
{
    const struct curve_point *next = point + 1;
    return doubt(MIN(point->low, next->low), MAX(point->high, next->high),
                 next[1].ts_ns - point->ts_ns);
}

static struct curve_point merged(const struct curve_point *point)
{
    const struct curve_point *next = point + 1;
    bool is_longer = next->ts_ns - point->ts_ns >= next[1].ts_ns - next->ts_ns;
    return (struct curve_point){point->ts_ns, is_longer ? point->value : next->value,
                                MIN(point->low, next->low), MAX(point->high, next->high)};
}

static int compare_costs(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

// Merges at least one pair and at most `most`, from the cheaper half. The last point stays as it
// is, since nobody knows yet how long it holds.
static int merge_cheapest(struct curve *curve, size_t most)
{
    struct curve_point *points = curve->points.items;
    size_t pairs = curve->points.count - 2;
    double *costs = calloc(pairs, sizeof *costs);
    if (!costs)
        return -ENOMEM;
    for (size_t i = 0; i < pairs; i++)
        costs[i] = merge_cost(&points[i]);
    qsort(costs, pairs, sizeof *costs, compare_costs);
    double dearest = costs[MIN(most - 1, pairs / 2)];
    free(costs);

    size_t kept = 0;
    for (size_t i = 0; i < curve->points.count; i++) {
        bool merges = i < pairs && i - kept < most && merge_cost(&points[i]) <= dearest;
        points[kept++] = merges ? merged(&points[i]) : points[i];
        i += merges;
    }
    curve->points.count = kept;
    return 0;
}

int curve_reduce(struct curve *curve, size_t max_points)
{
    assert(max_points >= 2);
    int result = 0;
    while (result == 0 && curve->points.count > max_points)
        result = merge_cheapest(curve, curve->points.count - max_points);
    return result;
}

int curve_add(struct curve *curve, size_t max_points, uint64_t ts_ns, int64_t value)
{
    assert(max_points >= 4);
    if (curve->points.count > 0 && curve->last == value)
        return 0;
    curve->last = value;
    int result = curve->points.count < max_points ? 0 : merge_cheapest(curve, max_points / 2);
    struct curve_point point = {ts_ns, value, value, value};
    return result < 0 ? result : LIST_PUSH(&curve->points, point);
}

int64_t curve_peak(const struct curve *curve)
{
    int64_t peak = 0;
    for (size_t i = 0; i < curve->points.count; i++)
        peak = MAX(peak, curve->points.items[i].high);
    return peak;
}

#define MAX_FIGURES 4

// Gives how many figures the point has. They are differences of rounded values, so none drifts.
static size_t figures_of(const struct curve *curve, size_t index, uint64_t origin_ns, int64_t unit,
                         int64_t figures[MAX_FIGURES])
{
    const struct curve_point *point = &curve->points.items[index];
    struct curve_point before = index > 0 ? point[-1] : (struct curve_point){0};
    figures[0] = (int64_t)(time_since(origin_ns, point->ts_ns) / NS_PER_MS -
                           time_since(origin_ns, before.ts_ns) / NS_PER_MS);
    figures[1] = point->value / unit - before.value / unit;
    figures[2] = point->value / unit - point->low / unit;
    figures[3] = point->high / unit - point->value / unit;
    return figures[2] || figures[3] ? MAX_FIGURES : 2;
}

void curve_write_json(const struct curve *curve, struct json *json, uint64_t origin_ns,
                      int64_t unit)
{
    json_array_open(json, "points");
    for (size_t i = 0; i < curve->points.count; i++) {
        int64_t figures[MAX_FIGURES];
        size_t count = figures_of(curve, i, origin_ns, unit, figures);
        json_array_open(json, NULL);
        for (size_t j = 0; j < count; j++)
            json_int(json, NULL, figures[j]);
        json_array_close(json);
    }
    json_array_close(json);
}

size_t curve_json_bytes(const struct curve *curve)
{
    size_t bytes = 0;
    for (size_t i = 0; i < curve->points.count; i++) {
        int64_t figures[MAX_FIGURES];
        size_t count = figures_of(curve, i, 0, KIB, figures);
        bytes += strlen("[]");
        for (size_t j = 0; j < count; j++) {
            bytes += figures[j] <= 0 ? 2 : 1; // a sign or a lone 0, and a comma
            for (int64_t rest = figures[j]; rest != 0; rest /= 10)
                bytes++;
        }
    }
    return bytes;
}
