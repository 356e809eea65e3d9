// The pids of COMMAND and its descendants, kept apart from the recorded ones.
#pragma once

#include "base/idmap.h"
#include "base/macros.h"

#include <sys/types.h>

// For the init of a new PID namespace: moves on to some pids in a row that are not `taken`, since
// pgrep leaves out the process that has its own. Gives the next child's, or a negative errno.
MUST_CHECK pid_t own_pids_skip_taken(const struct idmap *taken);
