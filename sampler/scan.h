// What the parts of the sampler share while they fill one frame. The first fatal error sticks in
// `error`; a file that cannot be read is not one.
#pragma once

#include "parsers/stat.h"
#include "parsers/status.h"
#include "sampler/change_hints.h"
#include "sampler/proc_root.h"
#include "sampler/read_thread.h"
#include "sampler/sampler.h"
#include "sampler/task.h"

#include <assert.h>

// The rows of the table of file kinds that this recording reads of each process at some occasion.
struct kind_list {
    enum file_kind items[PROCESS_FILE_KINDS];
    size_t count;
};

#define READ_PENDING 2 // ask again in a later frame

struct blocking_read {
    enum file_kind kind;
    bool spares_swap; // rather than bring the addresses below back from swap, give READ_SWAPPED
    uint64_t from;
    uint64_t to;
    uint64_t program; // the process's, for the caller to find again
    uint64_t late_ns; // is set if the bytes are from before this frame: to when they were read
};

// Waking the read thread costs more than a read, so several go together. Each holds up to two of
// the spare descriptors.
#define READ_QUEUE_SIZE 12

struct read_queue {
    size_t count;
    struct task *tasks[READ_QUEUE_SIZE];
    struct blocking_read reads[READ_QUEUE_SIZE];
    struct read_job jobs[READ_QUEUE_SIZE];
};

// Between cgroups, since the last sample.
struct moves {
    bool are_anybodys;
    unsigned lists; // of members, that were seen
};

struct scan {
    const struct sampler_options *options;
    const struct manifest *manifest;
    struct frame_consumer consumer;
    struct failure *failure;
    struct sampler_stats stats;
    struct proc_root root;
    int sys_fd;
    struct idmap tasks;
    struct change_hints hints;
    struct moves moves;

    uint64_t serial;
    bool is_key;
    int error;
    LIST(struct frame_note) notes;
    struct numbers ended; // processes found dead or turned zombie in this frame

    int32_t folder_pid;
    int folder_fd;       // /proc/PID: what is opened through it cannot be another process's
    struct buffer bytes; // of the file last read
    struct buffer stat;
    struct buffer status;
    struct numbers numbers;

    bool saw_time_in_state;
    bool sought_time_in_state;
    int64_t smaps_credit_ns;
    uint64_t smaps_credited_ns;
    int32_t smaps_last_pid;
    fingerprint machine_sent_as[FILE_KIND_COUNT];
    int machine_fds[FILE_KIND_COUNT];

    bool met_shortage;               // of memory or open files, since the last process began
    bool has_status;                 // `status` is that of the process being examined
    struct read_thread *read_thread; // idle; NULL until one is needed
    struct read_queue queue;
    size_t late_reads;
    uint64_t waited_ns; // for reads that may block, in this frame
    struct kind_list when_active;
    struct kind_list when_renewed;
    uint8_t slots[PROCESS_FILE_KINDS]; // in a task's `sent_as`, from 1; 0 for a kind never read
    uint8_t slot_count;
};

static inline fingerprint *sent_as(const struct scan *scan, struct task *task, enum file_kind kind)
{
    assert(scan->slots[kind] > 0);
    return &task->sent_as[scan->slots[kind] - 1];
}

static inline struct file_id file_of(const struct task *task, enum file_kind kind)
{
    return (struct file_id){.kind = kind, .pid = task->pid};
}

static inline struct file_id numbered_file_of(const struct task *task, enum file_kind kind,
                                              int32_t number)
{
    return (struct file_id){.kind = kind, .pid = task->pid, .number = number};
}

static inline bool is_vanished(int result)
{
    return result == -ENOENT || result == -ESRCH;
}

// The machine is out of memory or of open files, which says nothing of the file.
static inline bool is_shortage(int result)
{
    return result == -ENOMEM || result == -ENFILE;
}

// A kernel thread or a zombie.
static inline bool task_lacks_memory(const struct task *task)
{
    return task->known && !task->has_memory && task->stand_in == 0;
}

// All of it is to be read again at the next sample.
static inline void task_mark_incomplete(struct task *task)
{
    task->is_incomplete = true;
    task->gate.valid = false;
}

// scan.c
void scan_fail(struct scan *scan, int error);
void scan_note(struct scan *scan, enum note_kind kind, struct file_id id, uint64_t value);
void scan_note_failure(struct scan *scan, struct file_id id, int result); // unless it vanished
fingerprint fingerprint_of(struct slice bytes);

