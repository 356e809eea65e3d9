// The counters of a process, in Perfetto's names and units.
#pragma once

#include <stdint.h>

enum metric {
    METRIC_VIRT,
    METRIC_RSS,
    METRIC_RSS_ANON,
    METRIC_RSS_FILE,
    METRIC_RSS_SHMEM,
    METRIC_SWAP,
    METRIC_LOCKED,
    METRIC_RSS_WATERMARK,
    METRIC_OOM_SCORE_ADJ,
    METRIC_USER_NS,
    METRIC_KERNEL_NS,
    METRIC_MINOR_FAULTS,
    METRIC_MAJOR_FAULTS,
    METRIC_THREADS,
    METRIC_FDS,
    METRIC_OOM_SCORE,
    METRIC_SMAPS_RSS,
    METRIC_PSS,
    METRIC_PSS_ANON,
    METRIC_PSS_FILE,
    METRIC_PSS_SHMEM,
    METRIC_SWAP_PSS,
    METRIC_SMAPS_SWAP,
    METRIC_PRIVATE_CLEAN,
    METRIC_PRIVATE_DIRTY,
    METRIC_SHARED_CLEAN,
    METRIC_SHARED_DIRTY,
    METRIC_DRM_TOTAL,
    METRIC_DRM_RESIDENT,
    METRIC_DMABUF,
    METRIC_COUNT
};

// The numbers are those of Perfetto's CounterDescriptor.
enum metric_unit {
    UNIT_NONE,
    UNIT_NS,
    UNIT_COUNT,
    UNIT_BYTES
};

struct metric_info {
    const char *name;
    enum metric_unit unit;
    uint32_t stats_field; // in Perfetto's ProcessStats.Process; 0 if it needs a track of its own
};

extern const struct metric_info metric_table[METRIC_COUNT];

// The masks have a bit for each counter.
struct metric_values {
    uint64_t present;
    uint64_t changed; // in this frame; on a key frame, all that are present
    uint64_t first;   // those of `changed` that were absent before, or at the last key frame
    int64_t values[METRIC_COUNT];
};

struct counter_name {
    char text[48];
};

// A thread's time at one frequency, in ns: time_in_state.cpu4.1200000
struct counter_name frequency_counter_name(uint32_t policy, uint32_t khz);
