#include "moment/time_resolve.h"

#include <time.h>

#define SECOND_NS ((int64_t)NS_PER_S)
#define DAY_NS (86400 * SECOND_NS)

// The dates that a reading of the wall clock may stand for, and how they fit the recording.
struct matches {
    const struct time_spec *spec;
    const struct extent *extent;
    size_t count; // within a stretch; the first two are kept
    int64_t dates_ns[2];
    int64_t ts_ns;       // of the first, or else of the nearest
    int64_t distance_ns; // of that one
};

int time_refuse(const struct extent *extent, const char *what, struct failure *failure)
{
    if (extent->boots.count == 0)
        return failure_set(failure, ERROR_NO_SUCH_TIME, "%s: the recording has no samples", what);
    return failure_set(failure, ERROR_NO_SUCH_TIME, "%s: the recording spans %s", what,
                       extent_format(extent, extent->first_ns, extent->last_ns).text);
}

static void consider(struct matches *matches, const struct clock_stretch *stretch, int64_t date_s)
{
    const int64_t most_s = INT64_MAX / SECOND_NS;
    int64_t date_ns =
        time_add(MAX(-most_s, MIN(date_s, most_s)) * SECOND_NS, matches->spec->offset_ns);
    int64_t ts_ns = time_add(stretch->first_ns, time_add(date_ns, -stretch->date_ns));
    // 03:12 is also found in a recording that began at 03:12:20.
    int64_t length_ns = (matches->spec->has_seconds ? 1 : 60) * SECOND_NS - 1;
    int64_t early_ns = time_add(stretch->first_ns, -time_add(ts_ns, length_ns));
    int64_t distance_ns = MAX(early_ns, time_add(ts_ns, -stretch->last_ns));
    distance_ns = MAX(distance_ns, 0);

    // It must not reach into a neighbour, whose clock is another.
    const struct extent *extent = matches->extent;
    if (stretch > extent->stretches.items)
        ts_ns = MAX(ts_ns, time_add(stretch[-1].last_ns, 1));
    if (stretch + 1 < extent->stretches.items + extent->stretches.count)
        ts_ns = MIN(ts_ns, stretch[1].first_ns - 1);

    if (distance_ns < matches->distance_ns) {
        matches->distance_ns = distance_ns;
        matches->ts_ns = ts_ns;
    }
    if (distance_ns == 0 && matches->count < 2 &&
        (matches->count == 0 || matches->dates_ns[0] != date_ns))
        matches->dates_ns[matches->count++] = date_ns;
}

// When summer time ends, an hour's times come twice; when it begins, some never come.
static void consider_day(struct matches *matches, const struct clock_stretch *stretch,
                         struct tm day)
{
    const struct time_spec *spec = matches->spec;
    day.tm_hour = spec->hour;
    day.tm_min = spec->minute;
    day.tm_sec = 0;
    if (spec->has_zone) {
        consider(matches, stretch, (int64_t)timegm(&day) + spec->second - spec->zone_s);
        return;
    }
    for (int is_summer = 1; is_summer >= -1; is_summer--) {
        struct tm local = day;
        local.tm_isdst = is_summer;
        time_t date_s = mktime(&local);
        if (local.tm_hour == spec->hour && local.tm_min == spec->minute)
            consider(matches, stretch, (int64_t)date_s + spec->second);
    }
}

static void consider_stretch(struct matches *matches, const struct clock_stretch *stretch)
{
    const struct time_spec *spec = matches->spec;
    struct tm day = {.tm_year = spec->year - 1900, .tm_mon = spec->month - 1, .tm_mday = spec->day};
    if (spec->kind == TIME_DATE) {
        consider_day(matches, stretch, day);
        return;
    }
    // Any zone's day is within one of UTC's, and three days hold every time twice.
    time_t first_s = (time_t)(stretch->date_ns / SECOND_NS);
    int64_t days = MIN((stretch->last_ns - stretch->first_ns) / DAY_NS, 3) + 5;
    if (!gmtime_r(&first_s, &day))
        return;
    for (day.tm_mday -= 2; days-- > 0; day.tm_mday++)
        consider_day(matches, stretch, day);
}

static int place_wall_clock(const struct time_spec *spec, const struct extent *extent,
                            bool takes_nearest, int64_t *ts_ns, struct failure *failure)
{
    if (extent->stretches.count == 0)
        return time_refuse(extent, "the input does not tell the wall clock", failure);
    struct matches matches = {.spec = spec, .extent = extent, .distance_ns = INT64_MAX};
    for (size_t i = 0; i < extent->stretches.count; i++)
        consider_stretch(&matches, &extent->stretches.items[i]);
    if (matches.count > 1)
        return failure_set(failure, ERROR_NO_SUCH_TIME,
                           "that time was recorded twice; say '%s' or '%s'",
                           extent_format_date(matches.dates_ns[0]).text,
                           extent_format_date(matches.dates_ns[1]).text);
    bool is_within =
        matches.count > 0 || (matches.ts_ns >= extent->first_ns &&
                              matches.ts_ns <= time_add(extent->last_ns, extent->interval_ns));
    if (matches.distance_ns == INT64_MAX ||
        (spec->kind == TIME_OF_DAY && !is_within && !takes_nearest))
        return time_refuse(extent, "that time was not recorded", failure);
    *ts_ns = matches.ts_ns;
    return 0;
}

int time_spec_place(const struct time_spec *spec, const struct extent *extent,
                    const struct landmarks *landmarks, bool takes_nearest, int64_t *ts_ns,
                    struct failure *failure)
{
    int64_t base_ns;
    switch (spec->kind) {
    case TIME_AFTER_START:
        base_ns = extent->first_ns;
        break;
    case TIME_BEFORE_END:
        base_ns = extent->last_ns;
        break;
    case TIME_KILL:
        if (!landmarks->has_kill)
            return time_refuse(extent,
                               landmarks->is_of_selection
                                   ? "no kill of a chosen process was recorded"
                                   : "no kill was recorded",
                               failure);
        base_ns = landmarks->kill_ns;
        break;
    case TIME_PEAK:
        if (!landmarks->has_peak)
            return time_refuse(extent, "the machine's memory was not recorded", failure);
        base_ns = landmarks->peak_ns;
        break;
    default:
        return place_wall_clock(spec, extent, takes_nearest, ts_ns, failure);
    }
    *ts_ns = time_add(base_ns, spec->offset_ns);
    return 0;
}

int time_spec_resolve(const struct time_spec *spec, const struct extent *extent,
                      const struct landmarks *landmarks, int64_t *ts_ns, struct failure *failure)
{
    int64_t placed_ns = 0;
    int result = time_spec_place(spec, extent, landmarks, false, &placed_ns, failure);
    if (result < 0)
        return result;
    // The dates that we print are cut to the second, and the first of them must be usable.
    bool is_wall_clock = spec->kind == TIME_OF_DAY || spec->kind == TIME_DATE;
    if (is_wall_clock && time_add(placed_ns, SECOND_NS) > extent->first_ns)
        placed_ns = MAX(placed_ns, extent->first_ns);
    if (placed_ns < extent->first_ns)
        return time_refuse(extent, "that is before the first sample", failure);
    if (placed_ns >= time_add(extent->last_ns, MAX(extent->interval_ns, SECOND_NS)))
        return time_refuse(extent, "that is after the last sample", failure);
    *ts_ns = placed_ns;
    return 0;
}
