// One report of a kill, from the lines that kill_splitter.h gave to it. Any of them may be missing.
#pragma once

#include "parsers/logs/kill_line.h"
#include "parsers/logs/oom_figures.h"
#include "parsers/logs/oom_tasks.h"

enum log_killer {
    LOG_KILLER_OOM,
    LOG_KILLER_LOW_MEMORY,
    LOG_KILLER_EARLYOOM,
    LOG_KILLER_OOMD,
};

// What had run out.
enum oom_scope {
    OOM_SCOPE_UNKNOWN,
    OOM_SCOPE_MACHINE,
    OOM_SCOPE_CGROUP,
    OOM_SCOPE_NODES, // those of a cpuset or a memory policy
    OOM_SCOPE_SYSRQ, // nothing: somebody asked for a kill
};

// How the log names a victim, weakest first.
enum kill_evidence {
    EVIDENCE_NONE,
    EVIDENCE_CHOSEN, // it or one of its children
    EVIDENCE_ECHO,   // a line that comes with a kill, without the kill's own
    EVIDENCE_KILLED,
};

// Sizes are bytes, and -1 where unknown.
struct logged_kill {
    enum kill_evidence evidence;
    int32_t pid; // 0 where only a cgroup or a unit is named
    struct slice name;
    struct slice cgroup; // the victim's own
    struct log_time time;
    int64_t virt_bytes;
    int64_t rss_bytes;
    int64_t anon_bytes;
    int64_t file_bytes;
    int64_t shmem_bytes;
    int64_t swap_bytes;
};

// The slices point into the text, and are empty where unknown.
struct kill_report {
    struct slice text;
    bool is_escaped; // its slices need log_unescape
    enum log_killer killer;
    enum oom_scope scope;
    struct log_time time; // of the first line that has one
    bool has_start;       // "invoked oom-killer"
    bool is_spared;       // it says that nothing was killed
    int32_t asker_pid;
    struct slice asker;
    struct slice reason;       // in the words of lmkd or systemd-oomd
    struct slice cgroup;       // whose limit was hit
    struct slice group_cgroup; // killed as a whole
    int64_t limit_bytes;       // -1 if unknown, as is usage_bytes
    int64_t usage_bytes;
    uint32_t memory_present; // a bit for each oom_memory: the cgroup's, if that is the scope
    uint64_t memory_kb[OOM_MEMORY_COUNT];
    size_t task_count; // rows
    uint64_t page_bytes;
    bool page_is_guessed;
    struct logged_kill first; // see kill_report_next_kill
};

// With `page_bytes` 0, the report's own figures give the size of a page.
/*@ requires readable(text);
    assigns \nothing;
    ensures readable(\result.text); */
struct kill_report kill_report_parse(struct slice text, uint64_t page_bytes);

// Each position starts zeroed.
struct report_position {
    size_t offset;
    struct oom_columns columns;
    bool is_past_first;
};

// A report has several victims only where a cgroup is killed as a whole.
/*@ requires readable(report->text);
    assigns *position, *out; */
bool kill_report_next_kill(const struct kill_report *report, struct report_position *position,
                           struct logged_kill *out);

// A process may come more than once.
/*@ requires readable(report->text) && position->columns.count <= OOM_MAX_COLUMNS;
    assigns *position, *out;
    ensures position->columns.count <= OOM_MAX_COLUMNS;
    ensures \result ==> \old(position->offset) < position->offset <= report->text.size; */
bool kill_report_next_task(const struct kill_report *report, struct report_position *position,
                           struct oom_task *out);
