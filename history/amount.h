// Arithmetic on figures from input, which may be anything.
#pragma once

#include "base/macros.h"

#include <stdint.h>

// Far above any real size, count or CPU time, and low enough that 16 of them can be added.
#define AMOUNT_MAX (INT64_MAX / 16)

static inline int64_t amount_of(int64_t value)
{
    return MAX(0, MIN(value, AMOUNT_MAX));
}

// For sums of any length.
static inline void amount_add(int64_t *sum, int64_t value)
{
    *sum = amount_of(*sum + amount_of(value));
}

static inline int64_t amount_round(double value)
{
    double most = (double)AMOUNT_MAX;
    return (int64_t)MAX(-most, MIN(value + (value < 0 ? -0.5 : 0.5), most));
}

static inline uint64_t time_since(uint64_t earlier_ns, uint64_t ns)
{
    return ns > earlier_ns ? ns - earlier_ns : 0;
}

static inline uint64_t time_between(uint64_t a_ns, uint64_t b_ns)
{
    return time_since(a_ns, b_ns) + time_since(b_ns, a_ns);
}

static inline double seconds_of(uint64_t ns)
{
    return (double)ns / NS_PER_S;
}

// For qsort: larger first.
#define ORDER_DESCENDING(a, b) ORDER_OF(b, a)
