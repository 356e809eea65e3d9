// What every part of one reading shares.
#pragma once

#include "archive/gather.h"
#include "frame/frame.h"

struct input_options {
    // For foreign input. 0 takes the value from the input, else 100, 4096 and 1 s.
    uint64_t ticks_per_s;
    uint64_t page_bytes;
    uint64_t interval_ns; // between samples that have no times
    bool snapshots_only;
    bool joins_unlike; // snapshots of several boots or options, and not only of one
    bool rereads;      // a pipe is first copied to a temporary file, so that it can be read again
    // Each may be NULL. `total_bytes` is 0 when it is unknown.
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);
    void *context;
    bool *lacks_end; // may be NULL; set if a snapshot or a segment lacks its end
};

struct read_context {
    const struct input_options *options;
    const struct frame_consumer *consumer;
    struct failure *failure;
    const struct gather_rules *rules;
};

PRINTF_LIKE(2, 3)
void read_context_warn(const struct read_context *reading, const char *format, ...);

// Whether reading ended because of what the input holds, or because a consumer had enough. Such an
// end comes again at the same place, so a look ahead can leave it to the reading proper.
bool read_error_repeats(int error);

// For ERROR_CUT where it is a failure. Returns -EBADMSG.
int read_context_cut_short(const struct read_context *reading, const char *name);

struct gathering read_context_gathering(const struct read_context *reading, struct spool *spool,
                                        const char *name);
