// An event, the same whether it came from a page or from a line of text.
#pragma once

#include "base/input_limits.h"
#include "base/slice.h"

#define EVENT_TYPE_MAX_NAMES 3
#define EVENT_TYPE_MAX_FIELDS 10

// An array is cut short where it would make an event's values more than half of this.
#define EVENT_MAX_VALUES (2 * (size_t)LIMIT_EVENT_FIELDS)

// What an event means to the engine.
enum event_role {
    ROLE_NONE,
    ROLE_LOSS, // not the kernel's: it stands where events are missing
    ROLE_MARKER,
    ROLE_RSS_STAT,
    ROLE_NEW_TASK,
    ROLE_RENAME,
    ROLE_EXIT,
    ROLE_FREE,
    ROLE_OOM_SCORE_ADJ,
    ROLE_OOM_KILL,
    ROLE_LOW_MEMORY_KILL,
    ROLE_ION_GROW,
    ROLE_ION_SHRINK,
    ROLE_MM_EVENT,
    ROLE_SYSCALL_EXIT,
    ROLE_WAKEUP,
    ROLE_SIGNAL_SENT,
    ROLE_SIGNAL_TAKEN,
    ROLE_GPU_TOTAL,
    ROLE_DMABUF_RSS,
    ROLE_DMA_HEAP_TOTAL,
    ROLE_ION_TOTAL,
};

enum value_kind {
    VALUE_UNSIGNED,
    VALUE_SIGNED,
    VALUE_TEXT,
    VALUE_ADDRESS,    // of a string in the kernel, which printk_formats may list
    VALUE_TASK_STATE, // parsers/ftrace/task_state.h
};

struct event_field {
    struct slice name;
    struct slice alias;   // what some kernels call it
    enum value_kind kind; // VALUE_UNSIGNED stands for any number
    bool optional;
    const char *const *symbols; // the words that text has for 0, 1 and so on, then NULL
};

struct event_type {   // NOLINT(*.Padding): in the order in which its table reads best
    const char *name; // Perfetto's
    enum event_role role;
    const char *pattern; // of its text: see parsers/ftrace/text_body.h
    struct event_field fields[EVENT_TYPE_MAX_FIELDS];
    struct slice kernel_names[EVENT_TYPE_MAX_NAMES];
    unsigned level; // below this trace level, its records are generic events
};

extern const struct event_type event_types[];
extern const size_t event_type_count;

// The next type after `previous`, or the first if that is NULL, that the kernel may call `name`.
const struct event_type *event_type_named(struct slice name, const struct event_type *previous);

// The type that Perfetto calls GROUP_NAME, as it does vendors' markers; NULL if there is none.
const struct event_type *event_type_of_vendor(struct slice group_and_name);

#define MM_EVENT_KINDS 7
extern const char *const mm_event_kinds[MM_EVENT_KINDS + 1];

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

/*@ predicate searchable(struct event e) =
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
