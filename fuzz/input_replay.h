// Inputs, through the input reader and the engine under a frame_watcher, to the trace.
#pragma once

#include "base/slice.h"

enum reach {
    REACH_ANY_INPUT,
    REACH_ARCHIVES, // that hold no log and no saved trace
};

struct replayed {
    struct slice piped; // read unless there are paths
    const char *const *paths;
    size_t path_count;
    enum reach reach;
};

// With `every_output`, which costs ten times as much, each output must have its syntax, and the
// trace must come the same alone and from short reads. Gives false if the input, once opened, is
// out of reach.
bool input_replay(const struct replayed *input, bool every_output);
