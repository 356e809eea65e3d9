// A stretch of a recording that has no samples.
#pragma once

#include "frame/frame.h"

struct gap {
    uint64_t from_ns; // the last sample before it
    uint64_t to_ns;   // the first after it
    enum gap_cause cause;
};
