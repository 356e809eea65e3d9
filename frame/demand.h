// What the last frame's ftrace events make worth reading from /proc at once.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum demand_kind {
    DEMAND_TASK,      // first seen since the last key frame, newly created, or renamed
    DEMAND_DESCRIPTOR // just opened by the task
};

struct demand {
    enum demand_kind kind;
    int32_t tid;
    int32_t fd;
};

struct demands {
    const struct demand *items;
    size_t count;
};
