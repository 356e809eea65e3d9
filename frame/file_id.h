// The files that a frame can hold, and their paths.
#pragma once

#include "base/macros.h"
#include "base/slice.h"

enum file_kind {
    // Folders. They appear only in a frame's notes.
    FILE_PROCESS,
    FILE_THREAD,
    FILE_FD_FOLDER,

    FILE_STAT,
    FILE_STATUS,
    FILE_STATM,
    FILE_CMDLINE,
    FILE_COMM,
    FILE_OOM_SCORE_ADJ,
    FILE_OOM_SCORE,
    FILE_CGROUP,
    FILE_EXE, // a link: its bytes are its target
    FILE_SMAPS_ROLLUP,
    FILE_SMAPS,
    FILE_TIME_IN_STATE, // the main thread's alone

    FILE_FD, // a link
    FILE_FDINFO,

    FILE_THREAD_STAT,
    FILE_THREAD_STATUS,
    FILE_THREAD_COMM,
    FILE_THREAD_TIME_IN_STATE,

    FILE_MEMINFO,
    FILE_VMSTAT,
    FILE_CPU_TIMES,
    FILE_PRESSURE_CPU,
    FILE_PRESSURE_IO,
    FILE_PRESSURE_MEMORY,
    FILE_UPTIME,
    FILE_VERSION,

    FILE_CPU_FREQUENCIES,
    FILE_CPU_BOOST_FREQUENCIES,
    FILE_CPU_TIME_IN_STATE,

    FILE_FTRACE_HEADER_PAGE,
    FILE_FTRACE_FORMAT,
    FILE_FTRACE_PRINTK_FORMATS,
    FILE_FTRACE_SAVED_CMDLINES,
    FILE_FTRACE_SAVED_TGIDS,
    FILE_FTRACE_STATS,
    FILE_FTRACE_PAGES, // a stream of whole pages: new bytes add to the old
    FILE_FTRACE_TEXT,  // a stream, cut anywhere

    FILE_KIND_COUNT
};

enum file_scope {
    SCOPE_PROCESS,
    SCOPE_DESCRIPTOR,
    SCOPE_THREAD,
    SCOPE_MACHINE,
    SCOPE_CPUFREQ,
    SCOPE_FTRACE
};

struct file_kind_info {
    const char *name;    // for messages
    const char *pattern; // %p is the pid, %n the number, %e the event
    enum file_scope scope;
    uint64_t max_bytes; // 0 for a folder
};

extern const struct file_kind_info file_kinds[FILE_KIND_COUNT];

static inline bool file_kind_is_stream(enum file_kind kind)
{
    return kind == FILE_FTRACE_PAGES || kind == FILE_FTRACE_TEXT;
}

struct file_id {
    enum file_kind kind;
    int32_t pid;
    int32_t number;     // a tid, a descriptor or a CPU
    struct slice event; // GROUP/NAME, for a format file
};

#define FILE_PATH_SIZE 240

// Writes a path such as "proc/1/task/7/status", with a NUL, and returns its length.
size_t file_id_format(const struct file_id *id, char path[FILE_PATH_SIZE]);

// The reverse; false for any other path. `event` points into `path`. What it accepts has no
// "." or ".." part and fits FILE_PATH_SIZE.
bool file_id_parse(struct slice path, struct file_id *id);

#define PROC_FOLDER "proc/"
#define TRACEFS_FOLDER "sys/kernel/tracing/"

// The same for a path given in two parts, of which the first is one of those folders or empty.
bool file_id_parse_under(struct slice folder, struct slice rest, struct file_id *id);
