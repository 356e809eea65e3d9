#include "history/leak/floor.h"

#include "history/amount.h"

// The last moments are the longer of these.
#define ENDING_SHARE 0.05
#define ENDING_SAMPLES 2.5

struct level {
    double time; // the last at which it was seen
    double value;
    double high;
};

struct levels {
    struct level items[2 * SERIES_POINTS];
    size_t count;
};

double time_span_interval_s(struct time_span span)
{
    double length = seconds_of(time_since(span.start_ns, span.end_ns));
    return span.samples > 1 ? length / (double)(span.samples - 1) : 0;
}

uint64_t time_span_time_ns(struct time_span span, double seconds)
{
    return span.start_ns + (uint64_t)amount_round(seconds * NS_PER_S);
}

static void list_levels(const struct series *series, struct time_span span, struct levels *levels)
{
    double interval = time_span_interval_s(span);
    levels->count = 0;
    for (size_t i = 0; i < series->points.count; i++) {
        const struct series_point *point = &series->points.items[i];
        double from = seconds_of(time_since(span.start_ns, point->ts_ns));
        double until = i + 1 < series->points.count
                           ? seconds_of(time_since(span.start_ns, point[1].ts_ns)) - interval
                           : seconds_of(time_since(span.start_ns, span.end_ns));
        double high = (double)point->high;
        if (point->low < point->last)
            levels->items[levels->count++] = (struct level){from, (double)point->low, 0};
        levels->items[levels->count++] =
            (struct level){MAX(from, until), (double)point->last, high};
    }
}

static void trim_ending(struct levels *levels, double interval, enum ending ending)
{
    if (levels->count < 2 || ending == ENDING_AS_IS)
        return;
    size_t last = levels->count - 1;
    double end = levels->items[last].time;
    double from = end - MAX(end * ENDING_SHARE, interval * ENDING_SAMPLES);
    if (ending == ENDING_BEFORE_SPIKE) {
        levels->count -= levels->items[last - 1].time >= from;
        return;
    }
    for (size_t i = last; i-- > 0 && levels->items[i].time >= from;)
        if (levels->items[i].value > levels->items[last].value)
            last = i;
    levels->count = last + 1;
}

// The corner at level `at`, given the first level after the corner before it.
static struct corner corner_of(const struct levels *levels, size_t first, size_t at)
{
    struct corner corner = {levels->items[at].time, levels->items[at].value, 0, 0};
    for (size_t i = first; i < at; i++)
        corner.fall = MAX(corner.fall, levels->items[i].high - corner.level);
    for (size_t i = first; i < at; i++)
        if (levels->items[i].high > corner.level + corner.fall / 4)
            corner.tooth_time += levels->items[i].time - (i ? levels->items[i - 1].time : 0);
    return corner;
}

void floor_trace(const struct series *series, struct time_span span, enum ending ending,
                 struct floor *floor)
{
    struct levels levels;
    list_levels(series, span, &levels);
    trim_ending(&levels, time_span_interval_s(span), ending);

    size_t lasting[COUNT_OF(levels.items)];
    size_t count = 0;
    for (size_t i = 0; i < levels.count; i++) {
        while (count > 0 && levels.items[lasting[count - 1]].value >= levels.items[i].value)
            count--;
        lasting[count++] = i;
    }
    for (size_t i = 0; i < count; i++)
        floor->corners[i] = corner_of(&levels, i ? lasting[i - 1] + 1 : 0, lasting[i]);
    floor->count = count;
}

size_t floor_last_settled(const struct floor *floor)
{
    size_t settled = floor->count - 1;
    const struct corner *end = &floor->corners[settled];
    double later_fall = 0;
    for (size_t i = floor->count; i-- > 0;) {
        const struct corner *trough = &floor->corners[i];
        double period = trough->time - (i ? trough[-1].time : 0);
        bool is_last_trough = trough->fall > 2 * later_fall;
        bool rest_is_like_its_tooth =
            end->level - trough->level <= 4 * trough->fall &&
            end->time - trough->time <= MIN(1.5 * period, 4 * trough->tooth_time);
        if (is_last_trough && rest_is_like_its_tooth)
            settled = i;
        later_fall = MAX(later_fall, trough->fall);
    }
    return settled;
}

size_t floor_corner_at(const struct floor *floor, double time)
{
    size_t at = 0;
    while (at + 1 < floor->count && floor->corners[at].time < time)
        at++;
    return at;
}

double floor_smoothed_at(const struct floor *floor, double time)
{
    size_t at = floor_corner_at(floor, time);
    const struct corner *to = &floor->corners[at];
    if (at == 0 || time >= to->time)
        return to->level;
    const struct corner *from = to - 1;
    return from->level + (to->level - from->level) * (time - from->time) / (to->time - from->time);
}

size_t floor_take_lows(const struct series *series, struct time_span span, double start,
                       double length, size_t most, double *lows)
{
    double interval = time_span_interval_s(span);
    size_t parts = interval > 0 ? (size_t)MIN(length / interval + 0.5, (double)most) : most;
    for (size_t i = 0; i < parts; i++) {
        double width = length / (double)parts;
        double from = start + width * (double)i + interval / 2; // no sample is quite on time
        lows[i] = (double)series_low(series, time_span_time_ns(span, from),
                                     time_span_time_ns(span, from + MAX(0, width - interval)));
    }
    return parts;
}
