// One source's report of a death. Several may tell of the same one; the history merges them.
#pragma once

#include "base/slice.h"
#include "engine/metrics.h"

// Who killed.
enum kill_kind {
    KILL_OOM,
    KILL_LOW_MEMORY, // Android's lmkd, or its old driver in the kernel
    KILL_OOMD,
    KILL_EARLYOOM,
    KILL_SIGNAL,
    KILL_KIND_COUNT
};

struct killer_info {
    const char *word;  // in JSON: "oom"
    const char *label; // for people: "the kernel's OOM killer"
};

extern const struct killer_info killer_table[KILL_KIND_COUNT];

// Who says so.
enum kill_source {
    KILL_SOURCE_FTRACE, // mark_victim, lowmemory_kill or signal_generate
    KILL_SOURCE_MARKER, // lmkd's, in a trace
    KILL_SOURCE_KERNEL_LOG,
    KILL_SOURCE_USER_LOG,  // the killer's own
    KILL_SOURCE_ATTRIBUTE, // systemd-oomd's, on a cgroup
    KILL_SOURCE_WAIT_STATUS,
    KILL_SOURCE_COUNT
};

extern const char *const kill_source_words[KILL_SOURCE_COUNT];

// What had run out.
enum kill_scope {
    KILL_SCOPE_UNKNOWN,
    KILL_SCOPE_MACHINE,
    KILL_SCOPE_CGROUP, // `limit_cgroup` may still be empty
    KILL_SCOPE_NODES,  // a cpuset or a memory policy
    KILL_SCOPE_SYSRQ,  // nothing: somebody asked for a kill
};

struct optional_bytes {
    bool known;
    int64_t bytes;
};

// A row of the task table in the kernel's report.
struct kill_task {
    int32_t pid;
    uint32_t uid;
    int32_t oom_score_adj;
    struct slice name;
    int64_t virtual_bytes;
    int64_t rss_bytes;
    struct optional_bytes anon, file, shmem, swap, page_tables;
};

// A figure of the report's Mem-Info (a METRIC_MACHINE_ row) or of its cgroup (METRIC_CGROUP_).
struct kill_figure {
    enum metric metric;
    int64_t value;
};

// Text that is unknown is empty, and numbers are 0.
struct kill {
    uint64_t ts_ns;
    uint64_t realtime_ns; // where a log gives the date
    enum kill_kind kind;
    enum kill_source source;
    bool is_unconfirmed; // mark_victim alone, which also fires for a task that was already exiting
    bool is_unselected;  // the victim is outside the recording's selection

    int32_t pid; // 0 if none is named. From a log, it is of the first PID namespace
    uint64_t forked_at_ns;
    struct slice name;
    struct slice cgroup; // the victim's
    int32_t signal;
    bool has_rss;
    int64_t rss_bytes; // from the report, else from the rss_stat events before it
    struct optional_bytes anon, file, shmem, swap, page_tables;

    enum kill_scope scope;
    struct slice limit_cgroup; // whose limit was hit
    struct optional_bytes limit, usage;
    bool is_group_kill; // its whole cgroup died with it
    int32_t asker_pid;  // who asked for the memory, or sent the signal
    struct slice asker_name;
    struct slice reason; // in the killer's words

    const struct kill_task *tasks;
    size_t task_count;
    const struct kill_figure *figures;
    size_t figure_count;
};
