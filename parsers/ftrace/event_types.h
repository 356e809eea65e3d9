// The event table. A row holds no pointers, so no content of the table can make reading it unsafe.
#pragma once

#include "base/macros.h"
#include "base/slice.h"

#define EVENT_TYPE_MAX_NAMES 3
#define EVENT_TYPE_MAX_FIELDS 10
#define EVENT_TYPE_MAX_SYMBOLS 7
#define EVENT_NAME_BYTES 31
#define EVENT_PATTERN_BYTES 128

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

// Which words text has for the numbers 0, 1 and so on.
enum symbol_list {
    SYMBOLS_NONE,
    SYMBOLS_BOOLEAN,
    SYMBOLS_ZERO_FLAG,
    SYMBOLS_MM_EVENT,
};

struct event_name {
    char data[EVENT_NAME_BYTES]; // ends in a NUL
    uint8_t size;
};

struct event_field {
    struct event_name name;
    struct event_name alias; // what some kernels call it
    enum value_kind kind;    // VALUE_UNSIGNED stands for any number
    bool optional;
    enum symbol_list symbols;
};

struct event_type {
    char name[EVENT_NAME_BYTES]; // Perfetto's
    enum event_role role;
    char pattern[EVENT_PATTERN_BYTES]; // of its text: see parsers/ftrace/text_body.h
    struct event_field fields[EVENT_TYPE_MAX_FIELDS];
    struct event_name kernel_names[EVENT_TYPE_MAX_NAMES];
    unsigned level; // below this trace level, its records are generic events
};

extern const struct event_type event_types[];
extern const size_t event_type_count;

#define MM_EVENT_KINDS 7
extern const char mm_event_kinds[MM_EVENT_KINDS][EVENT_NAME_BYTES];

// Behind a predicate, so that WP does not take these for pointers to something writable.
/*@ predicate readable_type(struct event_type *type) = \valid_read(type);
    predicate readable_field(struct event_field *field) = \valid_read(field);
    predicate readable_name(struct event_name *name) = \valid_read(name); */

/*@ requires readable_name(name);
    assigns \nothing;
    ensures readable(\result); */
static inline struct slice event_name_text(const struct event_name *name)
{
    return (struct slice){name->data, MIN(name->size, sizeof name->data)};
}

// The first type from `*row` on that the kernel may call `name`, or NULL. Moves `*row` past it.
/*@ requires readable(name);
    assigns *row;
    ensures \result != \null ==> readable_type(\result) && \old(*row) < *row; */
const struct event_type *event_type_next(struct slice name, size_t *row);

// The type that Perfetto calls GROUP_NAME, as it does vendors' markers; NULL if there is none.
/*@ requires readable(group_and_name);
    assigns \nothing;
    ensures \result != \null ==> readable_type(\result); */
const struct event_type *event_type_of_vendor(struct slice group_and_name);

// Empty if the list has no word for the number.
/*@ assigns \nothing;
    ensures readable(\result); */
struct slice event_symbol(enum symbol_list list, size_t number);
