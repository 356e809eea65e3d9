#include "sampler/scan.h"

#include <stdlib.h>

static struct task blank_task(int32_t pid)
{
    return (struct task){.pid = pid,
                         .gate = {.statm_fd = NOT_HELD, .adj_fd = NOT_HELD, .adj_watch = NO_WATCH},
                         .stat_fd = NOT_HELD,
                         .status_fd = NOT_HELD};
}

static size_t task_size(const struct scan *scan)
{
    return sizeof(struct task) + scan->slot_count * sizeof(fingerprint);
}

struct task *task_obtain(struct scan *scan, int32_t pid)
{
    size_t before = scan->tasks.count;
    struct task *task = idmap_obtain(&scan->tasks, (uint64_t)pid, task_size(scan));
    if (!task)
        scan_fail(scan, -ENOMEM);
    else if (scan->tasks.count > before)
        *task = blank_task(pid);
    return task;
}

bool task_obtain_parts(struct task *task)
{
    if (!task->parts)
        task->parts = calloc(1, sizeof *task->parts);
    return task->parts != NULL;
}

// Tasks are out of the cache by the next sample. One is fetched while the kernel reads another.
void task_prefetch_after(const struct scan *scan, const struct task *task)
{
    idmap_prefetch_next(task, task_size(scan));
}

static void release_held(struct scan *scan, struct task *task)
{
    held_release(&scan->root.held, &task->gate.statm_fd);
    held_release(&scan->root.held, &task->gate.adj_fd);
    change_hints_unwatch(&scan->hints, &task->gate.adj_watch);
    held_release(&scan->root.held, &task->stat_fd);
    held_release(&scan->root.held, &task->status_fd);
}

void task_drop_slow_files(struct task *task)
{
    if (!task->slow)
        return;
    buffer_done(&task->slow->rollup.bytes);
    buffer_done(&task->slow->smaps.bytes);
    free(task->slow);
    task->slow = NULL;
}

static void drop_what_is_sent(struct scan *scan, struct task *task)
{
    release_held(scan, task);
    task_drop_slow_files(task);
    if (!task->parts)
        return;
    idmap_clear(&task->parts->threads, NULL);
    idmap_clear(&task->parts->descriptors, NULL);
    free(task->parts);
    task->parts = NULL;
}

void task_done(struct scan *scan, struct task *task)
{
    drop_what_is_sent(scan, task);
    blocking_read_abandon(scan, task);
    buffer_done(&task->arguments.kept.bytes);
}

void task_withdraw(struct scan *scan, struct task *task)
{
    if (task->sent && !scan->is_key)
        scan_note(scan, NOTE_GONE, file_of(task, FILE_PROCESS), 0);
    drop_what_is_sent(scan, task);
    task->sent = false;
    task->stand_in = 0;
    memset(task->sent_as, 0, scan->slot_count * sizeof(fingerprint));
}

void task_reset(struct scan *scan, struct task *task)
{
    if (task->known)
        scan_fail(scan, LIST_PUSH(&scan->ended, task->pid));
    task_withdraw(scan, task);
    task_done(scan, task);
    *task = blank_task(task->pid);
    scan_leave_process(scan);
}
