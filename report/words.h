// Figures, times and names as people read them.
#pragma once

#include "base/input_limits.h"
#include "base/quantity.h"
#include "history/history.h"

struct words {
    char text[48];
};

#define SIZE_TEXT(bytes) (quantity_format_size(bytes).text)
#define DURATION_TEXT(ns) (quantity_format_duration((uint64_t)(ns)).text)

struct words words_for_size_change(int64_t bytes); // +1.5 MiB

// In the metric's unit: +1.5 MiB or +12.
struct words words_for_change(enum metric metric, int64_t value);

// By the second, minute or hour, whichever gives a figure of some size: 12 KiB/min, 3.0/s.
struct words words_for_rate(double per_s, bool is_bytes);

struct words words_for_moment(const struct history *history, uint64_t ts_ns); // from the start
struct words words_for_date(uint64_t realtime_ns);                            // RFC 3339
struct words words_for_clock(uint64_t realtime_ns); // local: 2026-12-26 03:12:40 CET
struct words words_for_signal(int32_t signal);      // SIGKILL, or signal 34

// Text that holds a stranger's, and has yet to be made printable.
struct shown {
    char text[640];
};

struct shown shown_text(struct slice bytes); // its middle is left out if it is very long
#define SHOWN(bytes) (shown_text(bytes).text)

struct shown shown_process(const struct process_label *process); // api (pid 412)
struct shown shown_subject(const struct subject *subject);       // the same, or cgroup /app, ...
struct shown shown_cgroup(struct slice path); // cgroup /app; nginx.service (cgroup /...)

// " at 2026-12-26 03:12:40 CET (45 s in)", with what is known of it. Empty if nothing is.
struct shown shown_time(const struct history *history, const char *preposition, uint64_t ts_ns);

// A lone file that does not tell its pid is given one above all that Linux gives.
static inline bool pid_is_real(int32_t pid)
{
    return pid > 0 && pid < LIMIT_THREADS;
}

static inline const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}
