// One process, read in full. Nothing is sent until its main files are all in hand, so a process
// that vanishes half-way is simply gone.
#include "sampler/scan.h"

#include "parsers/program_mark.h"

struct visit {
    struct scan *scan;
    struct task *task;
    bool is_guest;
    bool returning; // it was known before, and so has run or changed since
    int stat_result;
    bool understood;
    struct proc_stat stat;
    bool cpu_moved;
    bool renewed; // its name or program may be new
    bool has_updated_arguments;
};

// In a plain folder, any file may be missing from a process that is there.
static bool has_vanished(const struct visit *visit, int result)
{
    return visit->scan->root.live && is_vanished(result);
}

// Most processes sleep, and for them the gate's two descriptors are enough. Those that run may
// hold two more, while that leaves the gates theirs.
static int *held_slot(const struct visit *visit, int *slot)
{
    const struct scan *scan = visit->scan;
    bool room = 4 * scan->tasks.count <= scan->root.held.most;
    bool busy = visit->returning && !scan->is_key && visit->task->selected && room;
    return *slot != NOT_HELD || busy || (visit->task->selected && !gate_is_usable(scan)) ? slot
                                                                                         : NULL;
}

static void read_stat(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    struct parse_error error;
    visit->returning = task->known;
    gate_set_clock(scan, task);
    if (task->selected)
        gate_set_memory(scan, task);
    visit->stat_result =
        scan_read(scan, file_of(task, FILE_STAT), 0, held_slot(visit, &task->stat_fd), &scan->stat);
    visit->understood =
        visit->stat_result == 0 && stat_parse(buffer_slice(&scan->stat), &visit->stat, &error) == 0;
}

// A held descriptor fails once its process is gone, even if the pid is in use again.
static bool pid_was_reused(const struct visit *visit)
{
    const struct task *task = visit->task;
    if (visit->stat_result == -ESRCH)
        return task->known;
    return visit->understood && task->known && visit->stat.start_ticks != task->start_ticks;
}

static uint64_t identity_of(const struct proc_stat *stat)
{
    uint64_t program = stat_program_mark(stat);
    // Where the addresses are hidden from us, any page fault may have been an exec.
    return fingerprint_of(stat->name) + (program ? program : stat->minor_faults);
}

static void learn_from_stat(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    const struct proc_stat *stat = &visit->stat;
    visit->cpu_moved = visit->renewed = true;
    if (!visit->understood)
        return;

    bool exited = stat->state == 'Z' || stat->state == 'X';
    if (exited && stat->threads <= 1)
        scan_fail(scan, LIST_PUSH(&scan->ended, task->pid));
    int32_t stand_in = exited && stat->threads > 1 ? threads_find_stand_in(scan, task) : 0;
    bool has_memory = stat->vsize_bytes > 0;
    // A zombie's cmdline is empty: what it was stays until the next key frame.
    visit->renewed = !task->known || !scan->root.live ||
                     (stand_in != 0 && stand_in != task->stand_in) ||
                     (has_memory && identity_of(stat) != task->identity);
    visit->cpu_moved = !task->known || stat->utime_ticks + stat->stime_ticks != task->cpu_ticks;

    task->parent_watched &= stat->ppid == task->ppid;
    task->known = true;
    task->ppid = (int32_t)stat->ppid;
    task->start_ticks = stat->start_ticks;
    task->cpu_ticks = stat->utime_ticks + stat->stime_ticks;
    task->identity = identity_of(stat);
    task->stand_in = stand_in;
    task->has_memory = has_memory;
}

static struct slice read_arguments(struct visit *visit)
{
    if (!visit->has_updated_arguments)
        arguments_update(visit->scan, visit->task, visit->understood ? &visit->stat : NULL);
    visit->has_updated_arguments = true;
    return arguments_of(visit->task);
}

// A folder without stat, such as an sos report, has the name in status.
static struct slice read_name(struct visit *visit, char *storage, size_t capacity)
{
    struct proc_status status;
    if (visit->understood)
        return visit->stat.name;
    if (!scan_read_status(visit->scan, file_of(visit->task, FILE_STATUS), &status) ||
        !status.has_name)
        return SLICE("");
    return (struct slice){storage, status_unescape_name(status.escaped_name, storage, capacity)};
}

static void match_name(struct visit *visit)
{
    const struct selection *selection = &visit->scan->options->selection;
    char storage[FILE_PATH_SIZE];
    struct slice name = read_name(visit, storage, sizeof storage);
    visit->task->name_matches = selection_matches_name(selection, name, read_arguments(visit));
}

static void take_kinds(struct visit *visit, const struct kind_list *kinds, int32_t through)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    for (size_t i = 0; i < kinds->count; i++)
        scan_take(scan, file_of(task, kinds->items[i]), through,
                  sent_as(scan, task, kinds->items[i]));
}

