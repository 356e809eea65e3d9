// What every part of one input_read shares.
#pragma once

#include "import/input.h"

struct reading {
    const struct input_options *options;
    const struct frame_consumer *consumer;
    struct failure *failure;
};

PRINTF_LIKE(2, 3) void reading_warn(const struct reading *reading, const char *format, ...);

// For ERROR_CUT where it is a failure. Returns -EBADMSG.
int reading_cut_short(const struct reading *reading, const char *name);

// For qsort, between two numbers.
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
