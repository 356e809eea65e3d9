// A process that has not run can only be changed from outside. Its CPU clock tells whether it ran,
// statm whether it lost or gained pages, and oom_score_adj is read for itself. A new parent is
// found by sampler.c, from the death of the old one.
#include "sampler/scan.h"

#include <time.h>

#define CPU_CLOCK_SCHED 2
#define BUSY_RUNS 8

bool gate_is_usable(const struct scan *scan)
{
    return scan->root.own_namespace && !scan->options->exact;
}

static bool read_cpu_clock(int32_t pid, uint64_t *ns)
{
    // The id that clock_getcpuclockid gives, without its system call.
    clockid_t clock = (clockid_t)(~(unsigned)pid << 3 | CPU_CLOCK_SCHED);
    struct timespec time;
    if (clock_gettime(clock, &time) < 0)
        return false;
    *ns = (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
    return true;
}

bool gate_knows_process(const struct scan *scan, int32_t pid)
{
    uint64_t cpu_ns;
    return scan->root.own_namespace && read_cpu_clock(pid, &cpu_ns);
}

// Both are set before the files are read, so that a change in between shows next time.
void gate_set_clock(const struct scan *scan, struct task *task)
{
    task->gate.valid = gate_is_usable(scan) && read_cpu_clock(task->pid, &task->gate.cpu_ns);
}

static bool reading_is(struct scan *scan, struct task *task, enum file_kind kind, int *held,
                       fingerprint expected)
{
    return scan_read(scan, file_of(task, kind), 0, held, &scan->bytes) == 0 &&
           fingerprint_of(buffer_slice(&scan->bytes)) == expected;
}

void gate_set_memory(struct scan *scan, struct task *task)
{
    if (!task->gate.valid || !task->has_memory)
        return;
    // One that always runs is read in full anyway, and so once more when it stops.
    task->gate.statm = 0;
    if (task->gate.runs == BUSY_RUNS)
        return;
    int result = scan_read(scan, file_of(task, FILE_STATM), 0, &task->gate.statm_fd, &scan->bytes);
    task->gate.valid = result == 0;
    task->gate.statm = fingerprint_of(buffer_slice(&scan->bytes));
}

void gate_watch_adjustment(struct scan *scan, struct task *task)
{
    if (task->selected && task->gate.adj_fd == NOT_HELD && task->gate.adj_watch == NO_WATCH &&
        scan->root.held.count < scan->root.held.most)
        task->gate.adj_watch =
            change_hints_watch(&scan->hints, scan->options->proc_root, task->pid);
}

// Only a parent that we can see will be seen to die.
static bool parent_is_watched(const struct scan *scan, struct task *task)
{
    if (!task->parent_watched) {
        const struct task *parent = idmap_find(&scan->tasks, (uint64_t)task->ppid);
        task->parent_watched = task->ppid == 0 || (parent && parent->known);
    }
    return task->parent_watched;
}

bool gate_has_moved(struct scan *scan, struct task *task)
{
    struct gate *gate = &task->gate;
    uint64_t cpu_ns;
    bool ran = !gate->valid || !read_cpu_clock(task->pid, &cpu_ns) || cpu_ns != gate->cpu_ns;
    gate->runs = ran ? (uint8_t)MIN(gate->runs + 1, BUSY_RUNS) : 0;
    if (ran)
        return true;
    if (!task->selected || !task->known)
        return false;
    // One that was busy until now has no statm to compare with.
    bool reads_memory = task->has_memory && (scan->hints.memory_may_differ || gate->statm == 0);
    bool reads_adjustment = scan->hints.adjustments_may_differ || gate->adj_watch == NO_WATCH ||
                            gate->adj_fd == NOT_HELD;
    return !parent_is_watched(scan, task) ||
           (reads_memory && !reading_is(scan, task, FILE_STATM, &gate->statm_fd, gate->statm)) ||
           (reads_adjustment && !reading_is(scan, task, FILE_OOM_SCORE_ADJ, &gate->adj_fd,
                                            *sent_as(scan, task, FILE_OOM_SCORE_ADJ)));
}