static void choose_slow_files(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    char storage[FILE_PATH_SIZE];
    struct slice name = read_name(visit, storage, sizeof storage);
    int exe =
        scan_take(scan, file_of(task, FILE_EXE), task->stand_in, sent_as(scan, task, FILE_EXE));
    if (task->selected && !scan->met_shortage)
        slow_files_choose(scan, task, name, arguments_of(task),
                          exe == 0 ? buffer_slice(&scan->bytes) : SLICE(""));
    if (task->slow && visit->renewed && scan->root.live)
        task->slow->settled = false;
}

static void take_identity(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    const struct manifest *manifest = scan->manifest;
    bool wants_slow = manifest->pss[0] || manifest->maps[0];
    if (wants_slow || visit->has_updated_arguments || visit->is_guest) {
        read_arguments(visit);
        scan_offer_kept(scan, task, FILE_CMDLINE, &task->arguments.kept);
    } else {
        arguments_take_soon(scan, task, visit->understood ? &visit->stat : NULL);
    }
    take_kinds(visit, &scan->when_renewed, task->stand_in);
    task->was_identified = true;
    if (wants_slow)
        choose_slow_files(visit);
    else if (manifest->fds || manifest->threads)
        scan_take(scan, file_of(task, FILE_EXE), task->stand_in, sent_as(scan, task, FILE_EXE));
}

static bool take_main_files(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    int status = scan_read(scan, file_of(task, FILE_STATUS), 0, held_slot(visit, &task->status_fd),
                           &scan->status);
    scan->has_status = status == 0;
    gate_watch_adjustment(scan, task);
    int adj = scan_read(scan, file_of(task, FILE_OOM_SCORE_ADJ), 0,
                        task->selected ? &task->gate.adj_fd : NULL, &scan->bytes);
    if (has_vanished(visit, status) || adj == -ESRCH)
        return false;

    task->sent = true;
    scan_offer(scan, file_of(task, FILE_STAT), visit->stat_result, buffer_slice(&scan->stat),
               sent_as(scan, task, FILE_STAT));
    scan_offer(scan, file_of(task, FILE_STATUS), status, buffer_slice(&scan->status),
               sent_as(scan, task, FILE_STATUS));
    scan_offer(scan, file_of(task, FILE_OOM_SCORE_ADJ), adj, buffer_slice(&scan->bytes),
               sent_as(scan, task, FILE_OOM_SCORE_ADJ));
    if (!scan->root.live && (status == -ENOENT || *sent_as(scan, task, FILE_STATM) != 0))
        scan_take(scan, file_of(task, FILE_STATM), 0, sent_as(scan, task, FILE_STATM));
    return true;
}

static void take_details(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    take_kinds(visit, &scan->when_active, 0);
    threads_take(scan, task, visit->cpu_moved);
    bool is_kthread =
        visit->understood && !task->has_memory && (visit->stat.flags & STAT_FLAG_KTHREAD);
    if ((scan->manifest->fds || scan->manifest->gpu) && !is_kthread)
        descriptors_take(scan, task);
}

static bool examine(struct visit *visit)
{
    struct scan *scan = visit->scan;
    struct task *task = visit->task;
    read_stat(visit);
    if (pid_was_reused(visit)) {
        task_reset(scan, task);
        read_stat(visit);
    }
    if (has_vanished(visit, visit->stat_result))
        return false;

    bool memory_gated = task->selected && task->has_memory;
    learn_from_stat(visit);
    bool unreadable = visit->returning && scan->root.live && !visit->understood;
    if (visit->renewed && !unreadable && task->arguments_state == ARGUMENTS_READ)
        task->arguments_state = ARGUMENTS_OUTDATED;
    bool identity_is_due = visit->renewed || scan->is_key || task->was_incomplete;
    if (scan->options->selection.name_count > 0 && identity_is_due && !unreadable)
        match_name(visit);
    bool was_selected = task->selected;
    task->selected = selection_admits(scan, task);
    if (!task->selected && !visit->is_guest) {
        // A guest stays, unread, until the next key frame.
        if (was_selected || scan->is_key)
            task_withdraw(scan, task);
        return true;
    }
    if (task->selected && !memory_gated)
        gate_set_memory(scan, task);
    task->gate.valid &= task->stand_in == 0; // its statm is all zeros

    bool first = !task->sent || !was_selected;
    visit->cpu_moved |= first;
    if (!take_main_files(visit))
        return false;
    if (identity_is_due || first)
        take_identity(visit);
    if (task->selected)
        take_details(visit);
    return true;
}

void examine_process(struct scan *scan, struct task *task, bool guest)
{
    struct visit visit = {.scan = scan, .task = task, .is_guest = guest};
    scan->met_shortage = scan->has_status = false;
    task->was_incomplete = task->is_incomplete;
    task->is_incomplete = task->was_identified = false;
    if (examine(&visit)) {
        if (scan->met_shortage)
            task_mark_incomplete(task);
    } else {
        task_reset(scan, task);
        task->gone = true;
    }
    task->examined_in = scan->serial;
}
