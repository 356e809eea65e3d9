// One event as Perfetto's FtraceEvent message.
#pragma once

#include "frame/manifest.h"
#include "ftrace.pb-c.h"
#include "parsers/ftrace/event.h"
#include "proto/arena.h"

// Where the schema puts an event type and its fields. NULL for what it has no place for.
struct event_binding {
    const ProtobufCFieldDescriptor *event;
    const ProtobufCFieldDescriptor *fields[EVENT_TYPE_MAX_FIELDS];
};

void event_binding_init(struct event_binding *binding, const struct event_type *type);

// How Perfetto will read prev_state, which it decides from the kernel's release in the trace.
enum state_encoding {
    STATES_OF_4_4,
    STATES_OF_4_8,
    STATES_OF_4_14,
    STATE_ENCODING_COUNT
};

enum state_encoding state_encoding_for(const struct manifest *manifest);

// `bindings` has one for each row of the event table, zeroed until that row is first needed. Check
// `arena->failed` before using the message.
Pb__FtraceEvent *event_message(struct arena *arena, struct event_binding *bindings,
                               enum state_encoding encoding, const struct event *event);
