// A log's times as dates. What a log leaves out comes from when its file was last changed, and from
// the user's time zone, so that a report shows the same time of day as the log.
#pragma once

#include "parsers/logs/log_time.h"

// Nanoseconds since 1970, or 0 if `time` has no date. Without a year it is the last such date up to
// `changed_s`, or up to today if that is 0.
uint64_t date_of(const struct log_time *time, int64_t changed_s);

// `seconds`, or the present if that is 0.
int64_t date_or_now_s(int64_t seconds);

// Gives `time` the local date of `seconds` since 1970, or today's if that is 0.
void date_set_day(struct log_time *time, int64_t seconds);
