// Where a TIME lies in a recording.
#pragma once

#include "moment/extent.h"
#include "moment/landmarks.h"
#include "moment/time_spec.h"

// A TIME matches nothing, or more than one moment. The failure says what was recorded.
#define ERROR_NO_SUCH_TIME (-EDOM)

// The result may lie outside the extent, except that a time of day must lie within it unless
// `takes_nearest`. The wall clock is in the process's time zone.
MUST_CHECK int time_spec_place(const struct time_spec *spec, const struct extent *extent,
                               const struct landmarks *landmarks, bool takes_nearest,
                               int64_t *ts_ns, struct failure *failure);

// For --at: a time at which some sample is the latest.
MUST_CHECK int time_spec_resolve(const struct time_spec *spec, const struct extent *extent,
                                 const struct landmarks *landmarks, int64_t *ts_ns,
                                 struct failure *failure);

// Adds the span that was recorded to `what`. Returns ERROR_NO_SUCH_TIME.
int time_refuse(const struct extent *extent, const char *what, struct failure *failure);
