// Decides which processes a frame looks at.
#include "sampler/scan.h"

#include "base/io.h"
#include "sampler/listing.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct sampler {
    struct scan scan;
    struct listing listing; // for the coming scan
    struct buffer cpu_times;
    int cpu_times_result;
};

// The process that a thread belongs to, or 0.
static int32_t read_tgid(struct scan *scan, int32_t tid)
{
    struct proc_status status;
    bool known =
        scan_read_status(scan, (struct file_id){.kind = FILE_STATUS, .pid = tid}, &status) &&
        (status.present & BIT(STATUS_TGID));
    return known ? (int32_t)status.values[STATUS_TGID] : 0;
}

static bool process_exists(const struct scan *scan, int32_t pid)
{
    char name[16];
    snprintf(name, sizeof name, "%d", pid);
    return faccessat(scan->root.fd, name, F_OK, 0) == 0 || errno != ENOENT;
}

static int check_selection(struct scan *scan)
{
    const struct selection *selection = &scan->options->selection;
    const char *root = scan->options->proc_root;
    if (selection->own_descendants && scan->root.self_pid == 0)
        return failure_set(scan->failure, -EINVAL,
                           "%s does not show our own processes, so COMMAND cannot be followed",
                           root);
    for (size_t i = 0; i < selection->pid_count && scan->root.live; i++) {
        int32_t pid = selection->pids[i];
        int32_t tgid = read_tgid(scan, pid);
        if (tgid != 0 && tgid != pid)
            return failure_set(scan->failure, -EINVAL,
                               "%d is a thread of process %d; use --pid %d --threads", pid, tgid,
                               tgid);
    }
    bool any = !scan->root.live;
    for (size_t i = 0; i < selection->pid_count; i++)
        any |= process_exists(scan, selection->pids[i]);
    if (!any && selection_is_only_pids(selection))
        return failure_set(scan->failure, -ESRCH, "there is no process %d in %s",
                           selection->pids[0], root);
    return scan->error;
}

static void give_slot(struct scan *scan, enum file_kind kind, bool is_read)
{
    if (is_read && scan->slots[kind] == 0)
        scan->slots[kind] = ++scan->slot_count;
}

// A task has room only for the kinds that this recording reads.
static void give_slots(struct scan *scan)
{
    static const enum file_kind always[] = {FILE_STAT, FILE_STATUS, FILE_CMDLINE,
                                            FILE_OOM_SCORE_ADJ, FILE_CGROUP};
    const struct manifest *manifest = scan->manifest;
    bool has_slow = manifest->pss[0] || manifest->maps[0];
    for (size_t i = 0; i < COUNT_OF(always); i++)
        give_slot(scan, always[i], true);
    for (size_t i = 0; i < scan->when_active.count; i++)
        give_slot(scan, scan->when_active.items[i], true);
    for (size_t i = 0; i < scan->when_renewed.count; i++)
        give_slot(scan, scan->when_renewed.items[i], true);
    give_slot(scan, FILE_STATM, !scan->root.live); // for a folder that has no status
    give_slot(scan, FILE_FD_FOLDER, manifest->fds || manifest->gpu);
    give_slot(scan, FILE_EXE, manifest->fds || manifest->threads || has_slow);
    give_slot(scan, FILE_SMAPS_ROLLUP, has_slow);
    give_slot(scan, FILE_SMAPS, has_slow);
}

static int open_roots(struct scan *scan)
{
    const struct sampler_options *options = scan->options;
    int result = proc_root_open(options->proc_root, &scan->root);
    if (result < 0)
        return failure_set_errno(scan->failure, result, "cannot read %s", options->proc_root);
    give_slots(scan);
    scan->stats.hides_processes = scan->root.live && !process_exists(scan, 1);
    if (scan->manifest->time_in_state && options->sys_root) {
        scan->sys_fd = open(options->sys_root, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (scan->sys_fd < 0)
            return failure_set_errno(scan->failure, -errno, "cannot read %s", options->sys_root);
    }
    result = check_selection(scan);
    scan_leave_process(scan);
    return result < 0 ? result : selection_start(scan);
}

static struct kind_list list_kinds(enum file_reading when, const struct manifest *manifest)
{
    struct kind_list kinds = {0};
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        if (file_kinds[kind].scope != SCOPE_PROCESS || !file_kind_is_due(kind, when, manifest))
            continue;
        assert(kind < PROCESS_FILE_KINDS && !(file_kinds[kind].traits & TRAIT_MAY_BLOCK));
        kinds.items[kinds.count++] = kind;
    }
    return kinds;
}

