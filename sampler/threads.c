#include "sampler/scan.h"

static bool shows_memory(struct scan *scan, const struct task *task, int32_t tid)
{
    struct proc_status status;
    return scan_read_status(scan, numbered_file_of(task, FILE_THREAD_STATUS, tid), &status) &&
           (status.present & BIT(STATUS_VM_SIZE_KB));
}

// False if the list is empty only for want of memory or open files.
static bool list_threads(struct scan *scan, const struct task *task)
{
    int result = scan_list(scan, task, 0, "task");
    scan_note_failure(scan, numbered_file_of(task, FILE_THREAD, task->pid), result);
    return !is_shortage(result);
}

int32_t threads_find_stand_in(struct scan *scan, const struct task *task)
{
    list_threads(scan, task);
    for (size_t i = 0; i < scan->numbers.count; i++)
        if (scan->numbers.items[i] != task->pid && shows_memory(scan, task, scan->numbers.items[i]))
            return scan->numbers.items[i];
    return scan->met_shortage ? task->stand_in : 0;
}

static void drop_thread(struct scan *scan, struct task *task, struct thread_state *thread)
{
    if (!scan->is_key && (thread->stat || thread->status || thread->time_in_state))
        scan_note(scan, NOTE_GONE, numbered_file_of(task, FILE_THREAD, (int32_t)idmap_id(thread)),
                  0);
    idmap_remove(&task->parts->threads, thread);
}

static void take_time_in_state(struct scan *scan, struct task *task, int32_t tid,
                               struct thread_state *thread)
{
    int result = scan_take(scan, numbered_file_of(task, FILE_THREAD_TIME_IN_STATE, tid), 0,
                           &thread->time_in_state);
    scan->sought_time_in_state = true;
    scan->saw_time_in_state |= !is_vanished(result);
}

// A thread's status changes whenever it runs, but only its name and ids matter here. So stat is
// watched, and status is read when that tells of a new thread or name.
static void take_thread(struct scan *scan, struct task *task, int32_t tid, bool with_times)
{
    struct thread_state *thread =
        task_obtain_parts(task) ? idmap_obtain(&task->parts->threads, (uint64_t)tid, sizeof *thread)
                                : NULL;
    if (!thread) {
        scan_fail(scan, -ENOMEM);
        return;
    }
    if (thread->taken_in == scan->serial)
        return;
    thread->taken_in = scan->serial;

    struct file_id stat_id = numbered_file_of(task, FILE_THREAD_STAT, tid);
    int result = scan_read(scan, stat_id, 0, NULL, &scan->bytes);
    if (scan->root.live && is_vanished(result)) {
        drop_thread(scan, task, thread);
        return;
    }
    struct proc_stat stat;
    struct parse_error error;
    uint64_t identity = 0;
    if (result == 0 && stat_parse(buffer_slice(&scan->bytes), &stat, &error) == 0) {
        identity = fingerprint_of(stat.name) + stat.start_ticks;
        if (stat.start_ticks != thread->start_ticks)
            thread->status = thread->time_in_state = 0; // a reused tid inherits nothing
        thread->start_ticks = stat.start_ticks;
    }
    scan_offer(scan, stat_id, result, buffer_slice(&scan->bytes), &thread->stat);

    if (identity != thread->identity || scan->is_key || !scan->root.live || task->was_incomplete ||
        tid == task->stand_in)
        scan_take(scan, numbered_file_of(task, FILE_THREAD_STATUS, tid), 0, &thread->status);
    thread->identity = identity;
    if (with_times)
        take_time_in_state(scan, task, tid, thread);
}

void threads_take_one(struct scan *scan, struct task *task, int32_t tid)
{
    take_thread(scan, task, tid, false);
}

void threads_take(struct scan *scan, struct task *task, bool cpu_moved)
{
    bool wants_times =
        scan->manifest->time_in_state && !(scan->stats.lacks_time_in_state && scan->root.live);
    bool with_times = wants_times && (cpu_moved || scan->is_key);
    bool all = scan->manifest->threads || with_times;
    if (all) {
        if (!list_threads(scan, task))
            return;
        for (size_t i = 0; i < scan->numbers.count; i++)
            take_thread(scan, task, scan->numbers.items[i], with_times);
    } else if (task->stand_in != 0) {
        take_thread(scan, task, task->stand_in, false);
    }
    // Threads that were read on demand, or for their times, stay until we know better.
    if (!task->parts || (!all && !scan->is_key && (task->stand_in == 0 || wants_times)))
        return;
    IDMAP_FOR_EACH (struct thread_state, thread, &task->parts->threads)
        if (thread->taken_in != scan->serial)
            drop_thread(scan, task, thread);
}
