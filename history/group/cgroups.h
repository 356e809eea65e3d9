// What cgroups' own files say, into their groups.
#pragma once

#include "engine/subjects.h"

struct history;

MUST_CHECK int cgroup_groups_take(struct history *history, const struct cgroup_changes *changes,
                                  uint64_t ts_ns);

// At a reboot.
MUST_CHECK int cgroup_groups_end_all(struct history *history);
