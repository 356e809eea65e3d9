// Puts a moment in the place of /proc. Nothing is written but to memory, which goes with the mount
// namespace.
#pragma once

#include "moment/moment.h"

#include <dirent.h>

// Starts zeroed. What it holds is needed until the process ends.
struct proc_mount {
    struct idmap taken_pids; // those that the moment has
    bool lacks_owners;       // a task's folder could not be given to its user
    DIR *listing;            // NULL if there is no overlay
};

// For the init of a new PID namespace, whose mounts are private. Its next child is COMMAND.
MUST_CHECK int proc_mount_make(struct proc_mount *proc, const struct moment *moment);