int sampler_new(const struct sampler_options *options, const struct manifest *manifest,
                struct frame_consumer consumer, struct failure *failure, struct sampler **out)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return -ENOMEM;
    sampler->scan = (struct scan){.options = options,
                                  .manifest = manifest,
                                  .consumer = consumer,
                                  .failure = failure,
                                  .sys_fd = -1,
                                  .folder_fd = -1,
                                  .when_active = list_kinds(READ_WHEN_ACTIVE, manifest),
                                  .when_renewed = list_kinds(READ_WHEN_RENEWED, manifest)};
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
        sampler->scan.machine_fds[kind] = NOT_HELD;
    change_hints_init(&sampler->scan.hints, options->light);
    int result = open_roots(&sampler->scan);
    if (result < 0)
        sampler_free(sampler);
    else
        *out = sampler;
    return result;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    struct scan *scan = &sampler->scan;
    change_hints_done(&scan->hints); // with all its watches at once
    IDMAP_FOR_EACH (struct task, task, &scan->tasks)
        task_done(scan, task);
    idmap_clear(&scan->tasks, NULL);
    scan_leave_process(scan);
    read_thread_free(scan->read_thread);
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
        held_release(&scan->root.held, &scan->machine_fds[kind]);
    held_done(&scan->root.held);
    fd_close(&scan->root.fd);
    fd_close(&scan->sys_fd);
    struct buffer *buffers[] = {&scan->bytes, &scan->stat, &scan->status, &sampler->cpu_times};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_done(buffers[i]);
    free(scan->notes.items);
    free(scan->ended.items);
    free(scan->numbers.items);
    listing_done(&sampler->listing);
    free(sampler);
}

const struct proc_root *sampler_root(const struct sampler *sampler)
{
    return &sampler->scan.root;
}

struct held_descriptors *sampler_held(struct sampler *sampler)
{
    return &sampler->scan.root.held;
}

void sampler_reread_cgroups(struct sampler *sampler)
{
    sampler->scan.moves.are_anybodys = true;
}

bool sampler_wants_members(const struct sampler *sampler)
{
    return moves_want_members(&sampler->scan);
}

void sampler_see_members(struct sampler *sampler, struct slice pids)
{
    moves_see_members(&sampler->scan, pids);
}

const struct sampler_stats *sampler_stats(const struct sampler *sampler)
{
    return &sampler->scan.stats;
}

int sampler_list(struct sampler *sampler, bool for_key)
{
    struct scan *scan = &sampler->scan;
    sampler->cpu_times_result =
        scan_read_at(scan, scan->root.fd, "stat", FILE_CPU_TIMES,
                     &scan->machine_fds[FILE_CPU_TIMES], &sampler->cpu_times);
    struct slice stat =
        sampler->cpu_times_result == 0 ? buffer_slice(&sampler->cpu_times) : SLICE("");
    int result = gate_is_usable(scan)
                     ? listing_update(&sampler->listing, &scan->root, stat, for_key)
                     : listing_take_whole(&sampler->listing, &scan->root);
    if (scan->error < 0 || result == 0)
        return scan->error;
    if (scan->serial == 0 || !is_shortage(result))
        return failure_set_errno(scan->failure, result, "cannot list %s", scan->options->proc_root);
    scan->stats.failed_listings++; // the processes that we know are still sampled
    return SAMPLER_SHORTAGE;
}

static void begin_frame(struct scan *scan, const struct frame *frame)
{
    scan->serial++;
    scan->is_key = frame->kind == FRAME_KEY;
    scan->waited_ns = 0;
    scan->notes.count = 0;
    for (size_t i = 0; i < frame->note_count; i++)
        scan_fail(scan, LIST_PUSH(&scan->notes, frame->notes[i]));
}

