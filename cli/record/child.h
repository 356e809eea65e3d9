// The COMMAND of `record -- COMMAND`.
#pragma once

#include "cli/record/waiter.h"
#include "parsers/measured.h"

#include <sys/types.h>

struct child {
    pid_t pid; // 0 without a COMMAND
    bool has_ended;
    uint64_t stopped_ns;         // when the recording was over; 0 until then
    bool outlived_us;            // it still ran then
    struct wait_outcome outcome; // its usage counts the orphans that we reaped
};

// With `divert_output`, its standard output is our standard error. Returns an exit status, having
// said what is wrong: 127 if there is no such program, 126 if it cannot be run.
MUST_CHECK int child_start(const char *const *command, bool divert_output,
                           const struct waiter *waiter, struct child *child);

// Reaps the orphans that we adopted. The child itself is left a zombie, for one last sample.
bool child_has_ended(struct child *child);

// Ends the child if the recording stopped first, and waits a moment. True if it has an outcome.
bool child_stop(struct child *child, struct waiter *waiter, struct wakening cause);

// The same, but waits for as long as it takes, and returns the status to exit with.
int child_finish(struct child *child, struct waiter *waiter, struct wakening cause);
