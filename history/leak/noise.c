#include "history/leak/noise.h"

#include "history/leak/median.h"

#include <math.h>

// How many parts a time is cut into.
#define FINE_PARTS MEDIAN_SLOPE_VALUES
#define COARSE_PARTS 10
#define WALK_PARTS 16

#define MIN_SHARE_OF_TOOTH 0.07
#define NOISE_MARGIN 3

// In standard deviations of a random walk. Fewer parts tell that less well, and need more.
#define CHANCE_MARGIN 3.5
#define SETBACK_MARGIN 4.5
#define COARSE_SETBACK_MARGIN 7

#define MEDIAN_OF_HALF_NORMAL 0.67 // standard deviations

// Samples can miss the bottom of each tooth by up to one step, and by more each time.
static bool exceeds_sampling_error(const struct stretch *stretch)
{
    const struct series *series = stretch->series;
    uint64_t start_ns = time_span_time_ns(stretch->span, stretch->first->time);
    double steps[SERIES_POINTS];
    size_t count = 0;
    for (size_t i = 1; i < series->points.count; i++) {
        const struct series_point *point = &series->points.items[i];
        if (point[-1].ts_ns >= start_ns)
            steps[count++] =
                fabs((double)point->low - (double)point[-1].last) * (point->low == point->high);
    }
    return stretch->growth > 1.2 * median_of(steps, count);
}

static bool shows_under_teeth(const struct stretch *stretch)
{
    size_t dwarfing = 0;
    for (const struct corner *corner = stretch->last; corner > stretch->first; corner--)
        dwarfing += corner->fall * MIN_SHARE_OF_TOOTH > stretch->growth;
    return 2 * dwarfing < (size_t)(stretch->last - stretch->first);
}

// A floor rises a little in mere noise. So the lows must rise too, and by more than they zigzag.
static bool lows_rise(const struct stretch *stretch, size_t most_parts)
{
    double lows[FINE_PARTS];
    double bends[FINE_PARTS];
    size_t parts = floor_take_lows(stretch->series, stretch->span, stretch->first->time,
                                   stretch->length, most_parts, lows);
    if (parts < 3)
        return false;
    for (size_t i = 2; i < parts; i++)
        bends[i - 2] = fabs(lows[i] - 2 * lows[i - 1] + lows[i - 2]);
    return stretch->growth > NOISE_MARGIN * median_of(bends, parts - 2) &&
           median_slope(lows, parts) * (double)(parts - 1) > stretch->growth / 2;
}

// A random walk goes down about as often as up.
static bool mostly_rises(const struct stretch *stretch)
{
    const struct series *series = stretch->series;
    uint64_t start_ns = time_span_time_ns(stretch->span, stretch->first->time);
    double rises = 0;
    double falls = 0;
    for (size_t i = 1; i < series->points.count; i++) {
        const struct series_point *point = &series->points.items[i];
        if (point[-1].ts_ns >= start_ns) {
            rises += point->last > point[-1].last;
            falls += point->last < point[-1].last;
        }
    }
    return rises - falls > CHANCE_MARGIN * sqrt(rises + falls);
}

// A random walk strays by the root of its squared steps. Only the parts that fall behind half the
// usual pace count, doubled, so that growth in bursts is not held against itself.
static bool outruns_setbacks(const struct stretch *stretch, size_t most_parts, double margin)
{
    double lows[WALK_PARTS];
    size_t parts = floor_take_lows(stretch->series, stretch->span, stretch->first->time,
                                   stretch->length, most_parts, lows);
    if (parts < 2)
        return false;
    double rise = lows[parts - 1] - lows[0];
    double squares = 0;
    for (size_t i = 1; i < parts; i++) {
        double setback = MAX(0, rise / (double)(parts - 1) / 2 - (lows[i] - lows[i - 1]));
        squares += 2 * setback * setback;
    }
    return rise > margin * sqrt(squares);
}

// The stretch was chosen for its rise, so it may be a walk's luckiest. The time before it was not.
// The median passes over a single large free, as at the end of a start-up.
static bool outruns_earlier_falls(const struct stretch *stretch)
{
    double lows[FINE_PARTS];
    double before = MIN(stretch->first->time, 2 * stretch->length);
    double share = before / stretch->length;
    size_t parts = floor_take_lows(stretch->series, stretch->span, stretch->first->time - before,
                                   before, (size_t)(share * FINE_PARTS / 2), lows);
    double falls[FINE_PARTS];
    size_t count = 0;
    for (size_t i = 1; i < parts; i++)
        if (lows[i] < lows[i - 1])
            falls[count++] = lows[i - 1] - lows[i];
    if (count < 3)
        return true;
    double step = median_of(falls, count) / MEDIAN_OF_HALF_NORMAL;
    return stretch->growth > CHANCE_MARGIN * step * sqrt((double)parts / share);
}

static bool exceeds_random_walk(const struct stretch *stretch)
{
    return mostly_rises(stretch) ||
           (outruns_earlier_falls(stretch) &&
            (outruns_setbacks(stretch, WALK_PARTS, SETBACK_MARGIN) ||
             outruns_setbacks(stretch, WALK_PARTS / 2, COARSE_SETBACK_MARGIN)));
}

// Slow teeth are smooth in fine parts, and fast ones vanish in coarse parts.
bool noise_could_explain(const struct stretch *stretch)
{
    return !(exceeds_sampling_error(stretch) && shows_under_teeth(stretch) &&
             (lows_rise(stretch, FINE_PARTS) || lows_rise(stretch, COARSE_PARTS)) &&
             exceeds_random_walk(stretch));
}
