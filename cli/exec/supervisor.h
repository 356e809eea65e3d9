// Runs COMMAND below an init of its own, which takes whatever COMMAND leaves running with it.
#pragma once

#include "base/macros.h"

// The next child must begin a PID namespace. It calls `prepare`, and starts COMMAND if that gives
// EXIT_DONE. Returns an exit status as a shell would, having said what is wrong.
MUST_CHECK int supervisor_run(const char *const *command, int (*prepare)(void *context),
                              void *context);
