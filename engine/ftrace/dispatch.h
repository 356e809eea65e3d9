// Takes events as they are decoded, shows each to those who follow them, and gives them to the
// sink in batches.
#pragma once

#include "engine/ftrace/batch.h"
#include "engine/ftrace/demands.h"
#include "engine/ftrace/tracker.h"

#define BATCH_EVENTS 512
#define BATCH_VALUES 4096

struct dispatch {
    const struct tracing_context *context;
    const struct frame *frame;
    struct demand_list demands;
    struct task_names task_names;
    struct tracker tracker;

    LIST(struct event) events;       // a flush points them to their values, which may have moved
    LIST(struct event_value) values; // those of each event in turn
    size_t text_bytes;
};

// `dispatch` is zeroed.
void dispatch_init(struct dispatch *dispatch, const struct tracing_context *context);
void dispatch_done(struct dispatch *dispatch);

MUST_CHECK int dispatch_begin_frame(struct dispatch *dispatch, const struct frame_changes *sample);
MUST_CHECK int dispatch_end_frame(struct dispatch *dispatch);

// Makes room for the first event. Each event makes room for the next.
MUST_CHECK int dispatch_reserve(struct dispatch *dispatch);

// Where the next event's values are to be decoded.
static inline struct event_value *dispatch_room(struct dispatch *dispatch)
{
    assert(dispatch->values.capacity - dispatch->values.count >= EVENT_MAX_VALUES);
    return &dispatch->values.items[dispatch->values.count];
}

// What the event points to must last until the next flush.
MUST_CHECK int dispatch_event(struct dispatch *dispatch, struct event event);

// `lost_events` is 0 if the number is not known.
MUST_CHECK int dispatch_loss(struct dispatch *dispatch, uint32_t cpu, uint64_t ts_ns,
                             uint64_t lost_events);
void dispatch_count_loss(struct dispatch *dispatch, uint64_t lost_events);

MUST_CHECK int dispatch_flush(struct dispatch *dispatch);
void dispatch_discard(struct dispatch *dispatch); // the events that wait for a flush

// Gives the sink a batch that holds something other than events.
MUST_CHECK int dispatch_batch(struct dispatch *dispatch, struct ftrace_batch batch);
