#pragma once

#include "base/slice.h"

// Whether text written to trace_marker is in Android's atrace form, such as "B|12|name" or
// "C|12|name|5". Perfetto counts any other text as an error.
/*@ requires readable(text);
    assigns \nothing; */
bool marker_is_atrace(struct slice text);

// Whether it is one of the markers with which Android's lmkd names a victim. `reason` is lmkd's
// number for it, or -1.
/*@ requires readable(text);
    assigns *pid, *reason; */
bool marker_is_lmkd_kill(struct slice text, int32_t *pid, int64_t *reason);
