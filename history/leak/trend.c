#include "history/leak/trend.h"

#include "history/amount.h"
#include "history/leak/median.h"
#include "history/leak/noise.h"
#include "history/leak/steps.h"

#define MIN_TRACED_NS (2 * NS_PER_S)

// How many parts a time is cut into.
#define RATE_PARTS 32
#define SLOPE_PARTS 6

// A stretch is long enough if it is this share of the watch, or this many seconds.
#define MIN_STRETCH_SHARE 0.25
#define AMPLE_STRETCH_S 600

// Shares of a stretch's growth.
#define MIN_THIRD_SHARE 0.18
#define MAX_BURST_SHARE 0.45
#define MAX_THREE_STEPS_SHARE 0.9
#define LEVEL_SHARE 0.05

#define MIN_LAST_TO_FIRST_THIRD 0.55

static double level_at_share(const struct stretch *stretch, double share)
{
    return floor_smoothed_at(stretch->floor, stretch->first->time + stretch->length * share);
}

// Every third has its part, and the last has not fallen far behind the first.
static bool is_even(const struct stretch *stretch)
{
    double first = level_at_share(stretch, 1.0 / 3) - stretch->first->level;
    double last = stretch->last->level - level_at_share(stretch, 2.0 / 3);
    double least = MIN(MIN(first, last), stretch->growth - first - last);
    return least >= stretch->growth * MIN_THIRD_SHARE && last >= first * MIN_LAST_TO_FIRST_THIRD;
}

// No tenth of the time holds so much of the growth that it is just a step or two.
static bool is_gradual(const struct stretch *stretch)
{
    const struct corner *from = stretch->first;
    for (const struct corner *step = from; step < stretch->last; step++) {
        while (step->time - from->time > stretch->length / 10)
            from++;
        if (step[1].level - from->level > stretch->growth * MAX_BURST_SHARE)
            return false;
    }
    return true;
}

// Three steps can be evenly spread by chance. The troughs of a sawtooth are no steps.
static bool is_more_than_three_steps(const struct stretch *stretch)
{
    double largest[3] = {0};
    for (const struct corner *to = stretch->last; to > stretch->first; to--) {
        double rise = to->level - to[-1].level;
        if (to->fall > stretch->growth / 5)
            return true;
        for (size_t i = 0; i < COUNT_OF(largest); i++) {
            double lesser = MIN(rise, largest[i]);
            largest[i] = MAX(rise, largest[i]);
            rise = lesser;
        }
    }
    return largest[0] + largest[1] + largest[2] <= stretch->growth * MAX_THREE_STEPS_SHARE;
}

// The floor has not stayed at its last level for much longer than it ever paused on the way.
static bool is_still_rising(const struct stretch *stretch)
{
    double margin = stretch->growth * LEVEL_SHARE;
    double longest_pause = 0;
    const struct corner *arrival = stretch->first;
    for (; arrival[1].level < stretch->last->level - margin; arrival++)
        longest_pause = MAX(longest_pause, arrival[1].time - arrival->time);
    // A missed sample is no pause.
    longest_pause = MAX(longest_pause - seconds_of(stretch->span.longest_miss_ns),
                        MIN(longest_pause, time_span_interval_s(stretch->span)));

    const struct corner *end = &stretch->floor->corners[stretch->floor->count - 1];
    const struct corner *departure = stretch->last;
    while (departure < end && departure[1].level < stretch->last->level + margin)
        departure++;
    return departure->time - arrival->time <= 1.5 * longest_pause + 0.12 * stretch->length;
}

// A stretch in the second half must break with the time before it. Otherwise it is the tail of a
// ramp, or one more swing.
static bool starts_early_or_afresh(const struct stretch *stretch)
{
    if (stretch->first->time <= stretch->length)
        return true;
    size_t at = floor_corner_at(stretch->floor, stretch->first->time - stretch->length);
    const struct corner *before = &stretch->floor->corners[at];
    for (const struct corner *corner = before; corner <= stretch->first; corner++)
        if (corner->fall * 1.5 > stretch->growth)
            return false;
    return stretch->first->level - before->level < stretch->growth / 2;
}

