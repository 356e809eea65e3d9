// What extract and exec start with.
#pragma once

#include "cli/arguments.h"
#include "moment/moment.h"

// Reads the sample that --at names, from the first `count` operands. Returns an exit status, having
// said what is wrong.
MUST_CHECK int read_moment(const struct arguments *arguments, size_t count, struct moment *moment);

struct moment_text {
    char text[192];
};

// frame 42 (2026-12-26 03:12:40 +01:00)
struct moment_text moment_text_of(const struct moment *moment);
