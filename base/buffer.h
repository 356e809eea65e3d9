// Growable memory. Growth fails with -ENOMEM, or with -E2BIG past the cap.
#pragma once

#include "base/macros.h"
#include "base/slice.h"

#include <errno.h>

#define BUFFER_MAX_BYTES (2 * GIB - 1)

// Starts zeroed.
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_done(struct buffer *buffer);

// Makes room for `extra` bytes after the present ones.
MUST_CHECK int buffer_reserve(struct buffer *buffer, size_t extra);
MUST_CHECK int buffer_append(struct buffer *buffer, struct slice bytes);
MUST_CHECK int buffer_assign(struct buffer *buffer, struct slice bytes);

// Leaves a NUL after the text, outside `size`.
MUST_CHECK PRINTF_LIKE(2, 3) int buffer_printf(struct buffer *buffer, const char *format, ...);

static inline struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){buffer->data, buffer->size};
}

// A typed list. Starts zeroed; free(list.items) ends it.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define LIST_RESERVE(list, needed)                                                                 \
    list_reserve(&(list)->items, &(list)->capacity, (needed), sizeof(__typeof__(*(list)->items)))

// Gives 0, or a negative errno with the list unchanged.
#define LIST_PUSH(list, ...)                                                                       \
    __extension__({                                                                                \
        int push_result = LIST_RESERVE(list, (list)->count + 1);                                   \
        if (push_result == 0)                                                                      \
            (list)->items[(list)->count++] = (__VA_ARGS__);                                        \
        push_result;                                                                               \
    })

MUST_CHECK int list_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);
