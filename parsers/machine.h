// /proc/meminfo, vmstat, stat, loadavg and pressure. Each `*offset` starts at 0.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

struct keyed_value {
    struct slice key; // without meminfo's colon
    uint64_t value;   // as printed: meminfo's are kB
};

// A line of meminfo or vmstat.
/*@ requires readable(input);
    assigns *offset, *out, *error;
    ensures \result > 0 ==> \old(*offset) < *offset <= input.size && readable(out->key); */
MUST_CHECK int keyed_value_next(struct slice input, size_t *offset, struct keyed_value *out,
                                struct parse_error *error);

enum cpu_time {
    CPU_TIME_USER,
    CPU_TIME_NICE,
    CPU_TIME_SYSTEM,
    CPU_TIME_IDLE,
    CPU_TIME_IOWAIT,
    CPU_TIME_IRQ,
    CPU_TIME_SOFTIRQ,
    CPU_TIME_STEAL,
    CPU_TIME_COUNT
};

struct cpu_times {
    uint32_t cpu;     // below LIMIT_CPUS
    unsigned columns; // old kernels print fewer than CPU_TIME_COUNT
    uint64_t ticks[CPU_TIME_COUNT];
};

// The next cpuN line of /proc/stat.
/*@ requires readable(input);
    assigns *offset, *out, *error;
    ensures \result > 0 ==> \old(*offset) < *offset <= input.size; */
MUST_CHECK int cpu_times_next(struct slice input, size_t *offset, struct cpu_times *out,
                              struct parse_error *error);

// The `processes` line of /proc/stat: tasks created since boot.
/*@ requires readable(input);
    assigns *forks, *error; */
MUST_CHECK int fork_count_parse(struct slice input, uint64_t *forks, struct parse_error *error);

struct proc_loadavg {
    uint64_t tasks;   // that exist, on the whole machine
    int32_t last_pid; // handed out in the reader's PID namespace
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int loadavg_parse(struct slice input, struct proc_loadavg *out,
                             struct parse_error *error);

struct proc_pressure {
    bool has_some;
    bool has_full;
    uint64_t some_total_us;
    uint64_t full_total_us;
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int pressure_parse(struct slice input, struct proc_pressure *out,
                              struct parse_error *error);
