// per_cpu/cpuN/stats
#pragma once

#include "parsers/cursor.h"

enum cpu_stat {
    CPU_STAT_ENTRIES,
    CPU_STAT_OVERRUN,
    CPU_STAT_COMMIT_OVERRUN,
    CPU_STAT_BYTES,
    CPU_STAT_OLDEST_EVENT_NS,
    CPU_STAT_NOW_NS,
    CPU_STAT_DROPPED_EVENTS,
    CPU_STAT_READ_EVENTS,
    CPU_STAT_COUNT
};

struct cpu_stat_info {
    char key[32]; // in the file
    const char *name;
    bool is_time;
};

extern const struct cpu_stat_info cpu_stat_table[CPU_STAT_COUNT];

struct cpu_stats {
    uint32_t present; // a bit for each
    uint64_t values[CPU_STAT_COUNT];
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int cpu_stats_parse(struct slice input, struct cpu_stats *out,
                               struct parse_error *error);
