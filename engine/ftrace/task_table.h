// The tracker's threads and processes: who belongs to whom, what they are called, and which
// address space (mm) each process owns.
#pragma once

#include "engine/ftrace/task_names.h"
#include "engine/ftrace/tracing.h"
#include "parsers/ftrace/rss_stat.h"

struct rss_sizes {
    uint32_t known; // a bit for each member
    int64_t bytes[RSS_MEMBER_COUNT];
};

// The last mm without an owner that a thread changed. It may be filling it for a fork or an exec.
struct stray_mm {
    uint32_t id; // 0 if there is none
    bool has_shrunk;
    bool is_interrupted; // the thread has changed its own mm since
    uint64_t ts_ns;
    uint64_t events;
    struct rss_sizes sizes;
};

#define TRACKED_GPUS 4

struct tracked_process {
    int32_t pid;
    uint64_t serial; // tells it from others that had the pid
    uint64_t forked_at_ns;
    uint32_t live_threads; // of those that events have shown
    bool has_selected_parent;

    bool is_killed;
    bool is_killed_by_marker;
    bool is_signalled;
    bool has_kernel_sigkill;
    int32_t sigkill_tid; // the thread in which the kernel sent it
    int64_t gpu_bytes[TRACKED_GPUS];

    uint64_t named_ns;     // 0 unless an event gave the name
    bool is_named_by_line; // which is nearer in time than task_names
    struct task_name name;

    uint32_t mm_id; // the last that it owned; 0 if none
    int32_t lender; // not 0 while it runs in that process's mm, as a vfork child does
    int32_t filler; // the last of its threads to change a stray mm
    bool is_leaving_mm;
    struct rss_sizes sizes;
    struct rss_sizes reported;
    struct rss_sizes before_leaving;
};

struct tracked_thread {
    int32_t pid;
    uint64_t serial; // its process's
    bool pid_is_guessed;
    bool has_exited;
    bool is_active; // since the last sweep
    struct stray_mm stray;
};

// Starts zeroed but for the first two.
struct task_table {
    const struct tracing_context *context;
    const struct task_names *task_names;
    uint64_t sampled_ns; // when /proc was last scanned
    uint64_t sample_end_ns;
    uint64_t serials;
    size_t swept_count;
    struct idmap threads;   // by tid
    struct idmap processes; // by pid
    struct idmap owners;    // struct tracked_process *, by mm id
    struct idmap selected;  // by pid, with a selection: until when samples hold it, as uint64_t
};

struct task {
    struct tracked_thread *thread;
    struct tracked_process *process;
};

void task_table_done(struct task_table *task_table);

// Finds the thread, or takes it in as one that was there before the trace began. `tgid` is 0
// unless the event came with one.
MUST_CHECK int task_table_meet(struct task_table *task_table, int32_t tid, int32_t tgid,
                               struct task *out);

// A new thread of the process `pid`, or a new process if that is `tid`. What had the tid is gone.
MUST_CHECK int task_table_add(struct task_table *task_table, int32_t tid, int32_t pid,
                              struct task *out);

void task_table_set_exited(struct task task, bool has_exited);

// Forgets a thread, and its process if it is the main thread.
void task_table_remove(struct task_table *task_table, int32_t tid);

// Forgets idle tasks once there are too many, as there come to be when exit events are lost.
void task_table_sweep(struct task_table *task_table);

struct slice task_table_name(const struct task_table *task_table, struct tracked_process *process,
                             uint64_t ts_ns);

// Notes which processes the samples hold, since events are acted on later than that.
MUST_CHECK int task_table_add_sample(struct task_table *task_table,
                                     const struct frame_changes *sample);
bool task_table_is_selected(const struct task_table *task_table, struct tracked_process *process,
                            uint64_t ts_ns);

// The pid and name of a thread's process, without taking it in. Its tid if nothing says.
int32_t task_table_identify(const struct task_table *task_table, int32_t tid, int32_t tgid,
                            struct task_name *name);

// Gives the sink a counter of the process, with all that identifies the process filled in.
MUST_CHECK int task_table_report(const struct task_table *task_table,
                                 struct tracked_process *process, struct derived_counter counter);

// What /proc has on the process, or NULL.
const struct process *task_table_sampled(const struct task_table *task_table, int32_t pid);

struct tracked_process *task_table_owner(const struct task_table *task_table, uint32_t mm_id);
MUST_CHECK int task_table_bind(struct task_table *task_table, struct tracked_process *process,
                               uint32_t mm_id);
void task_table_unbind(struct task_table *task_table, const struct tracked_process *process);
