// Figures as people read them.
#pragma once

#include "base/quantity.h"
#include "history/history.h"

struct words {
    char text[48];
};

#define SIZE_TEXT(bytes) (quantity_format_size(bytes).text)
#define DURATION_TEXT(ns) (quantity_format_duration((uint64_t)(ns)).text)

struct words words_for_size_change(int64_t bytes); // +1.5 MiB

// By the second, minute or hour, whichever gives a figure of some size: 12 KiB/min, 3.0/s.
struct words words_for_rate(double per_s, bool is_bytes);

struct words words_for_moment(const struct history *history, uint64_t ts_ns); // from the start
struct words words_for_date(uint64_t realtime_ns);                            // RFC 3339

static inline const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}
