#pragma once

#include "parsers/stat.h"

// Changes when a process execs, even into a program of the same name: the kernel then lays out its
// memory anew. 0 for a task without memory, and where the reader may not see the addresses.
/*@ assigns \nothing; */
static inline uint64_t stat_program_mark(const struct proc_stat *stat)
{
    if (stat->vsize_bytes == 0 || stat->start_stack == 0)
        return 0;
    const uint64_t parts[] = {stat->start_code, stat->end_code, stat->start_stack,
                              stat->arg_start,  stat->arg_end,  stat->flags & STAT_FLAG_FORKNOEXEC};
    uint64_t sum = 0;
    /*@ loop invariant 0 <= i;
        loop assigns i, sum;
        loop variant sizeof(parts) / sizeof(parts[0]) - i; */
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        sum = (sum ^ parts[i]) * 0x9e3779b97f4a7c15 + 1;
    return sum;
}
