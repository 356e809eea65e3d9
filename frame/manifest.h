// What holds for a whole recording: the machine, and every option that shapes the trace.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SNAPSHOT_FORMAT 1
#define TRACE_LEVEL_NEWEST 1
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
    bool io;
    bool redact;
    char selection[MANIFEST_LIST_SIZE]; // in words; empty when every process is recorded
    char pss[MANIFEST_LIST_SIZE];
    char maps[MANIFEST_LIST_SIZE];
    char ftrace[MANIFEST_LIST_SIZE];

    bool foreign; // not one of our recordings: all that it holds is reported

    // Like `writer` and `host`, these may differ between segments that are joined.
    uint64_t trace_level;      // what a later level added to the trace is left out of it
    bool cgroups;              // their files were looked for
    bool kernel_log;           // it could be opened, so a kill that it names is in the recording
    uint64_t kernel_log_error; // otherwise Linux's errno; 0 if it was not asked for
    uint64_t recorder_pid;     // as the recorded /proc numbers it
    bool inner_pid_namespace;  // the pids of the kernel's log and of ftrace are not those of /proc
    bool inner_cgroup_namespace; // nor are the log's cgroup paths, and upper cgroups are hidden
    int64_t boottime_offset_ns;  // how far a time namespace puts the frames' clock ahead
    bool page_bytes_guessed;     // foreign input that does not tell
};
