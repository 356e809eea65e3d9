// Who a process or a thread is, from whichever of its files there are.
#include "engine/process_state.h"

#include "base/name_match.h"
#include "engine/units.h"

#include <stdlib.h>

#define KTHREADD_PID 2

// The files of one task that are held.
struct sources {
    const struct task_files *task;
    bool stat;
    bool status;
    bool comm;
};

int namespace_ids_assign(struct namespace_ids *to, const int32_t *ids, size_t count)
{
    if (count > to->count) {
        int32_t *grown = realloc(to->ids, count * sizeof *ids);
        if (!grown)
            return -ENOMEM;
        to->ids = grown;
    }
    if (count > 0)
        memcpy(to->ids, ids, count * sizeof *ids);
    to->count = count;
    return 0;
}

static int update_text(struct buffer *shown, struct slice text, bool *changed)
{
    if (slice_equals(buffer_slice(shown), text))
        return 0;
    *changed = true;
    return buffer_assign(shown, text);
}

static int update_ids(struct namespace_ids *shown, struct sources sources, bool *changed)
{
    const struct namespace_ids *now = &sources.task->nspid;
    size_t count = sources.status ? now->count : 0;
    if (count == shown->count &&
        (count == 0 || memcmp(shown->ids, now->ids, count * sizeof *now->ids) == 0))
        return 0;
    *changed = true;
    return namespace_ids_assign(shown, now->ids, count);
}

static bool kernel_name(struct sources sources, struct slice *name)
{
    const struct task_files *task = sources.task;
    bool from_status = sources.status && task->status.has_name;
    *name = sources.stat   ? buffer_slice(&task->stat_name)
            : from_status  ? buffer_slice(&task->status_name)
            : sources.comm ? buffer_slice(&task->comm)
                           : SLICE("");
    return sources.stat || from_status || sources.comm;
}

static void drop_unless_held(struct process_state *state, enum file_kind kind, struct buffer *text)
{
    if (text->size > 0 && !file_set_has(&state->files, kind)) {
        text->size = 0;
        state->has_new_text = true;
    }
}

static bool status_value(struct sources sources, enum status_field field, uint64_t *value)
{
    bool present = sources.status && status_has(&sources.task->status, field);
    if (present)
        *value = sources.task->status.values[field];
    return present;
}

bool state_is_reportable(const struct process_state *state)
{
    if ((state->files.held & ~BIT(FILE_FD_FOLDER)) != 0)
        return true;
    return state->view.threads.count > 0 || state->view.descriptors.count > 0;
}

bool state_start_ns(const struct process_state *state, const struct manifest *manifest,
                    uint64_t *start_ns)
{
    int64_t ns;
    if (!file_set_has(&state->files, FILE_STAT) ||
        !ticks_to_ns(state->task.stat.start_ticks, manifest->ticks_per_s, &ns))
        return false;
    *start_ns = (uint64_t)ns;
    return true;
}

static void update_parent_and_owner(struct process *view, struct sources sources)
{
    const struct stat_figures *stat = &sources.task->stat;
    uint64_t ppid = 0;
    uint64_t uid = 0;
    bool has_ppid = status_value(sources, STATUS_PPID, &ppid);
    if (sources.stat) {
        // A task that is being reaped prints a parent of 0 and no threads.
        has_ppid =
            !(stat->ppid == 0 && (stat->state == 'X' || stat->state == 'Z') && stat->threads == 0);
        ppid = (uint64_t)stat->ppid;
    }
    has_ppid = has_ppid && ppid <= INT32_MAX;
    bool has_uid = status_value(sources, STATUS_UID, &uid);

    if ((has_ppid && (!view->has_ppid || view->ppid != (int32_t)ppid)) ||
        (has_uid && (!view->has_uid || view->uid != uid)))
        view->announce = true;
    view->has_ppid = has_ppid;
    view->ppid = has_ppid ? (int32_t)ppid : 0;
    view->has_uid = has_uid;
    view->uid = (uint32_t)uid;
}

