// cmdline. The kernel copies it from the process's own pages, and faults them in to do so. So it is
// kept, and a key frame reads it again only if the process has run and those pages are not in swap.
#include "sampler/scan.h"

#include "parsers/cmdline.h"
#include "parsers/program_mark.h"

static bool may_be_rewritten(const struct task *task)
{
    return !task->gate.valid || task->gate.cpu_ns != task->arguments.cpu_ns;
}

static bool has_swap(struct scan *scan, const struct task *task)
{
    struct proc_status status;
    struct parse_error error;
    bool is_known = scan->has_status
                        ? status_parse(buffer_slice(&scan->status), &status, &error) == 0
                        : scan_read_status(scan, file_of(task, FILE_STATUS), &status);
    return is_known && (status.present & BIT(STATUS_VM_SWAP_KB)) &&
           status.values[STATUS_VM_SWAP_KB] > 0;
}

// False if no read is due.
static bool plan_read(struct scan *scan, const struct task *task, const struct proc_stat *stat,
                      struct blocking_read *read)
{
    bool is_refresh = task->arguments_state == ARGUMENTS_READ;
    if (is_refresh && !(scan->is_key && may_be_rewritten(task)))
        return false;
    *read =
        (struct blocking_read){.kind = FILE_CMDLINE,
                               .spares_swap = is_refresh && scan->root.live && has_swap(scan, task),
                               .from = stat ? stat->arg_start : 0,
                               .to = stat ? stat->arg_end : 0,
                               .program = stat ? stat_program_mark(stat) : task->arguments.program};
    return true;
}

static void keep(struct scan *scan, struct task *task, const struct blocking_read *read, int result,
                 struct slice bytes)
{
    struct arguments_file *arguments = &task->arguments;
    if (result == READ_PENDING || is_shortage(result)) {
        // After an error the last bytes stand, which those of another program must not.
        if (task->arguments_state == ARGUMENTS_UNREAD)
            scan_keep(scan, result < 0 ? result : -ENOENT, SLICE(""), &arguments->kept);
        else if (read->program != arguments->program)
            scan_keep(scan, -ENOENT, SLICE(""), &arguments->kept);
        if (task->arguments_state != ARGUMENTS_READ) {
            task->arguments_state = ARGUMENTS_OUTDATED;
            task_mark_incomplete(task);
        }
        return;
    }
    if (result == READ_SWAPPED)
        return;
    scan_keep(scan, result, bytes, &arguments->kept);
    task->arguments_state = ARGUMENTS_READ;
    arguments->program = read->program;
    arguments->cpu_ns =
        task->gate.valid && read->late_ns == 0 && result == 0 ? task->gate.cpu_ns : 0;
    if (result == 0 && bytes.size == 0)
        task->identity = 0; // it is empty for a moment during exec
}

static void read_now(struct scan *scan, struct task *task, struct blocking_read *read)
{
    int result = blocking_read(scan, task, read);
    keep(scan, task, read, result, buffer_slice(&scan->bytes));
}

void arguments_update(struct scan *scan, struct task *task, const struct proc_stat *stat)
{
    struct blocking_read read;
    if (plan_read(scan, task, stat, &read))
        read_now(scan, task, &read);
}

void arguments_take_soon(struct scan *scan, struct task *task, const struct proc_stat *stat)
{
    struct blocking_read read;
    if (plan_read(scan, task, stat, &read)) {
        if (scan->queue.count == READ_QUEUE_SIZE)
            arguments_flush(scan);
        if (blocking_read_queue(scan, task, &read))
            return;
        read_now(scan, task, &read);
    }
    scan_offer_kept(scan, task, FILE_CMDLINE, &task->arguments.kept);
}

void arguments_flush(struct scan *scan)
{
    struct read_queue *queue = &scan->queue;
    blocking_reads_serve_queue(scan);
    for (size_t i = 0; i < queue->count; i++) {
        struct task *task = queue->tasks[i];
        struct read_job *job = &queue->jobs[i];
        keep(scan, task, &queue->reads[i], job->result, buffer_slice(&job->bytes));
        scan_offer_kept(scan, task, FILE_CMDLINE, &task->arguments.kept);
        buffer_done(&job->bytes);
    }
    queue->count = 0;
}

struct slice arguments_of(const struct task *task)
{
    const struct kept_file *kept = &task->arguments.kept;
    struct slice arguments;
    struct parse_error error;
    return kept->result < 0 || cmdline_parse(buffer_slice(&kept->bytes), &arguments, &error) < 0
               ? SLICE("")
               : arguments;
}
