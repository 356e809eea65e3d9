// A process that is throttled or thrashing can hold its mmap lock for minutes, and whoever reads
// its cmdline or smaps waits as long. So another thread reads those. If it blocks, it is left to
// the process, and a later frame collects the bytes.
#include "sampler/scan.h"

#include "base/io.h"
#include "sampler/host.h"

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

static bool has_swap(struct scan *scan, const struct task *task)
{
    struct proc_status status;
    return scan_read_status(scan, file_of(task, FILE_STATUS), &status) &&
           (status.present & BIT(STATUS_VM_SWAP_KB)) && status.values[STATUS_VM_SWAP_KB] > 0;
}

static int open_request(struct scan *scan, struct task *task, const struct blocking_read *read,
                        struct read_request *request)
{
    *request = (struct read_request){.kind = read->kind, .pagemap_fd = -1};
    if (read->spares_swap && has_swap(scan, task)) {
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

// A read that is making progress is waited for, however long it takes.
static bool wait_unless_blocked(struct scan *scan, const struct task *task)
{
    uint64_t patience_ns = FRAME_PATIENCE_NS - MIN(scan->waited_ns, FRAME_PATIENCE_NS);
    if (task->has_blocked || patience_ns < LEAST_PATIENCE_NS)
        patience_ns = LEAST_PATIENCE_NS;
    while (!read_thread_wait(scan->read_thread, patience_ns))
        if (read_thread_is_blocked(scan->read_thread))
            return read_thread_wait(scan->read_thread, 0);
    return true;
}

static void leave_behind(struct scan *scan, struct task *task, enum file_kind kind,
                         uint64_t began_ns)
{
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

static int read_now(struct scan *scan, struct task *task, const struct blocking_read *read)
{
    if (!scan->read_thread)
        scan->read_thread = read_thread_new();
    if (!scan->read_thread && scan->late_reads > 0)
        return READ_PENDING;
    struct read_request request;
    int result = open_request(scan, task, read, &request);
    if (result != 0)
        return result;
    if (!scan->read_thread) // we may have none at all, and nothing is known to block
        return read_request_serve(request, &scan->bytes);

    uint64_t began_ns = host_boottime_ns();
    uint64_t ended_ns;
    read_thread_start(scan->read_thread, request);
    task->has_blocked = !wait_unless_blocked(scan, task);
    scan->waited_ns += host_boottime_ns() - began_ns;
    if (!task->has_blocked)
        return read_thread_take(scan->read_thread, &scan->bytes, &ended_ns);
    leave_behind(scan, task, read->kind, began_ns);
    return READ_PENDING;
}

int blocking_read(struct scan *scan, struct task *task, struct blocking_read *read)
{
    if (!scan->root.live || task_lacks_memory(task))
        return scan_read(scan, file_of(task, read->kind), task->stand_in, NULL, &scan->bytes);
    const struct late_read *late = task->late_read;
    if (!late)
        return read_now(scan, task, read);
    if (!read_thread_wait(late->thread, 0))
        return READ_PENDING;

    bool is_wanted = late->kind == read->kind && late->identity == task->identity;
    int result = is_wanted ? read_thread_take(late->thread, &scan->bytes, &read->late_ns) : 0;
    blocking_read_abandon(scan, task);
    return is_wanted ? result : read_now(scan, task, read);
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
                 read_thread_is_blocked(late->thread))
            scan_note(scan, NOTE_STUCK, file_of(task, late->kind), late->began_ns);
    }
}
