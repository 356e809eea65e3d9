// The time that a recording covers, on one line: the first boot's clock, carried on through later
// boots by the wall clock.
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

struct extent_boot {
    uint64_t key;
    int64_t shift_ns; // from its own times to the line
    int64_t first_ns;
    int64_t last_ns;
};

// A part of one boot in which nobody set the wall clock.
struct clock_stretch {
    int64_t first_ns;
    int64_t last_ns;
    int64_t date_ns; // at first_ns
};

// Starts zeroed. It is empty while it has no boot.
struct extent {
    LIST(struct extent_boot) boots;
    LIST(struct clock_stretch) stretches;
    int64_t first_ns;
    int64_t last_ns;
    int64_t last_date_ns; // 0 if unknown
    int64_t interval_ns;
    bool clock_was_set;
    bool is_open; // more is to come
};

void extent_done(struct extent *extent);

// Frames come in order, but any may be left out or come again.
MUST_CHECK int extent_add(struct extent *extent, const struct manifest *manifest,
                          const struct frame *frame);

// 0 for a boot that it lacks.
int64_t extent_shift_ns(const struct extent *extent, const struct manifest *manifest);

// The last boot that begins at or before a time, else the first. It must not be empty.
const struct extent_boot *extent_boot_at(const struct extent *extent, int64_t ts_ns);

// 0 if unknown.
int64_t extent_date_ns(const struct extent *extent, int64_t ts_ns);

struct extent_text {
    char text[160];
};

// In the local zone: 2026-12-26 03:12:40 +01:00
struct extent_text extent_format_date(int64_t date_ns);

// A part of it, by its offsets and its dates: 0s to 3600s (DATE to DATE)
struct extent_text extent_format(const struct extent *extent, int64_t first_ns, int64_t last_ns);

// Times come from input and from users, so sums stop at the ends of the type.
static inline int64_t time_add(int64_t a_ns, int64_t b_ns)
{
    int64_t sum;
    if (__builtin_add_overflow(a_ns, b_ns, &sum) || sum == INT64_MIN)
        return b_ns > 0 ? INT64_MAX : -INT64_MAX;
    return sum;
}

static inline int64_t time_signed(uint64_t ns)
{
    return (int64_t)MIN(ns, INT64_MAX);
}
