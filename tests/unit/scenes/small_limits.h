// The limits of the scenes: those of the program's test variant, and one more.
#pragma once

#include "tests/unit/faults/small_limits.h"

#undef LIMIT_TRACKED_TASKS
#define LIMIT_TRACKED_TASKS 16
