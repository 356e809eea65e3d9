// A scene names a metric by its id in engine/metrics.def, in lower case.
#pragma once

#include "engine/metrics.h"

const char *metric_key(enum metric metric);

// Without "cgroup_" or "machine_".
const char *metric_short_key(enum metric metric);

enum metric metric_with_key(struct slice key); // fails if there is none
