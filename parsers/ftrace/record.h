// The records in a page, as events. A format is worked out once, into a plan of what to read where.
#pragma once

#include "parsers/ftrace/event.h"
#include "parsers/ftrace/format.h"
#include "parsers/ftrace/integer.h"
#include "parsers/ftrace/task_state.h"

struct field_reader {
    struct event_value blank; // all but what a record gives
    enum field_shape shape;
    uint32_t offset;
    uint32_t size;
    uint32_t width; // of the scalar, or of an element
};

// Its names point into the format's text.
struct record_plan {
    uint16_t id;
    struct slice name;
    const struct event_type *type;
    enum event_role role;
    uint32_t pid_offset;
    bool has_addresses;
    struct task_state_bits state_bits;
    size_t reader_count;
    struct field_reader readers[LIMIT_EVENT_FIELDS];
};

/*@ predicate planned(struct record_plan p) =
        p.reader_count <= LIMIT_EVENT_FIELDS &&
        \forall integer i; 0 <= i < p.reader_count ==> valid_width(p.readers[i].width); */

// The event is generic unless the format has what a row of the event table needs.
/*@ requires parsed(*format);
    assigns *plan;
    ensures planned(*plan); */
void record_plan_init(struct record_plan *plan, const struct event_format *format);

// The same with only the rows up to a level, of which `likely` is tried first unless it is NULL.
/*@ requires parsed(*format) && (likely == \null || readable_type(likely));
    assigns *plan;
    ensures planned(*plan); */
void record_plan_init_as(struct record_plan *plan, const struct event_format *format,
                         const struct event_type *likely, uint64_t trace_level);

// The id of a record's format.
/*@ requires readable(record);
    assigns *id; */
static inline bool record_id(struct slice record, bool big_endian, uint16_t *id)
{
    uint64_t number;
    if (!integer_at(record, 0, sizeof *id, big_endian, &number))
        return false;
    *id = (uint16_t)number;
    return true;
}

// Fills in all but the time and the CPU. `event->values` has room for EVENT_MAX_VALUES.
// False if a field is not inside the record.
/*@ requires planned(*plan) && readable(record) && has_room(event->values);
    assigns event->tid, event->type, event->role, event->name, event->value_count,
        event->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result ==> event->value_count <= EVENT_MAX_VALUES; */
bool record_decode(const struct record_plan *plan, struct slice record, bool big_endian,
                   struct event *event);
