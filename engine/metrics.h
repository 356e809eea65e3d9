// The counters of a process, in Perfetto's names and units.
#pragma once

#include <stdint.h>

enum counter {
    COUNTER_VIRT,
    COUNTER_RSS,
    COUNTER_RSS_ANON,
    COUNTER_RSS_FILE,
    COUNTER_RSS_SHMEM,
    COUNTER_SWAP,
    COUNTER_LOCKED,
    COUNTER_RSS_WATERMARK,
    COUNTER_OOM_SCORE_ADJ,
    COUNTER_USER_NS,
    COUNTER_KERNEL_NS,
    COUNTER_MINOR_FAULTS,
    COUNTER_MAJOR_FAULTS,
    COUNTER_THREADS,
    COUNTER_FDS,
    COUNTER_OOM_SCORE,
    COUNTER_SMAPS_RSS,
    COUNTER_PSS,
    COUNTER_PSS_ANON,
    COUNTER_PSS_FILE,
    COUNTER_PSS_SHMEM,
    COUNTER_SWAP_PSS,
    COUNTER_SMAPS_SWAP,
    COUNTER_PRIVATE_CLEAN,
    COUNTER_PRIVATE_DIRTY,
    COUNTER_SHARED_CLEAN,
    COUNTER_SHARED_DIRTY,
    COUNTER_DRM_TOTAL,
    COUNTER_DRM_RESIDENT,
    COUNTER_DMABUF,
    COUNTER_COUNT
};

// The numbers are those of Perfetto's CounterDescriptor.
enum counter_unit {
    UNIT_NONE,
    UNIT_NS,
    UNIT_COUNT,
    UNIT_BYTES
};

struct counter_info {
    const char *name;
    enum counter_unit unit;
    uint32_t stats_field; // in Perfetto's ProcessStats.Process; 0 if it needs a track of its own
};

extern const struct counter_info counter_table[COUNTER_COUNT];

// The masks have a bit for each counter.
struct counters {
    uint64_t present;
    uint64_t changed; // in this frame; on a key frame, all that are present
    uint64_t first;   // those of `changed` that were absent before, or at the last key frame
    int64_t values[COUNTER_COUNT];
};

struct counter_name {
    char text[48];
};

// A thread's time at one frequency, in ns: time_in_state.cpu4.1200000
struct counter_name frequency_counter_name(uint32_t policy, uint32_t khz);
