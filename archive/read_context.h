// What every part of one input_read shares.
#pragma once

#include "import/input.h"

struct read_context {
    const struct input_options *options;
    const struct frame_consumer *consumer;
    struct failure *failure;
};

PRINTF_LIKE(2, 3)
void read_context_warn(const struct read_context *reading, const char *format, ...);

// For ERROR_CUT where it is a failure. Returns -EBADMSG.
int read_context_cut_short(const struct read_context *reading, const char *name);

// For qsort, between two numbers.
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
