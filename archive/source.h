// Where a reader's bytes come from.
#pragma once

#include "base/slice.h"

#include <sys/types.h>

struct source {
    // Gives what is at hand, up to `size`; 0 at the end; or a negative errno.
    ssize_t (*read)(void *context, void *data, size_t size);
    void *context;
};

static inline ssize_t source_read_slice(void *context, void *data, size_t size)
{
    struct slice *rest = context;
    if (size > rest->size)
        size = rest->size;
    if (size > 0) {
        memcpy(data, rest->data, size);
        *rest = (struct slice){rest->data + size, rest->size - size};
    }
    return (ssize_t)size;
}

// Reading uses `rest` up.
static inline struct source source_from_slice(struct slice *rest)
{
    return (struct source){source_read_slice, rest};
}
