#include "engine/ftrace/dispatch.h"

#include <stdlib.h>

// Keeps a batch's packet well under the size that Perfetto's tools expect.
#define BATCH_TEXT_BYTES (64 * KIB)

static bool is_tracking(const struct dispatch *dispatch)
{
    return dispatch->context->sink->derived;
}

void dispatch_init(struct dispatch *dispatch, const struct tracing_context *context)
{
    dispatch->context = context;
    tracker_init(&dispatch->tracker, context, &dispatch->task_names);
}

void dispatch_done(struct dispatch *dispatch)
{
    demand_list_done(&dispatch->demands);
    task_names_clear(&dispatch->task_names);
    tracker_done(&dispatch->tracker);
    free(dispatch->events.items);
    free(dispatch->values.items);
}

int dispatch_begin_frame(struct dispatch *dispatch, const struct frame_changes *sample)
{
    dispatch->frame = sample->frame;
    demand_list_begin_frame(&dispatch->demands, dispatch->context->manifest, sample->frame);
    if (sample->frame->kind == FRAME_KEY)
        task_names_clear(&dispatch->task_names);
    task_names_begin_frame(&dispatch->task_names);
    return is_tracking(dispatch) ? tracker_add_sample(&dispatch->tracker, sample) : 0;
}

int dispatch_batch(struct dispatch *dispatch, struct ftrace_batch batch)
{
    const struct sink *sink = dispatch->context->sink;
    if (!sink->ftrace || batch.event_count + batch.statistics_count + batch.task_count == 0)
        return 0;
    batch.manifest = dispatch->context->manifest;
    batch.frame = dispatch->frame;
    return sink->ftrace(sink->context, &batch);
}

void dispatch_discard(struct dispatch *dispatch)
{
    dispatch->events.count = 0;
    dispatch->values.count = 0;
    dispatch->text_bytes = 0;
}

int dispatch_flush(struct dispatch *dispatch)
{
    struct event *events = dispatch->events.items;
    for (size_t i = 0, at = 0; i < dispatch->events.count; at += events[i++].value_count)
        events[i].values = &dispatch->values.items[at];
    struct ftrace_batch batch = {.events = events, .event_count = dispatch->events.count};
    dispatch_discard(dispatch);
    return dispatch_batch(dispatch, batch);
}

int dispatch_end_frame(struct dispatch *dispatch)
{
    struct task_names *task_names = &dispatch->task_names;
    int result = 0;
    if (dispatch->context->manifest->foreign)
        result = task_names_announce(task_names, dispatch->context->processes);
    if (result == 0)
        result = dispatch_batch(
            dispatch, (struct ftrace_batch){.tasks = task_names->announcements.items,
                                            .task_count = task_names->announcements.count});
    return result < 0 ? result : tracker_advance(&dispatch->tracker, dispatch->frame->watermark_ns);
}

// A time namespace moves the clock of the frames, but not that of ftrace.
static uint64_t on_frame_clock(const struct manifest *manifest, uint64_t ts_ns)
{
    int64_t moved;
    if (__builtin_add_overflow(ts_ns, manifest->boottime_offset_ns, &moved))
        return INT64_MAX;
    return (uint64_t)MAX(moved, 0);
}

int dispatch_reserve(struct dispatch *dispatch)
{
    return LIST_RESERVE(&dispatch->values, dispatch->values.count + EVENT_MAX_VALUES);
}

static int add_to_batch(struct dispatch *dispatch, const struct event *event)
{
    assert(event->values == dispatch_room(dispatch));
    int result = LIST_PUSH(&dispatch->events, *event);
    if (result < 0)
        return result;
    dispatch->values.count += event->value_count;
    dispatch->text_bytes += event->name.size;
    for (size_t i = 0; i < event->value_count; i++)
        dispatch->text_bytes += event->values[i].name.size + event->values[i].text.size;

    bool is_full = dispatch->events.count == BATCH_EVENTS ||
                   dispatch->values.count + EVENT_MAX_VALUES > BATCH_VALUES ||
                   dispatch->text_bytes > BATCH_TEXT_BYTES;
    return is_full ? dispatch_flush(dispatch) : dispatch_reserve(dispatch);
}

int dispatch_event(struct dispatch *dispatch, struct event event)
{
    const struct tracing_context *context = dispatch->context;
    context->totals->events++;
    context->totals->kills += event.role == ROLE_OOM_KILL || event.role == ROLE_LOW_MEMORY_KILL;
    event.ts_ns = on_frame_clock(context->manifest, event.ts_ns);

    // Kernels that dropped this field mean the running thread. It is the first of its type's.
    if (event.role == ROLE_RENAME && !event_find(&event, SLICE("pid")))
        event.values[event.value_count++] =
            (struct event_value){.name = SLICE("pid"), .number = (uint64_t)event.tid};

    int result = 0;
    if (!context->manifest->foreign)
        result = demand_list_add_event(&dispatch->demands, context->processes, &event);
    if (result == 0 && (context->manifest->foreign || is_tracking(dispatch)))
        result = task_names_add_event(&dispatch->task_names, &event);
    if (result == 0 && is_tracking(dispatch))
        result = tracker_add_event(&dispatch->tracker, &event);
    return result < 0 ? result : add_to_batch(dispatch, &event);
}

void dispatch_count_loss(struct dispatch *dispatch, uint64_t lost_events)
{
    struct ftrace_totals *totals = dispatch->context->totals;
    totals->losses++;
    totals->lost_events += MIN(lost_events, UINT64_MAX - totals->lost_events);
}

int dispatch_loss(struct dispatch *dispatch, uint32_t cpu, uint64_t ts_ns, uint64_t lost_events)
{
    struct event loss = {.ts_ns = on_frame_clock(dispatch->context->manifest, ts_ns),
                         .cpu = cpu,
                         .role = ROLE_LOSS,
                         .values = dispatch_room(dispatch),
                         .value_count = lost_events > 0};
    loss.values[0] = (struct event_value){.name = SLICE("events"), .number = lost_events};
    dispatch_count_loss(dispatch, lost_events);
    return add_to_batch(dispatch, &loss);
}
