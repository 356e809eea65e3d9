#include "cli/top/times.h"

#include "history/history.h"
#include "moment/time_resolve.h"

// The history has already put its boots on one line.
static int describe_extent(const struct history *history, struct extent *extent)
{
    uint64_t origin_ns =
        history->span.start_ns - history_offset_ns(history, history->span.start_ns);
    extent->first_ns = time_signed(origin_ns);
    extent->last_ns = time_signed(history->span.end_ns);
    extent->last_date_ns = time_signed(history_realtime_ns(history, history->span.end_ns));
    extent->interval_ns = time_signed(history->manifest.interval_ns);
    struct extent_boot boot = {.first_ns = extent->first_ns, .last_ns = extent->last_ns};
    int result = LIST_PUSH(&extent->boots, boot);

    const struct clock_step *steps = history->timeline.clock.items;
    size_t count = history->timeline.clock.count;
    for (size_t i = 0; i < count && result == 0; i++) {
        uint64_t first_ns = i == 0 ? origin_ns : steps[i].ts_ns;
        struct clock_stretch stretch = {
            .first_ns = time_signed(first_ns),
            .last_ns = i + 1 < count ? time_signed(steps[i + 1].ts_ns) - 1 : extent->last_ns,
            .date_ns = time_signed(history_realtime_ns(history, first_ns))};
        result = LIST_PUSH(&extent->stretches, stretch);
    }
    return result;
}

int top_resolve_time(void *context, const char *text, uint64_t *ts_ns, struct failure *failure)
{
    const struct history *history = context;
    CLEANUP(extent_done) struct extent extent = {0};
    struct landmarks landmarks = history_landmarks(history);
    struct time_spec spec;
    int64_t found_ns = 0;
    int result = time_spec_parse(text, &spec, failure);
    if (result == 0 && spec.kind == TIME_KILL && !landmarks.has_kill && history->has_origin)
        return failure_set(failure, ERROR_NO_SUCH_TIME, "no kill lies in the window");
    if (result == 0)
        result = describe_extent(history, &extent);
    if (result == 0)
        result = time_spec_resolve(&spec, &extent, &landmarks, &found_ns, failure);
    if (result == 0 && found_ns < time_signed(history->span.start_ns))
        result = time_refuse(&extent, "that is before --from", failure);
    if (result == 0)
        *ts_ns = (uint64_t)found_ns;
    return result;
}
