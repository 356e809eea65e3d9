// /proc roots as successive samples.
#pragma once

#include "import/import.h"

struct root {
    const struct tree *tree;
    uint64_t time_ns;
    uint64_t date_ns; // of its newest file
    bool has_uptime;
    bool complete;
};

// Starts zeroed; free(roots.list.items) ends it.
struct roots {
    LIST(struct root) list; // in order of time
};

// Also fills in what they say of the machine in the player's manifest.
MUST_CHECK int roots_collect(struct import *import, struct roots *roots);

MUST_CHECK int root_play(struct import *import, const struct root *root, uint64_t watermark_ns);
