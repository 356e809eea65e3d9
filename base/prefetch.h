#pragma once

#include <stddef.h>

#define CACHE_LINE_BYTES 64

// Asks for all of it at once, where reading it piece by piece would wait for each line in turn.
static inline void prefetch(const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)data + at);
}
