// An event, the same whether it came from a page or from a line of text.
#pragma once

#include "base/input_limits.h"
#include "parsers/ftrace/event_types.h"

// An array is cut short where it would make an event's values more than half of this.
#define EVENT_MAX_VALUES (2 * (size_t)LIMIT_EVENT_FIELDS)

struct event_value {
    struct slice name;
    struct slice text;
    uint64_t number; // two's complement, if it is signed
    enum value_kind kind;
    uint16_t field;    // of a typed event: which of its type's
    uint16_t position; // from 1 for the elements of an array, which follow each other; else 0
};

struct event {
    uint64_t ts_ns; // below 2^63
    uint32_t cpu;
    int32_t tid;                   // the thread that was running; never negative
    const struct event_type *type; // NULL for a generic event
    enum event_role role;
    struct slice name; // the kernel's
    // Of the running thread, as a line of text gives them; else 0 and empty.
    int32_t tgid;
    struct slice task_name;
    struct event_value *values;
    size_t value_count;
};

/*@ predicate has_room(struct event_value *values) = \valid(values + (0 .. EVENT_MAX_VALUES - 1));

    predicate searchable(struct event e) =
        \valid_read(e.values + (0 .. e.value_count - 1)) &&
        \forall integer i; 0 <= i < e.value_count ==> readable(e.values[i].name); */

// NULL if the event lacks the field.
/*@ requires searchable(*event) && readable(name);
    assigns \nothing;
    ensures \result == \null || \valid_read(\result); */
static inline const struct event_value *event_find(const struct event *event, struct slice name)
{
    /*@ loop invariant 0 <= i <= event->value_count;
        loop assigns i;
        loop variant event->value_count - i; */
    for (size_t i = 0; i < event->value_count; i++)
        if (slice_equals(event->values[i].name, name))
            return &event->values[i];
    return NULL;
}

// 0 if the event lacks the field.
/*@ requires searchable(*event) && readable(name);
    assigns \nothing; */
static inline int64_t event_number(const struct event *event, struct slice name)
{
    const struct event_value *value = event_find(event, name);
    return value ? (int64_t)value->number : 0;
}

// Empty if the event lacks the field.
/*@ requires searchable(*event) && readable(name);
    assigns \nothing; */
static inline struct slice event_text(const struct event *event, struct slice name)
{
    const struct event_value *value = event_find(event, name);
    return value ? value->text : SLICE("");
}

// The task that an event is about: its pid field, else the running thread. 0 if that is no tid.
/*@ requires searchable(*event);
    assigns \nothing; */
static inline int32_t event_subject(const struct event *event)
{
    const struct event_value *pid = event_find(event, SLICE("pid"));
    if (!pid)
        return event->tid;
    return pid->number <= INT32_MAX ? (int32_t)pid->number : 0;
}

// Whether an rss_stat event is about an address space other than the running thread's.
/*@ requires searchable(*event);
    assigns \nothing; */
static inline bool event_is_for_other_mm(const struct event *event)
{
    const struct event_value *curr = event_find(event, SLICE("curr"));
    return curr && curr->number == 0 && event_find(event, SLICE("mm_id"));
}
