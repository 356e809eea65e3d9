#include "history/leak/excerpt.h"

#include "history/amount.h"

#include <assert.h>

// A few missed samples are left as they are. To cut out each would turn noise into a random walk.
#define SHORT_GAP_INTERVALS 5
#define SHORT_GAP_SHARE 0.01 // of the excerpt

#define LONG_GAP_SHARE 0.05 // of the growth's time

struct gap_range {
    const struct gap *items;
    size_t count;
};

// Its times are early by the gaps that were cut out before them, each of which leaves one interval.
struct joined {
    struct series series;
    struct time_span span;
    struct gap_range gaps;
    uint64_t interval_ns;
    uint64_t short_gap_ns;
    struct series_point points[SERIES_POINTS];
};

static struct gap_range gaps_within(const struct excerpt *excerpt, uint64_t from_ns, uint64_t to_ns)
{
    const struct timeline *timeline = excerpt->timeline;
    size_t first = timeline_gap_after(timeline, from_ns);
    size_t end = timeline_gap_after(timeline, to_ns);
    if (first < end && timeline->gaps.items[first].from_ns < from_ns)
        first++;
    // Events go on where samples are missing.
    if (first >= end || excerpt->span.samples == 0)
        return (struct gap_range){0};
    return (struct gap_range){&timeline->gaps.items[first], end - first};
}

static uint64_t usual_interval_ns(const struct excerpt *excerpt)
{
    struct time_span span = excerpt->span;
    struct gap_range gaps = gaps_within(excerpt, span.start_ns, span.end_ns);
    uint64_t length_ns = time_since(span.start_ns, span.end_ns);
    for (size_t i = 0; i < gaps.count; i++)
        length_ns -= gaps.items[i].to_ns - gaps.items[i].from_ns;
    return span.samples > gaps.count + 1 ? length_ns / (span.samples - gaps.count - 1) : 0;
}

static bool is_cut_out(const struct joined *joined, const struct gap *gap)
{
    return gap->to_ns - gap->from_ns > joined->short_gap_ns;
}

static uint64_t lost_ns(const struct joined *joined, const struct gap *gap)
{
    return is_cut_out(joined, gap) ? time_since(gap->from_ns + joined->interval_ns, gap->to_ns) : 0;
}

static void append(struct joined *joined, struct series_point point, uint64_t early_ns,
                   int64_t less)
{
    point = (struct series_point){point.ts_ns - early_ns, point.low - less, point.high - less,
                                  point.last - less};
    int result = series_add_point(&joined->series, SERIES_POINTS, point);
    assert(result == 0); // it has room for that many
    (void)result;
}

static void copy_points(const struct excerpt *excerpt, struct joined *joined)
{
    const struct series *series = excerpt->series;
    const struct series_point *points = series->points.items;
    uint64_t early_ns = 0;
    int64_t less = 0;
    size_t next_gap = 0;
    for (size_t i = 0; i < series->points.count && points[i].ts_ns <= excerpt->to_ns; i++) {
        struct series_point point = points[i];
        if (i + 1 < series->points.count && points[i + 1].ts_ns <= excerpt->from_ns)
            continue;
        if (point.ts_ns < excerpt->from_ns)
            point = (struct series_point){excerpt->from_ns, point.last, point.last, point.last};
        for (; next_gap < joined->gaps.count && joined->gaps.items[next_gap].from_ns < point.ts_ns;
             next_gap++) {
            const struct gap *gap = &joined->gaps.items[next_gap];
            early_ns += lost_ns(joined, gap);
            if (point.ts_ns > gap->to_ns || !is_cut_out(joined, gap))
                continue;
            while (i + 1 < series->points.count && points[i + 1].ts_ns <= gap->to_ns)
                i++;
            less = amount_round((double)less + (double)points[i].last -
                                (double)series_at(series, gap->from_ns));
            point =
                (struct series_point){gap->to_ns, points[i].last, points[i].last, points[i].last};
        }
        append(joined, point, early_ns, less);
    }
}

