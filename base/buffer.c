#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_PRINT_BYTES 64 // so that a short text is formatted once

int list_reserve(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return 0;
    size_t most = BUFFER_MAX_BYTES / item_size;
    if (needed > most)
        return -E2BIG;
    size_t doubled = MIN(*capacity * 2, most);
    size_t grown = MAX(needed, doubled);

    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return -ENOMEM;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return 0;
}

void buffer_done(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

int buffer_reserve(struct buffer *buffer, size_t extra)
{
    size_t needed;
    if (__builtin_add_overflow(buffer->size, extra, &needed))
        return -E2BIG;
    return list_reserve(&buffer->data, &buffer->capacity, needed, 1);
}

int buffer_append(struct buffer *buffer, struct slice bytes)
{
    if (bytes.size == 0)
        return 0;
    int result = buffer_reserve(buffer, bytes.size);
    if (result < 0)
        return result;
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
    return 0;
}

int buffer_assign(struct buffer *buffer, struct slice bytes)
{
    buffer->size = 0;
    return buffer_append(buffer, bytes);
}

int buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t room = buffer->capacity > 0 ? 1 : FIRST_PRINT_BYTES;;) {
        int result = buffer_reserve(buffer, room);
        if (result < 0)
            return result;
        room = buffer->capacity - buffer->size;

        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->data + buffer->size, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            return -EINVAL;
        if ((size_t)length < room) {
            buffer->size += (size_t)length;
            return 0;
        }
        room = (size_t)length + 1;
    }
}