static void update_nature(struct process_state *state, struct sources sources)
{
    struct process *view = &state->view;
    const struct stat_figures *stat = &sources.task->stat;
    uint64_t threads = sources.stat ? (uint64_t)stat->threads : 0;
    if (!sources.stat)
        status_value(sources, STATUS_THREADS, &threads);
    int letter = sources.stat ? stat->state : sources.status ? sources.task->status.state : 0;
    bool is_zombie = (letter == 'Z' || letter == 'X') && threads <= 1;
    view->announce |= is_zombie != view->is_zombie;
    view->is_zombie = is_zombie;
    view->state = (char)letter;
    view->is_unexeced_fork = sources.stat && stat->is_unexeced_fork;

    // A stopped task shows its stop code there, and a reader without ptrace access gets 0.
    view->has_wait_status = is_zombie && sources.stat && stat->wait_status != 0;
    view->wait_status = view->has_wait_status ? stat->wait_status : 0;

    // Before Linux 2.6.27 the flag's bit had another meaning, so it counts only without memory.
    uint64_t kthread = 0;
    if (sources.stat)
        kthread = stat->is_kthread && stat->vsize_bytes == 0;
    else if (!status_value(sources, STATUS_KTHREAD, &kthread) && sources.status)
        kthread = !view->is_zombie && !status_has(&sources.task->status, STATUS_VM_SIZE_KB) &&
                  (view->ppid == KTHREADD_PID || view->key.pid == KTHREADD_PID);
    view->is_kthread = kthread != 0;

    uint64_t mark = sources.stat ? stat->program_mark : 0;
    if (mark != 0 && state->program_mark != 0 && mark != state->program_mark)
        view->announce = true;
    if (mark != 0)
        state->program_mark = mark;
}

int state_update_identity(struct process_state *state, bool restate)
{
    struct process *view = &state->view;
    struct sources sources = {&state->task, file_set_has(&state->files, FILE_STAT),
                              file_set_has(&state->files, FILE_STATUS),
                              file_set_has(&state->files, FILE_COMM)};
    drop_unless_held(state, FILE_CMDLINE, &view->arguments);
    drop_unless_held(state, FILE_EXE, &view->exe);
    drop_unless_held(state, FILE_CGROUP, &view->cgroup);
    view->announce = restate || state->has_new_text;
    state->has_new_text = false;
    if (restate)
        state->program_mark = 0;
    update_parent_and_owner(view, sources);
    update_nature(state, sources);

    struct slice arguments = buffer_slice(&view->arguments);
    struct slice name;
    bool has_name = kernel_name(sources, &name);
    if (!has_name && arguments.size > 0) {
        name = program_base_name(arguments);
        has_name = true;
    }
    view->announce |= has_name != view->has_name;
    view->has_name = has_name;

    int result = update_text(&view->name, name, &view->announce);
    return result < 0 ? result : update_ids(&view->nspid, sources, &view->announce);
}

int state_update_thread(struct thread_state *thread, bool restate)
{
    struct thread *view = &thread->view;
    struct sources sources = {&thread->task, file_set_has(&thread->files, FILE_THREAD_STAT),
                              file_set_has(&thread->files, FILE_THREAD_STATUS),
                              file_set_has(&thread->files, FILE_THREAD_COMM)};
    struct slice name;
    view->announce = restate;
    view->has_name = kernel_name(sources, &name);
    int result = update_text(&view->name, name, &view->announce);
    return result < 0 ? result : update_ids(&view->nstid, sources, &view->announce);
}

void state_update_mappings(struct process_state *state, const struct manifest *manifest,
                           bool restate)
{
    struct process *view = &state->view;
    bool was_present = view->mappings.present;
    view->mappings = (struct mappings){0};
    if (!file_set_has(&state->files, FILE_SMAPS) ||
        !(manifest->foreign || name_matches_list(manifest->maps, buffer_slice(&view->name),
                                                 buffer_slice(&view->arguments))))
        return;
    struct smaps_files *smaps = state->smaps;
    view->mappings = smaps->mappings;
    view->mappings.present = true;
    view->mappings.changed = restate || !was_present || smaps->hash != smaps->reported_hash;
    smaps->reported_hash = smaps->hash;
}
