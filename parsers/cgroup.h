// /proc/PID/cgroup.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

// Gives the cgroup that accounts for the process's memory: that of the version 1 memory
// controller, else the unified one, else the first. Empty if the file is.
/*@ requires readable(input);
    assigns *path, *error;
    ensures \result == 0 ==> readable(*path); */
MUST_CHECK int cgroup_parse(struct slice input, struct slice *path, struct parse_error *error);

// Whether the process is at or below `path` in any hierarchy.
/*@ requires readable(input) && readable(path);
    assigns \nothing; */
bool cgroup_is_under(struct slice input, struct slice path);
