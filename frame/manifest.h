// What holds for a whole recording: the machine, and every option that shapes the trace.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SNAPSHOT_FORMAT 1
#define MANIFEST_WORD_SIZE 256
#define MANIFEST_LIST_SIZE 4096
#define DEFAULT_TIME_IN_STATE_CACHE 16384

// Text that is unknown is empty, and so are numbers 0, except the first two: those never are.
struct manifest {
    uint64_t ticks_per_s; // at most NS_PER_S
    uint64_t page_bytes;
    uint64_t word_bytes;
    uint64_t cpus; // at most LIMIT_CPUS
    bool big_endian;
    char writer[MANIFEST_WORD_SIZE];
    char kernel_name[MANIFEST_WORD_SIZE];
    char kernel_release[MANIFEST_WORD_SIZE];
    char kernel_version[MANIFEST_WORD_SIZE];
    char architecture[MANIFEST_WORD_SIZE];
    char host[MANIFEST_WORD_SIZE];
    char boot_id[MANIFEST_WORD_SIZE];

    uint64_t interval_ns;
    uint64_t keyframe_every;
    uint64_t time_in_state_cache; // entries, at most LIMIT_TIME_IN_STATE_CACHE
    bool machine;
    bool threads;
    bool fds;
    bool time_in_state;
    bool gpu;
    bool redact;
    char selection[MANIFEST_LIST_SIZE]; // in words; empty when every process is recorded
    char pss[MANIFEST_LIST_SIZE];
    char maps[MANIFEST_LIST_SIZE];
    char ftrace[MANIFEST_LIST_SIZE];

    bool foreign; // not one of our recordings: all that it holds is reported
};
