// A TIME, as a user writes it: 90s, -10m, 03:12, 2026-12-26 03:12, RFC 3339, kill-5m or peak.
#pragma once

#include "base/failure.h"

#include <stdbool.h>
#include <stdint.h>

enum time_kind {
    TIME_AFTER_START,
    TIME_BEFORE_END,
    TIME_OF_DAY,
    TIME_DATE,
    TIME_KILL,
    TIME_PEAK,
};

struct time_spec {
    enum time_kind kind;
    int64_t offset_ns; // from what the kind names; for the wall clock, from the second

    int year; // these three only of a TIME_DATE
    int month;
    int day;
    int hour;
    int minute;
    int second;
    bool has_seconds;
    bool has_zone;
    int zone_s; // east of UTC
};

// -EINVAL, and `failure` says what was expected.
MUST_CHECK int time_spec_parse(const char *text, struct time_spec *spec, struct failure *failure);
