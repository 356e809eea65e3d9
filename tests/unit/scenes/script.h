// Plays a file of tests/scenes/, whose README.md has the notation. Each scene is a cmocka test.
#pragma once

#include "base/buffer.h"
#include "tests/support/unit.h"

struct verb {
    const char *name;
    void (*play)(void);
};

struct player {
    void (*begin)(void); // before and after each column of each scene; either may be NULL
    void (*end)(void);
    const struct verb *const *verbs; // tables, each up to an empty row; up to NULL
};

// The program's one argument is the file.
int script_main(int argc, char **argv, const struct player *player);
