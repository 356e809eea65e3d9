// A process that is throttled or thrashing can hold its mmap lock for minutes, and whoever reads
// its cmdline or smaps waits as long. So another thread reads those. If it blocks, it is left to
// the process, and a later frame collects the bytes.
#include "sampler/scan.h"

#include "base/io.h"
#include "sampler/host.h"

#include <assert.h>
#include <stdlib.h>

#define FRAME_PATIENCE_NS (100 * NS_PER_MS) // for all the reads of a frame
#define LEAST_PATIENCE_NS NS_PER_MS
#define STUCK_AFTER_NS (250 * NS_PER_MS)

void blocking_read_abandon(struct scan *scan, struct task *task)
{
    if (!task->late_read)
        return;
    read_thread_free(task->late_read->thread);
    free(task->late_read);
    task->late_read = NULL;
    scan->late_reads--;
}

// Gives 0, or the result of the read.
static int open_request(struct scan *scan, struct task *task, const struct blocking_read *read,
                        struct read_request *request)
{
    *request = (struct read_request){.kind = read->kind, .pagemap_fd = -1};
    if (2 * scan->late_reads > scan->root.held.for_late_reads)
        return READ_PENDING;
    if (read->spares_swap) {
        // Where we may not ask which pages are in swap, any may be.
        if (read->to <= read->from || (request->pagemap_fd = scan_open(scan, task, "pagemap")) < 0)
            return READ_SWAPPED;
        request->first_page = read->from / scan->manifest->page_bytes;
        request->page_count = (read->to - 1) / scan->manifest->page_bytes + 1 - request->first_page;
    }
    request->fd = scan_open(scan, task, file_kinds[read->kind].name);
    if (request->fd < 0)
        fd_close(&request->pagemap_fd);
    return MIN(request->fd, 0);
}

// Gives the index of the job that blocked, or `count`. One that is making progress is waited for,
// however long it takes.
static size_t wait_unless_blocked(struct scan *scan, bool is_impatient, size_t count)
{
    uint64_t began_ns = host_boottime_ns();
    uint64_t patience_ns = FRAME_PATIENCE_NS - MIN(scan->waited_ns, FRAME_PATIENCE_NS);
    if (is_impatient || patience_ns < LEAST_PATIENCE_NS)
        patience_ns = LEAST_PATIENCE_NS;
    size_t index = count;
    bool is_blocked = false;
    while (!is_blocked && !read_thread_wait(scan->read_thread, patience_ns))
        is_blocked = read_thread_withdraw_if_blocked(scan->read_thread, &index);
    scan->waited_ns += host_boottime_ns() - began_ns;
    return is_blocked ? index : count;
}

static void leave_behind(struct scan *scan, struct task *task, enum file_kind kind,
                         uint64_t began_ns)
{
    task->has_blocked = true;
    task->late_read = malloc(sizeof *task->late_read);
    if (!task->late_read) {
        read_thread_free(scan->read_thread);
    } else {
        *task->late_read =
            (struct late_read){scan->read_thread, kind, task->identity, began_ns, false};
        scan->late_reads++;
    }
    scan->read_thread = NULL;
}

// Where we may have no thread at all, we read for ourselves until something is known to block.
static void do_without_thread(struct scan *scan, struct read_job *job)
{
    job->result =
        scan->late_reads > 0 ? READ_PENDING : read_request_serve(job->request, &job->bytes);
    if (job->result == READ_PENDING) {
        fd_close(&job->request.fd);
        fd_close(&job->request.pagemap_fd);
    }
}

static void do_jobs(struct scan *scan, struct read_job *jobs, struct task **tasks, size_t count)
{
    CLEANUP(cpu_stay_end) struct cpu_stay stay = {0};
    cpu_stay_begin(&stay);
    for (size_t next = 0; next < count; next++) {
        if (!scan->read_thread)
            scan->read_thread = read_thread_new();
        if (!scan->read_thread) {
            do_without_thread(scan, &jobs[next]);
            continue;
        }
        uint64_t began_ns = host_boottime_ns();
        cpu_stay_add(&stay, scan->read_thread);
        read_thread_start(scan->read_thread, jobs + next, count - next);
        size_t end = next + wait_unless_blocked(scan, tasks[next]->has_blocked, count - next);
        for (; next < end; next++)
            tasks[next]->has_blocked = false;
        if (next < count) {
            jobs[next].result = READ_PENDING;
            leave_behind(scan, tasks[next], jobs[next].request.kind, began_ns);
        }
    }
}

// The job fills scan->bytes.
static int read_now(struct scan *scan, struct task *task, const struct blocking_read *read)
{
    struct read_job job = {.bytes = scan->bytes};
    int result = open_request(scan, task, read, &job.request);
    if (result != 0)
        return result;
    do_jobs(scan, &job, &task, 1);
    scan->bytes = job.bytes;
    return job.result;
}

static bool may_block(const struct scan *scan, const struct task *task)
{
    return scan->root.live && !task_lacks_memory(task);
}

int blocking_read(struct scan *scan, struct task *task, struct blocking_read *read)
{
    if (!may_block(scan, task))
        return scan_read(scan, file_of(task, read->kind), task->stand_in, NULL, &scan->bytes);
    const struct late_read *late = task->late_read;
    if (!late)
        return read_now(scan, task, read);
    // Another file's bytes are kept for a sample, so that whoever asked for them can collect them.
    if (late->kind != read->kind || !read_thread_wait(late->thread, 0))
        return READ_PENDING;

    struct read_job job = {.bytes = scan->bytes};
    bool is_wanted = late->identity == task->identity;
    if (is_wanted)
        read_thread_take(late->thread, &job);
    scan->bytes = job.bytes;
    read->late_ns = job.ended_ns;
    blocking_read_abandon(scan, task);
    return is_wanted ? job.result : read_now(scan, task, read);
}

bool blocking_read_queue(struct scan *scan, struct task *task, const struct blocking_read *read)
{
    struct read_queue *queue = &scan->queue;
    assert(queue->count < READ_QUEUE_SIZE);
    if (!may_block(scan, task) || task->late_read || task->has_blocked ||
        scan->root.held.for_late_reads == 0 ||
        open_request(scan, task, read, &queue->jobs[queue->count].request) != 0)
        return false;
    queue->tasks[queue->count] = task;
    queue->reads[queue->count++] = *read;
    return true;
}

void blocking_reads_serve_queue(struct scan *scan)
{
    if (scan->queue.count > 0)
        do_jobs(scan, scan->queue.jobs, scan->queue.tasks, scan->queue.count);
}

void blocking_reads_note_stuck(struct scan *scan)
{
    if (scan->late_reads == 0)
        return;
    uint64_t now_ns = host_boottime_ns();
    IDMAP_FOR_EACH (struct task, task, &scan->tasks) {
        struct late_read *late = task->late_read;
        if (!late)
            continue;
        if (late->is_over) // for a whole sample, and so too old to use
            blocking_read_abandon(scan, task);
        else if (read_thread_wait(late->thread, 0))
            late->is_over = true;
        else if (task->sent && now_ns - late->began_ns >= STUCK_AFTER_NS &&
                 read_thread_is_asleep(late->thread))
            scan_note(scan, NOTE_STUCK, file_of(task, late->kind), late->began_ns);
    }
}
