#pragma once

#include "history/history.h"

// Whether a cgroup's figures are of processes that a selection left out: it only lies around the
// chosen ones, was not asked for, and does not limit them.
bool group_is_of_bystanders(const struct history *history, const struct group *group);