static double rate_of(const struct stretch *stretch)
{
    double levels[RATE_PARTS + 1];
    for (size_t i = 0; i <= RATE_PARTS; i++)
        levels[i] = level_at_share(stretch, (double)i / RATE_PARTS);
    return median_slope(levels, COUNT_OF(levels)) * RATE_PARTS / stretch->length;
}

static bool find_in_floor(const struct series *series, struct time_span span, int64_t least,
                          const struct floor *floor, struct growth *out)
{
    const struct corner *last = &floor->corners[floor_last_settled(floor)];
    double whole = seconds_of(time_since(span.start_ns, span.end_ns));
    double shortest = MAX(MIN(whole * MIN_STRETCH_SHARE, AMPLE_STRETCH_S),
                          time_span_interval_s(span) * (TREND_MIN_SAMPLES - 2));
    for (const struct corner *first = floor->corners; first < last; first++) {
        struct stretch stretch = {
            series, span, floor, first, last, last->time - first->time, last->level - first->level};
        if (stretch.length < shortest || stretch.growth < (double)least)
            return false;
        if (is_even(&stretch) && is_gradual(&stretch) && is_more_than_three_steps(&stretch) &&
            is_still_rising(&stretch) && starts_early_or_afresh(&stretch) &&
            !noise_could_explain(&stretch)) {
            *out = (struct growth){time_span_time_ns(span, first->time),
                                   time_span_time_ns(span, last->time),
                                   amount_round(stretch.growth), rate_of(&stretch)};
            return true;
        }
    }
    return false;
}

static bool find_in_series(const struct series *series, struct time_span span, int64_t least,
                           struct growth *out)
{
    for (enum ending ending = 0; ending < ENDING_COUNT; ending++) {
        struct floor floor;
        floor_trace(series, span, ending, &floor);
        if (find_in_floor(series, span, least, &floor, out))
            return true;
    }
    return false;
}

bool trend_can_judge(struct time_span span)
{
    uint64_t length_ns = time_since(span.start_ns, span.end_ns);
    return span.samples ? span.samples >= TREND_MIN_SAMPLES && length_ns > 0
                        : length_ns >= MIN_TRACED_NS;
}

bool trend_find_growth(const struct series *series, struct time_span span, int64_t least,
                       struct growth *out)
{
    if (series->points.count < 2 || !trend_can_judge(span))
        return false;
    // Without its steps first: one that does not hide a leak would still add to its rate.
    struct series_point points[SERIES_POINTS];
    struct series stepless = *series;
    stepless.points.items = points;
    int64_t least_left = MAX(least, amount_round(steps_least_size(series)));
    if (!steps_remove(series, span, points) || !find_in_series(&stepless, span, least_left, out))
        return find_in_series(series, span, least, out);
    // A fall that was taken out may have freed a part of this very growth.
    out->amount = MIN(out->amount, series_range(series));
    return true;
}

double trend_slope_per_s(const struct series *series, struct time_span span)
{
    double length = seconds_of(time_since(span.start_ns, span.end_ns)) + time_span_interval_s(span);
    if (series->points.count < 2 || length <= 0)
        return 0;
    double lows[SLOPE_PARTS];
    size_t parts = floor_take_lows(series, span, 0, length, SLOPE_PARTS, lows);
    double slope = median_slope(lows, parts);

    // Most pairs of parts lie across a step near the middle, but most neighbours do not.
    size_t moves = 0;
    for (size_t i = 1; i < parts; i++)
        moves += (lows[i] - lows[i - 1]) * slope > slope * slope / 4;
    return 2 * moves < parts ? 0 : slope * (double)parts / length;
}
