// --from, --to, --at, --pid, --name and --cgroup.
#pragma once

#include "cli/arguments.h"
#include "moment/window.h"

// Starts zeroed, and must not move.
struct window_options {
    struct window_request request;
    struct filter filter;
};

void window_options_done(struct window_options *options);

// Returns an exit status, having said what is wrong.
MUST_CHECK int window_options_read(const struct arguments *arguments,
                                   struct window_options *options);

// The name of one that was given, or NULL.
const char *window_options_given(const struct arguments *arguments);
const char *window_options_filter_given(const struct arguments *arguments);
