#pragma once

#include "history/amount.h"

#include <stdlib.h>

#define MEDIAN_SLOPE_VALUES 64 // at most

static inline int median_order(const void *a, const void *b)
{
    return ORDER_DESCENDING(*(const double *)b, *(const double *)a);
}

// Sorts the numbers. 0 if there are none.
static inline double median_of(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, median_order);
    return count ? (numbers[(count - 1) / 2] + numbers[count / 2]) / 2 : 0;
}

// The Theil-Sen slope from one value to the next.
static inline double median_slope(const double *values, size_t count)
{
    double slopes[MEDIAN_SLOPE_VALUES * MEDIAN_SLOPE_VALUES / 2];
    size_t pairs = 0;
    for (size_t from = 0; from < count; from++)
        for (size_t to = from + 1; to < count; to++)
            slopes[pairs++] = (values[to] - values[from]) / (double)(to - from);
    return median_of(slopes, pairs);
}
