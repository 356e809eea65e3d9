// The times that loggers put before a line, and that `date` prints, in any of their usual forms.
#pragma once

#include "parsers/cursor.h"

#define SECONDS_PER_DAY 86400

// As much as the text said. Numbers of the date are 0 where it did not.
struct log_time {
    bool has_uptime;
    bool has_epoch;
    bool has_clock;
    bool has_zone;
    uint64_t uptime_ns; // below 2^62, as is epoch_ns
    uint64_t epoch_ns;
    uint64_t clock_ns; // since midnight
    int32_t zone_s;    // east of UTC
    unsigned year;
    unsigned month; // from 1; known if and only if the day is
    unsigned day;
    bool may_swap; // 01/02/2025: the month may as well be the day
};

// Finds the times in `text`, and passes over whatever else it holds.
/*@ requires sound(text);
    assigns \nothing; */
struct log_time log_time_find(struct cursor text);

// A line that is a date or a time, with at most a few words or a rule around it.
/*@ requires sound(line);
    assigns *out; */
bool log_time_parse_line(struct cursor line, struct log_time *out);

// HH:MM or HH:MM:SS, with any fraction and AM or PM.
/*@ requires sound(*c);
    assigns c->at, *clock_ns;
    ensures stepped(\old(*c), *c, \result); */
bool log_clock_scan(struct cursor *c, uint64_t *clock_ns);

// Whether `later` is known to be more than `limit_s` from `earlier`, either way.
/*@ assigns \nothing; */
bool log_times_are_apart(const struct log_time *earlier, const struct log_time *later,
                         uint64_t limit_s);
