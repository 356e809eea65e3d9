// What a recording could not see, in sentences of our own that hold no stranger's text.
#pragma once

#include "history/history.h"

struct sentence {
    char text[128];
};

struct blind_spots {
    struct sentence list[16]; // the gravest first
    size_t count;
};

void blind_spots_find(const struct history *history, bool is_log, struct blind_spots *spots);
