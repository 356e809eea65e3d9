#pragma once

#include "base/failure.h"

#include <stdint.h>

// A top's `resolve_time`: where a TIME lies in a history, which is the context.
int top_resolve_time(void *context, const char *text, uint64_t *ts_ns, struct failure *failure);
