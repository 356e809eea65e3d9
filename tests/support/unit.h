// What every cmocka test needs.
#pragma once

#include "base/macros.h"
#include "base/slice.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

// PROCTAPE_TEST_CASE, a name or a pattern, picks the cases that a program runs.
__attribute__((constructor)) static void pick_cases(void)
{
    cmocka_set_test_filter(getenv("PROCTAPE_TEST_CASE"));
}

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) assert_int_equal((call), 0)

static inline void assert_slice_equal(struct slice actual, struct slice expected)
{
    if (!slice_equals(actual, expected))
        fail_msg("\"%.*s\" is not \"%.*s\"", (int)actual.size, actual.size ? actual.data : "",
                 (int)expected.size, expected.size ? expected.data : "");
}

// A seeded generator (splitmix64), the same on every machine.
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return (mixed ^ (mixed >> 31)) % bound;
}
