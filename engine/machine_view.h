// The machine's counters as sinks see them, in Perfetto's names and units.
#pragma once

#include "engine/metrics.h"
#include "parsers/machine.h"

struct machine_counter {
    enum metric metric;
    bool changed;
    bool first;    // absent before, or at a key frame
    bool is_quiet; // above the trace level
    int64_t value;
};

struct cpu_counters {
    uint32_t cpu;
    uint32_t changed; // a bit for each cpu_time
    unsigned columns;
    int64_t ns[CPU_TIME_COUNT];
};

extern const char *const cpu_time_names[CPU_TIME_COUNT];

// Every counter that is present, changed or not.
struct machine_view {
    const struct machine_counter *counters;
    size_t counter_count;
    const struct cpu_counters *cpus;
    size_t cpu_count;
};

struct cpu_frequencies {
    const uint32_t *khz;
    size_t count;
};

// A list for each CPU.
struct frequency_table_view {
    const struct cpu_frequencies *cpus;
    size_t cpu_count;
};
