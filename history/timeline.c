#include "history/timeline.h"

#include "history/amount.h"

#include <stdlib.h>

#define CLOCK_TOLERANCE_NS (250 * NS_PER_MS)

void timeline_done(struct timeline *timeline)
{
    free(timeline->gaps.items);
    free(timeline->clock.items);
}

uint64_t timeline_place(const struct timeline *timeline, uint64_t boot_ns)
{
    if (boot_ns == 0 || timeline->shift_ns == 0)
        return boot_ns;
    int64_t placed_ns;
    if (__builtin_add_overflow(MIN(boot_ns, (uint64_t)INT64_MAX), timeline->shift_ns, &placed_ns))
        return INT64_MAX;
    return (uint64_t)MAX(placed_ns, 1);
}

static uint64_t weight_of(const struct gap *gap)
{
    return gap->cause == GAP_REBOOT ? UINT64_MAX : gap->to_ns - gap->from_ns;
}

static int compare_weights(const void *a, const void *b)
{
    int order = ORDER_DESCENDING(weight_of(a), weight_of(b));
    return order ? order
                 : ORDER_DESCENDING(((const struct gap *)a)->to_ns, ((const struct gap *)b)->to_ns);
}

static int compare_times(const void *a, const void *b)
{
    return ORDER_DESCENDING(((const struct gap *)b)->to_ns, ((const struct gap *)a)->to_ns);
}

static void drop_shorter_half(struct timeline *timeline)
{
    qsort(timeline->gaps.items, timeline->gaps.count, sizeof(struct gap), compare_weights);
    timeline->gaps.count /= 2;
    qsort(timeline->gaps.items, timeline->gaps.count, sizeof(struct gap), compare_times);
}

int timeline_add_gap(struct timeline *timeline, struct gap gap)
{
    if (timeline->gaps.count > 0)
        gap.from_ns = MAX(gap.from_ns, timeline->gaps.items[timeline->gaps.count - 1].to_ns);
    if (gap.to_ns <= gap.from_ns)
        return 0;
    if (timeline->gaps.count == TIMELINE_MAX_GAPS)
        drop_shorter_half(timeline);
    return LIST_PUSH(&timeline->gaps, gap);
}

size_t timeline_gap_after(const struct timeline *timeline, uint64_t ts_ns)
{
    size_t from = 0;
    for (size_t to = timeline->gaps.count; from < to;) {
        size_t middle = from + (to - from) / 2;
        if (timeline->gaps.items[middle].to_ns <= ts_ns)
            from = middle + 1;
        else
            to = middle;
    }
    return from;
}

uint64_t timeline_realtime_ns(const struct timeline *timeline, uint64_t ts_ns)
{
    if (timeline->clock.count == 0)
        return 0;
    const struct clock_step *step = &timeline->clock.items[timeline->clock.count - 1];
    while (step > timeline->clock.items && step->ts_ns > ts_ns)
        step--;
    return time_since(time_since(ts_ns, step->ts_ns),
                      step->realtime_ns + time_since(step->ts_ns, ts_ns));
}

int timeline_set_clock(struct timeline *timeline, uint64_t ts_ns, uint64_t realtime_ns)
{
    uint64_t expected_ns = timeline_realtime_ns(timeline, ts_ns);
    if (realtime_ns == 0 ||
        (expected_ns && time_between(expected_ns, realtime_ns) <= CLOCK_TOLERANCE_NS))
        return 0;
    if (timeline->clock.count == TIMELINE_MAX_CLOCK_STEPS) {
        timeline->clock.count /= 2;
        for (size_t i = 1; i < timeline->clock.count; i++)
            timeline->clock.items[i] = timeline->clock.items[2 * i];
    }
    return LIST_PUSH(&timeline->clock, (struct clock_step){ts_ns, realtime_ns});
}
