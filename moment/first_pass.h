// Learns what a TIME may refer to, reading no more of the input than that takes.
#pragma once

#include "import/input.h"
#include "moment/filter.h"
#include "moment/time_resolve.h"

struct first_pass {
    bool wants_kill;
    bool wants_peak;
    bool wants_wall_clock;
    const struct filter *filter;

    struct landmarks landmarks; // filled in, as far as they are wanted
};

// The inputs must allow a second reading. Damage only ends the extent early.
MUST_CHECK int first_pass_run(struct first_pass *pass, struct inputs *inputs,
                              struct extent *extent);
