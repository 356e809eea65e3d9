// Sleeps until a time, a signal or a descriptor. A signal is only noted when it comes, and acted on
// here, between frames.
#pragma once

#include "base/macros.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define WAITER_SIGNALS 5

struct waiter {
    int timer_fd;
    sigset_t signals;
    sigset_t original_mask;
    struct sigaction original_actions[WAITER_SIGNALS];
};

#define WAITER_INIT ((struct waiter){.timer_fd = -1})

struct wakening {
    int stop_signal;    // SIGINT, SIGTERM or SIGHUP; else 0
    bool from_terminal; // so that our whole process group got it
    bool child_changed;
    bool was_continued; // after being stopped
    bool ftrace_is_readable;
    bool sources_are_readable;
};

// From here on, a stop signal ends the program if waiter_stopped does not follow within seconds:
// an output that nobody reads would otherwise block it for ever.
MUST_CHECK int waiter_init(struct waiter *waiter);
void waiter_set_child(pid_t pid); // it then gets that signal first
void waiter_stopped(void);
void waiter_done(struct waiter *waiter);

// For a forked child: puts the signals back as we found them.
void waiter_restore_signals(const struct waiter *waiter);

// `until_ns` is CLOCK_BOOTTIME, or 0 for no limit. A descriptor may be -1.
MUST_CHECK int waiter_wait(struct waiter *waiter, uint64_t until_ns, int ftrace_fd, int sources_fd,
                           struct wakening *out);
