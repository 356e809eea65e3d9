// The part of a recording that was asked for.
#pragma once

#include "import/input.h"
#include "moment/filter.h"
#include "moment/time_resolve.h"

struct given_time {
    const char *text; // NULL if it was not given
    struct time_spec spec;
};

struct window_request {
    struct given_time from;
    struct given_time to;
    struct given_time at;        // not together with the others
    const struct filter *filter; // `kill` is the first among what it lets through
};

// Starts zeroed but for `request`. Times are on the extent's line, and both ends belong to it.
struct window {
    const struct window_request *request;
    struct extent extent;
    bool is_placed; // otherwise the input is a pipe, and that waits for its first frame
    int64_t from_ns;
    int64_t to_ns;
    uint64_t early_ns; // by which the sample of `at` precedes that time
};

void window_done(struct window *window);

static inline bool window_request_has_times(const struct window_request *request)
{
    return request->from.text || request->to.text || request->at.text;
}

// Whether the input must be read, or at least skimmed, before the window can be placed.
bool window_request_rereads(const struct window_request *request);

// Places the window if the inputs can be read again, and seeks to it. May give ERROR_NO_SUCH_TIME.
MUST_CHECK int window_find(struct window *window, struct inputs *inputs, struct failure *failure);

// For a pipe: takes each frame, and places the window at the first.
MUST_CHECK int window_follow(struct window *window, const struct manifest *manifest,
                             const struct frame *frame, struct failure *failure);

// Says that it holds no sample. Returns ERROR_NO_SUCH_TIME.
int window_refuse_empty(const struct window *window, struct failure *failure);
