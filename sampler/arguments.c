// cmdline. The kernel copies it from the process's own pages, and faults them in to do so. So it is
// kept, and a key frame reads it again only if the process has run and those pages are not in swap.
#include "sampler/scan.h"

#include "parsers/cmdline.h"
#include "parsers/program_mark.h"

static bool may_be_rewritten(const struct task *task)
{
    return !task->gate.valid || task->gate.cpu_ns != task->arguments.cpu_ns;
}

void arguments_update(struct scan *scan, struct task *task, const struct proc_stat *stat)
{
    struct arguments_file *arguments = &task->arguments;
    bool is_refresh = arguments->state == ARGUMENTS_READ;
    if (is_refresh && !(scan->is_key && may_be_rewritten(task)))
        return;
    uint64_t program = stat ? stat_program_mark(stat) : arguments->program;
    bool is_same_program = arguments->state != ARGUMENTS_UNREAD && program == arguments->program;
    struct blocking_read read = {.kind = FILE_CMDLINE,
                                 .spares_swap = is_refresh,
                                 .from = stat ? stat->arg_start : 0,
                                 .to = stat ? stat->arg_end : 0};
    int result = blocking_read(scan, task, &read);
    if (result == READ_PENDING || is_shortage(result)) {
        if (!is_same_program)
            scan_keep(scan, -ENOENT, &arguments->kept);
        arguments->state = is_refresh ? ARGUMENTS_READ : ARGUMENTS_OUTDATED;
        return;
    }
    if (result == READ_SWAPPED)
        return;
    scan_keep(scan, result, &arguments->kept);
    arguments->state = ARGUMENTS_READ;
    arguments->program = program;
    arguments->cpu_ns =
        task->gate.valid && read.late_ns == 0 && result == 0 ? task->gate.cpu_ns : 0;
    if (result == 0 && scan->bytes.size == 0)
        task->identity = 0; // it is empty for a moment during exec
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