static int end_frame(struct scan *scan, struct frame *frame)
{
    scan_leave_process(scan);
    frame->notes = scan->notes.items;
    frame->note_count = scan->notes.count;
    return scan->error;
}

static void remove_task(struct scan *scan, struct task *task)
{
    task_reset(scan, task);
    idmap_remove(&scan->tasks, task);
}

static bool is_worth_tracking(const struct selection *selection, int32_t pid)
{
    return !selection_is_only_pids(selection) || selection_has_pid(selection, pid);
}

static void adopt_listing(struct scan *scan, const struct listing *listing)
{
    if (listing->is_whole) {
        IDMAP_FOR_EACH (struct task, task, &scan->tasks)
            if (!numbers_contain(&listing->pids, task->pid))
                remove_task(scan, task);
    }
    for (size_t i = 0; i < listing->pids.count; i++)
        if (is_worth_tracking(&scan->options->selection, listing->pids.items[i]))
            task_obtain(scan, listing->pids.items[i]);
}

static void examine_or_remove(struct scan *scan, struct task *task, bool guest)
{
    examine_process(scan, task, guest);
    if (task->gone)
        remove_task(scan, task);
}

// A sleeping process is given a new parent without running.
static void examine_orphans(struct scan *scan)
{
    if (scan->ended.count > 0 && gate_is_usable(scan)) {
        struct numbers parents = scan->ended;
        scan->ended = (struct numbers){0};
        numbers_sort(&parents);
        IDMAP_FOR_EACH (struct task, task, &scan->tasks) {
            if (!task->known || !numbers_contain(&parents, task->ppid))
                continue;
            if (task->examined_in == scan->serial)
                task->gate.valid = false; // its parent died since, and a file is sent once a frame
            else
                examine_or_remove(scan, task, false);
        }
        free(parents.items);
    } else {
        scan->ended.count = 0;
    }
}

static bool needs_examining(struct scan *scan, struct task *task)
{
    if (scan->is_key || gate_has_moved(scan, task))
        return true;
    // Others can move a sleeping process between cgroups.
    return scan->options->selection.cgroup_count > 0 &&
           selection_admits(scan, task) != task->selected;
}

int sampler_scan(struct sampler *sampler, struct frame *frame)
{
    struct scan *scan = &sampler->scan;
    begin_frame(scan, frame);
    machine_files_take(scan, sampler->cpu_times_result, buffer_slice(&sampler->cpu_times));
    adopt_listing(scan, &sampler->listing);
    IDMAP_FOR_EACH (struct task, task, &scan->tasks) {
        task_prefetch_after(scan, task);
        if (scan->error == 0 && needs_examining(scan, task))
            examine_or_remove(scan, task, false);
    }
    examine_orphans(scan);
    arguments_flush(scan);
    moves_take(scan);
    slow_files_take(scan, frame->start_ns);
    blocking_reads_note_stuck(scan);
    scan->stats.lacks_time_in_state = scan->sought_time_in_state && !scan->saw_time_in_state;
    return end_frame(scan, frame);
}

static void serve(struct scan *scan, const struct demand *demand)
{
    int32_t pid =
        idmap_find(&scan->tasks, (uint64_t)demand->tid) && demand->kind == DEMAND_DESCRIPTOR
            ? demand->tid
            : read_tgid(scan, demand->tid);
    struct task *task = pid > 0 ? task_obtain(scan, pid) : NULL;
    if (!task)
        return;
    bool needs_process = !task->sent || (demand->kind == DEMAND_TASK && demand->tid == pid);
    if (needs_process && task->examined_in != scan->serial) {
        task->identity = 0;
        examine_process(scan, task, true);
    }
    if (task->gone)
        remove_task(scan, task);
    else if (demand->kind == DEMAND_TASK && demand->tid != pid)
        threads_take_one(scan, task, demand->tid);
    else if (demand->kind == DEMAND_DESCRIPTOR && task->selected)
        descriptors_take_one(scan, task, demand->fd);
}

int sampler_serve(struct sampler *sampler, struct demands demands, struct frame *frame)
{
    struct scan *scan = &sampler->scan;
    begin_frame(scan, frame);
    for (size_t i = 0; i < demands.count && scan->error == 0; i++)
        serve(scan, &demands.items[i]);
    return end_frame(scan, frame);
}
