// The files that a frame can hold, and their paths.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "frame/manifest.h"

// Nothing stores these numbers. Those of one scope stand together.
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
    FILE_EXE,
    FILE_SMAPS_ROLLUP,
    FILE_SMAPS,
    FILE_TIME_IN_STATE, // the main thread's alone
    FILE_IO,
    FILE_PROCESS_FIGURES, // what a table of ps, top or an OOM report says of it

    FILE_FD,
    FILE_FDINFO,
    FILE_FD_SIZE, // of an open memfd, tmpfs or deleted file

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
    FILE_LOADAVG,
    FILE_SOCKSTAT,
    FILE_MACHINE_FIGURES, // what such a table's head says of the machine
    FILE_TMPFS_USE,
    FILE_COMMAND_OUTCOME,

    FILE_CPU_FREQUENCIES,
    FILE_CPU_BOOST_FREQUENCIES,
    FILE_CPU_TIME_IN_STATE,

    FILE_FTRACE_HEADER_PAGE,
    FILE_FTRACE_FORMAT,
    FILE_FTRACE_PRINTK_FORMATS,
    FILE_FTRACE_SAVED_CMDLINES,
    FILE_FTRACE_SAVED_TGIDS,
    FILE_FTRACE_STATS,
    FILE_FTRACE_PAGES, // whole pages
    FILE_FTRACE_TEXT,  // cut anywhere

    FILE_KERNEL_LOG, // whole records of /dev/kmsg
    FILE_LOG_TEXT,   // whole lines of anybody's log

    // A cgroup goes by a number, which a recording never uses for a second one.
    FILE_CGROUP_FOLDER,
    FILE_CGROUP_PATH,
    FILE_CGROUP_STAT, // v1 and v2
    FILE_CGROUP_CURRENT,
    FILE_CGROUP_PEAK,
    FILE_CGROUP_MAX,
    FILE_CGROUP_HIGH,
    FILE_CGROUP_SWAP_CURRENT,
    FILE_CGROUP_SWAP_MAX,
    FILE_CGROUP_OOM_GROUP,
    FILE_CGROUP_EVENTS,
    FILE_CGROUP_LOCAL_EVENTS,
    FILE_CGROUP_PRESSURE,
    FILE_CGROUP_OOMD_OOMS, // an extended attribute, which systemd-oomd sets
    FILE_CGROUP_V1_USAGE,
    FILE_CGROUP_V1_PEAK,
    FILE_CGROUP_V1_LIMIT,
    FILE_CGROUP_V1_FAILCNT,
    FILE_CGROUP_V1_MEMSW_LIMIT,
    FILE_CGROUP_V1_KERNEL_USAGE,
    FILE_CGROUP_V1_TCP_USAGE,
    FILE_CGROUP_V1_OOM_CONTROL,

    FILE_KIND_COUNT
};

enum file_scope {
    SCOPE_PROCESS,
    SCOPE_DESCRIPTOR,
    SCOPE_THREAD,
    SCOPE_MACHINE,
    SCOPE_CPUFREQ,
    SCOPE_FTRACE,
    SCOPE_LOG,
    SCOPE_CGROUP,
};

// When the sampler reads a file. All but the first two are also in every key frame.
enum file_reading {
    READ_NEVER,       // a folder, or what only foreign input has
    READ_BY_OWN_RULE, // the code for its scope or source decides
    READ_EACH_SAMPLE,
    READ_WHEN_ACTIVE,  // when its process has run, or its cgroup's usage or events have moved
    READ_WHEN_RENEWED, // when its process has a new program, or its cgroup's settings were written
    READ_AT_KEY_FRAME,
};

// What --redact leaves of a file. A row that says nothing is dropped.
enum file_redaction {
    REDACT_DROP,
    REDACT_KEEP,
    REDACT_ARGUMENTS,
    REDACT_SMAPS,
    REDACT_FDINFO,
    REDACT_CGROUP_LIST,
    REDACT_CGROUP_PATH,
    REDACT_MOUNTS,
    REDACT_KERNEL_LOG,
    REDACT_FTRACE_PAGES,
};

// The option of the manifest without which a file is not read.
enum file_option {
    OPTION_NONE,
    OPTION_MACHINE,
    OPTION_FDS,
    OPTION_IO,
    OPTION_CGROUPS,
};

enum file_trait {
    TRAIT_STREAM = 1,    // new bytes add to the old
    TRAIT_LINK = 2,      // its bytes are its target
    TRAIT_MAY_BLOCK = 4, // a read can wait for a lock that the process holds
    TRAIT_CGROUP_V1 = 8,
    TRAIT_CGROUP_V2 = 16,
};

struct file_kind_info {
    const char *name;    // for messages; in a process's or a cgroup's folder, the file's name
    const char *pattern; // %p is the pid, %n the number, %e the event
    size_t pattern_size;
    enum file_scope scope;
    uint64_t max_bytes; // 0 for a folder
    enum file_reading read;
    enum file_option option;
    enum file_redaction redact;
    unsigned traits;
};

extern const struct file_kind_info file_kinds[FILE_KIND_COUNT];

// A kind's bit in a set of one scope's kinds. A process, its threads and its descriptors may share
// a set.
static inline uint64_t file_kind_bit(enum file_kind kind)
{
    return BIT(kind < FILE_CGROUP_FOLDER ? kind : kind - FILE_CGROUP_FOLDER);
}

_Static_assert(FILE_CGROUP_FOLDER <= 64 && FILE_KIND_COUNT - FILE_CGROUP_FOLDER <= 64,
               "each kind has a bit");

static inline bool file_kind_is_stream(enum file_kind kind)
{
    return file_kinds[kind].traits & TRAIT_STREAM;
}

// Whether a recording with this manifest reads the kind at such times.
bool file_kind_is_due(enum file_kind kind, enum file_reading when, const struct manifest *manifest);

struct file_id {
    enum file_kind kind;
    int32_t pid;
    int32_t number;     // a tid, a descriptor, a CPU or a cgroup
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

// The same for one kind.
bool file_id_parse_as(enum file_kind kind, struct slice folder, struct slice rest,
                      struct file_id *id);

// Starting at `kind`, finds one whose last name may be the path's, or gives FILE_KIND_COUNT. This
// rules out most kinds at once, while many patterns begin alike.
enum file_kind file_kind_ending_like(struct slice path, enum file_kind kind);
