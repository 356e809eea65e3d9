// /proc/PID/stat and /proc/PID/task/TID/stat.
#pragma once

#include "parsers/cursor.h"

#define STAT_FLAG_KTHREAD 0x00200000 // PF_KTHREAD
#define STAT_FLAG_FORKNOEXEC 0x00000040

// Numbered as in proc(5).
enum stat_column {
    STAT_STATE = 3,
    STAT_PPID = 4,
    STAT_FLAGS = 9,
    STAT_MINFLT = 10,
    STAT_MAJFLT = 12,
    STAT_UTIME = 14,
    STAT_STIME = 15,
    STAT_NUM_THREADS = 20,
    STAT_STARTTIME = 22,
    STAT_VSIZE = 23,
    STAT_RSS = 24,
    STAT_STARTCODE = 26,
    STAT_ENDCODE = 27,
    STAT_STARTSTACK = 28,
    STAT_ARG_START = 48,
    STAT_ARG_END = 49,
    STAT_EXIT_CODE = 52,
};

struct proc_stat {
    struct slice name; // raw
    char state;
    unsigned columns; // 24 at least; a field past the last column is 0
    int64_t pid;
    int64_t ppid;
    uint64_t flags;
    uint64_t minor_faults;
    uint64_t major_faults;
    uint64_t utime_ticks;
    uint64_t stime_ticks;
    int64_t threads;
    uint64_t start_ticks;
    uint64_t vsize_bytes;
    int64_t rss_pages;
    uint64_t start_code;
    uint64_t end_code;
    uint64_t start_stack;
    uint64_t arg_start;
    uint64_t arg_end;
    uint64_t exit_code;
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int stat_parse(struct slice input, struct proc_stat *out, struct parse_error *error);
