// /proc roots as successive samples.
#pragma once

#include "import/import_stream.h"

struct root {
    const struct tree *tree;
    uint64_t time_ns;
    uint64_t date_ns; // of its newest file
    bool has_uptime;
    bool complete;
};

struct roots {
    LIST(struct root) list; // in order of time
};

// Also fills in what they say of the machine in the import and its manifest.
MUST_CHECK int root_stream_open(struct import *import, struct import_stream **out);