static void join(const struct excerpt *excerpt, struct joined *joined)
{
    joined->series = (struct series){.points = {joined->points, 0, SERIES_POINTS}};
    joined->gaps = gaps_within(excerpt, excerpt->from_ns, excerpt->to_ns);
    joined->interval_ns = usual_interval_ns(excerpt);
    joined->short_gap_ns = (uint64_t)amount_round(
        MAX((double)joined->interval_ns * SHORT_GAP_INTERVALS,
            (double)time_since(excerpt->from_ns, excerpt->to_ns) * SHORT_GAP_SHARE));
    joined->span = (struct time_span){excerpt->from_ns, excerpt->to_ns, excerpt->span.samples, 0};
    for (size_t i = 0; i < joined->gaps.count; i++) {
        const struct gap *gap = &joined->gaps.items[i];
        joined->span.end_ns -= lost_ns(joined, gap);
        if (!is_cut_out(joined, gap))
            joined->span.longest_miss_ns =
                MAX(joined->span.longest_miss_ns,
                    time_since(gap->from_ns + joined->interval_ns, gap->to_ns));
    }
    bool is_part =
        excerpt->from_ns > excerpt->span.start_ns || excerpt->to_ns < excerpt->span.end_ns;
    if (is_part && joined->interval_ns > 0)
        joined->span.samples =
            1 + time_since(joined->span.start_ns, joined->span.end_ns) / joined->interval_ns;
    copy_points(excerpt, joined);
}

static uint64_t true_time_ns(const struct joined *joined, uint64_t ts_ns)
{
    for (size_t i = 0; i < joined->gaps.count; i++)
        if (is_cut_out(joined, &joined->gaps.items[i]) &&
            ts_ns > joined->gaps.items[i].from_ns + joined->interval_ns / 2)
            ts_ns =
                MAX(ts_ns + lost_ns(joined, &joined->gaps.items[i]), joined->gaps.items[i].to_ns);
    return ts_ns;
}

static size_t cuts_within(const struct joined *joined, const struct growth *growth)
{
    size_t cuts = 0;
    for (size_t i = 0; i < joined->gaps.count; i++) {
        const struct gap *gap = &joined->gaps.items[i];
        cuts += is_cut_out(joined, gap) && gap->from_ns >= growth->start_ns &&
                gap->to_ns <= growth->end_ns;
    }
    return cuts;
}

// To the last side that is at least half as long as any other.
static void confine(const struct joined *joined, struct growth *growth)
{
    struct growth whole = *growth;
    double long_ns = (double)time_since(whole.start_ns, whole.end_ns) * LONG_GAP_SHARE;
    uint64_t longest_ns = 0;
    uint64_t from_ns = whole.start_ns;
    for (size_t i = 0; i <= joined->gaps.count; i++) {
        const struct gap *gap = i < joined->gaps.count ? &joined->gaps.items[i] : NULL;
        if (gap && (!is_cut_out(joined, gap) || gap->to_ns <= whole.start_ns ||
                    gap->from_ns >= whole.end_ns || (double)(gap->to_ns - gap->from_ns) < long_ns))
            continue;
        uint64_t to_ns = gap ? gap->from_ns : whole.end_ns;
        if (time_since(from_ns, to_ns) >= longest_ns / 2) {
            growth->start_ns = MIN(from_ns, to_ns);
            growth->end_ns = to_ns;
        }
        longest_ns = MAX(longest_ns, time_since(from_ns, to_ns));
        from_ns = gap ? gap->to_ns : from_ns;
    }
    if (growth->start_ns != whole.start_ns || growth->end_ns != whole.end_ns)
        growth->amount = MIN(
            whole.amount,
            amount_round(whole.per_s * seconds_of(time_since(growth->start_ns, growth->end_ns))));
}

bool excerpt_find_growth(struct excerpt excerpt, int64_t least, struct growth *out)
{
    const struct series *series = excerpt.series;
    if (series->points.count < 2 || excerpt.to_ns <= excerpt.from_ns ||
        series_high(series, 0, UINT64_MAX) -
                MIN(series->points.items[0].low, series_low(series, 0, UINT64_MAX)) <
            least)
        return false;
    struct joined joined;
    join(&excerpt, &joined);
    if (!trend_find_growth(&joined.series, joined.span, least, out))
        return false;
    double length_ns = (double)time_since(out->start_ns, out->end_ns);
    out->start_ns = true_time_ns(&joined, out->start_ns);
    out->end_ns = true_time_ns(&joined, out->end_ns);
    size_t cuts = cuts_within(&joined, out);
    if (cuts == 0)
        return true;
    // It may have been given back in the gaps.
    if (series_high(series, out->end_ns, out->end_ns) - series_at(series, out->start_ns) <
        out->amount / 2)
        return false;
    // Nothing grows in the interval that a cut leaves.
    out->per_s *=
        length_ns / MAX(length_ns - (double)cuts * (double)joined.interval_ns, length_ns / 2);
    confine(&joined, out);
    return true;
}

double excerpt_slope_per_s(struct excerpt excerpt)
{
    if (excerpt.series->points.count < 2)
        return 0;
    struct joined joined;
    join(&excerpt, &joined);
    return trend_slope_per_s(&joined.series, joined.span);
}
