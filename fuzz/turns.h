// Under a fuzzer, a harness's costly checks take turns, by the input's hash. Each input gets them
// all in any other build, or with FUZZ_EVERY_CHECK in the environment.
#pragma once

#include "base/macros.h"
#include "base/slice.h"

#include <stdlib.h>
#include <xxhash.h>

static inline bool checks_take_turns(void)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return !getenv("FUZZ_EVERY_CHECK");
#else
    return false;
#endif
}

// A bit for each of `count` checks that is due. Each is due for one input in `turns`.
static inline uint64_t checks_due(struct slice input, unsigned count, unsigned turns)
{
    if (!checks_take_turns())
        return BIT(count) - 1;
    uint64_t turn = XXH3_64bits(input.data, input.size) % turns;
    return turn < count ? BIT(turn) : 0;
}
