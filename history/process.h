// All that is remembered of one process. METRIC_MEMORY is its RSS and swap.
#pragma once

#include "engine/sink.h"
#include "history/frequency_use.h"
#include "history/group/group.h"
#include "history/mapping_log.h"
#include "history/open_files.h"

// What ftrace has said of a process's memory.
enum traced_kind {
    TRACED_ANON,
    TRACED_FILE,
    TRACED_SHMEM,
    TRACED_SWAP,
    TRACED_KIND_COUNT
};

struct traced_memory {
    uint32_t seen; // a bit for each kind
    int64_t values[TRACED_KIND_COUNT];
    bool has_gpu;
    int64_t gpu;
    int64_t dmabuf;
};

enum fate {
    FATE_RUNNING,
    FATE_EXITED,
    FATE_KILLED,
    FATE_PROBABLY_KILLED // it vanished when the machine counted an OOM kill
};

// How a process counts in its groups.
struct membership {
    bool is_linked;             // to its parent, which is tried once
    bool is_root;               // of its tree
    bool is_forked;             // it still runs the program of its family
    bool led_cgroup;            // its parent was not in its cgroup
    uint64_t family;            // shared by those that forked from one program
    uint64_t program;           // the name group of the first of them
    uint64_t heap;              // shared by those that inherited the same anon pages
    int64_t inherited;          // those pages, at most
    int64_t faults_at_fork;     // its count when it last passed them on
    int64_t touched;            // of shared segments, since the groups were last told
    int64_t zombies;            // among its children
    LIST(struct group *) globs; // those of the history's that it matches
    bool is_listed;             // in /proc, if only as a zombie
    struct usage usage;
    uint64_t zombie_of_id; // the parent in whose zombies it counts; 0 for none
    int32_t zombie_of_pid;
    bool is_replacement;
    bool is_replaced_beside; // by a process in another cgroup with the same parent
    bool is_name_restart;    // that is among the plain restarts of its name, or of its cgroups
    bool is_cgroup_restart;
};

struct process_history {
    struct subject subject; // its name is the first PROCESS_HISTORY_NAME_BYTES
    int32_t pid;
    int32_t ppid; // 0 if unknown
    bool has_uid;
    uint32_t uid;
    char state;              // stat's letter; 0 if unknown
    uint64_t born_ns;        // 0 if unknown
    struct buffer arguments; // the first PROCESS_HISTORY_ARGUMENT_BYTES
    bool is_kthread;
    bool is_fork;     // it has only ever had its parent's name and arguments
    bool is_recorder; // it made the recording
    bool is_command;  // the recorder started it

    // Each may be NULL. They stay when the process has ended.
    struct group *cgroup;
    struct group *name_group;
    struct group *tree; // the innermost; its own once it has had a child

    bool in_proc;     // else only events know it
    bool at_start;    // in the first sample
    bool born_within; // the recording covers its whole life so far
    bool present;     // in /proc now, and no zombie
    bool pinned;      // a kill or a reboot refers to it
    bool lost_in_reboot;
    bool was_replaced; // the same command was started after it had ended
    enum fate fate;
    enum kill_kind killer; // if it was killed
    bool has_wait_status;  // it was seen as a zombie, whose status we may read
    int32_t wait_status;
    int signal; // that ended it; 0 if none is known
    uint64_t killed_ns;
    uint64_t gone_ns;       // when it was first missed, unless it is running
    uint64_t emptied_ns;    // when a sample first showed it without memory; 0 if none has
    uint64_t traced_end_ns; // when events showed it end; 0 if they have not

    uint64_t longest_lock_ns; // for which a read of its files was seen to hang
    uint64_t longest_lock_from_ns;
    uint64_t blocked_since_ns; // in state D; 0 if it is not
    uint64_t longest_block_ns; // from the first sample that showed it so to the last
    uint64_t longest_block_from_ns;

    uint64_t fall_ns; // when its memory began to fall; 0 if it has risen since
    struct traced_memory traced;
    int64_t watermark;    // the kernel's last figure for the peak
    int64_t earlier_peak; // from before the recording; 0 if none is known

    bool has_cpu;
    int64_t cpu_before_ns;
    int64_t cpu_total_ns;
    struct frequency_use frequencies;

    struct mapping_log mappings;
    struct open_files files;
    struct membership membership;
};

#define PROCESS_HISTORY_NAME_BYTES 96
#define PROCESS_HISTORY_ARGUMENT_BYTES 4096

// The process that a subject of that kind is.
static inline const struct process_history *subject_process(const struct subject *subject)
{
    return subject && subject->kind == SUBJECT_PROCESS ? (const struct process_history *)subject
                                                       : NULL;
}

void process_history_free(struct process_history *process);

static inline struct slice process_history_name(const struct process_history *process)
{
    return buffer_slice(&process->subject.name);
}

// Never NULL, as subject_metric.
static inline const struct metric_history *process_metric(const struct process_history *process,
                                                          enum metric metric)
{
    return subject_metric(&process->subject, metric);
}

MUST_CHECK int process_history_set_name(struct process_history *process, struct slice name);
bool process_history_has_name(const struct process_history *process, struct slice name);

// Whether the two have the same name and arguments.
bool process_history_is_named_as(const struct process_history *process, const struct process *now);

bool process_history_is_named_as_recorder(const struct process_history *process);

// Takes in what a frame says. `is_arrival` if the frame before did not have the process.
MUST_CHECK int process_history_update(struct process_history *process, const struct process *now,
                                      uint64_t ts_ns, bool is_arrival);

// It has had its present state up to this sample.
void process_history_extend_block(struct process_history *process, uint64_t ts_ns);

// A counter from ftrace is for a process's history if it is one of these.
bool process_history_traces_rss(const struct derived_counter *counter);
bool process_history_traces_gpu(const struct derived_counter *counter);
MUST_CHECK int process_history_trace(struct process_history *process,
                                     const struct derived_counter *counter);

void process_history_trace_end(struct process_history *process, uint64_t ts_ns);

// The last value, but for a process that freed memory on its way out, the one before that.
int64_t process_history_final_value(const struct process_history *process, enum metric metric);

bool process_history_was_killed(const struct process_history *process);

// When it was killed, else last seen.
uint64_t process_history_end_ns(const struct process_history *process);

// While it was watched; the share is of one CPU, and negative if unknown.
int64_t process_history_cpu_ns(const struct process_history *process);
double process_history_cpu_percent(const struct process_history *process);

bool process_history_is_in(const struct process_history *process, const struct group *group);

// By pid, then age: the order among equals in every ranking.
int process_history_compare_identity(const struct process_history *a,
                                     const struct process_history *b);