// Reads a file of a process. With `through`, it is that thread's copy. `held` may be NULL.
int scan_read(struct scan *scan, struct file_id id, int32_t through, int *held,
              struct buffer *bytes);
int scan_read_at(struct scan *scan, int folder, const char *path, enum file_kind kind, int *held,
                 struct buffer *bytes);
// Gives a descriptor of a file in the process's folder, or a negative errno.
int scan_open(struct scan *scan, const struct task *task, const char *name);
// Into scan->bytes, which `status` then points into.
bool scan_read_status(struct scan *scan, struct file_id id, struct proc_status *status);
int scan_list(struct scan *scan, const struct task *task, int32_t through, const char *folder);
void scan_leave_process(struct scan *scan);

// Sends the outcome of a read, unless `*last` says that the consumer has it.
void scan_offer(struct scan *scan, struct file_id id, int result, struct slice bytes,
                fingerprint *last);

// Reads into scan->bytes and offers that.
int scan_take(struct scan *scan, struct file_id id, int32_t through, fingerprint *last);

// Keeps the outcome of a read.
void scan_keep(struct scan *scan, int result, struct slice bytes, struct kept_file *kept);
void scan_offer_kept(struct scan *scan, struct task *task, enum file_kind kind,
                     const struct kept_file *kept);

// blocking_read.c: files that take the process's mmap lock. The bytes come in scan->bytes.
int blocking_read(struct scan *scan, struct task *task, struct blocking_read *read);
// False if this one cannot wait in the queue. Once that is served, its jobs hold the outcomes.
bool blocking_read_queue(struct scan *scan, struct task *task, const struct blocking_read *read);
void blocking_reads_serve_queue(struct scan *scan);
void blocking_read_abandon(struct scan *scan, struct task *task);
void blocking_reads_note_stuck(struct scan *scan);

// arguments.c. `stat` is NULL if it was not understood.
void arguments_update(struct scan *scan, struct task *task, const struct proc_stat *stat);
struct slice arguments_of(const struct task *task);
// Updates and offers them, by the next arguments_flush. The task must not be removed before that.
void arguments_take_soon(struct scan *scan, struct task *task, const struct proc_stat *stat);
void arguments_flush(struct scan *scan);

// moves.c
bool moves_want_members(const struct scan *scan);
void moves_see_members(struct scan *scan, struct slice pids);
void moves_take(struct scan *scan);

// task.c
struct task *task_obtain(struct scan *scan, int32_t pid);
bool task_obtain_parts(struct task *task); // false when out of memory
void task_prefetch_after(const struct scan *scan, const struct task *task);
void task_withdraw(struct scan *scan, struct task *task); // the consumer is to forget it
void task_reset(struct scan *scan, struct task *task);    // and so are we
void task_drop_slow_files(struct task *task);
void task_done(struct scan *scan, struct task *task);

// gate.c
bool gate_is_usable(const struct scan *scan);
bool gate_knows_process(const struct scan *scan, int32_t pid);
bool gate_has_moved(struct scan *scan, struct task *task);
void gate_set_clock(const struct scan *scan, struct task *task);
void gate_set_memory(struct scan *scan, struct task *task);
void gate_watch_adjustment(struct scan *scan, struct task *task); // before that is read

// selection.c
MUST_CHECK int selection_start(struct scan *scan); // before COMMAND does
bool selection_is_only_pids(const struct selection *selection);
bool selection_has_pid(const struct selection *selection, int32_t pid);
bool selection_admits(struct scan *scan, struct task *task);
bool selection_matches_name(const struct selection *selection, struct slice name,
                            struct slice arguments);

// examine.c: reads a process in full, and sends what changed. A `guest` is sent even if it is not
// selected.
void examine_process(struct scan *scan, struct task *task, bool guest);

// threads.c
int32_t threads_find_stand_in(struct scan *scan, const struct task *task);
void threads_take(struct scan *scan, struct task *task, bool cpu_moved);
void threads_take_one(struct scan *scan, struct task *task, int32_t tid);

// descriptors.c
void descriptors_take(struct scan *scan, struct task *task);
void descriptors_take_one(struct scan *scan, struct task *task, int32_t fd);

// slow_files.c
void slow_files_choose(struct scan *scan, struct task *task, struct slice name,
                       struct slice arguments, struct slice exe);
void slow_files_take(struct scan *scan, uint64_t now_ns);

// machine_files.c. /proc/stat, which sampler_list has read, is passed in.
void machine_files_take(struct scan *scan, int stat_result, struct slice stat);
