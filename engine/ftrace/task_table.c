#include "engine/ftrace/task_table.h"

#include "engine/selection.h"

void task_table_done(struct task_table *task_table)
{
    idmap_clear(&task_table->threads, NULL);
    idmap_clear(&task_table->processes, NULL);
    idmap_clear(&task_table->owners, NULL);
    idmap_clear(&task_table->selected, NULL);
}

const struct process *task_table_sampled(const struct task_table *task_table, int32_t pid)
{
    const struct process *process = process_table_owner(task_table->context->processes, pid);
    return process && process->key.pid == pid ? process : NULL;
}

// 0 if nothing says.
static int32_t look_up_pid(const struct task_table *task_table, int32_t tid, int32_t tgid)
{
    const struct process *process = process_table_owner(task_table->context->processes, tid);
    if (process)
        return process->key.pid;
    if (tgid)
        return tgid;
    const struct task_names_entry *entry = task_names_find(task_table->task_names, tid);
    return entry ? entry->tgid : 0;
}

// NULL if it has been forgotten.
static struct tracked_process *process_of(const struct task_table *task_table,
                                          const struct tracked_thread *thread)
{
    struct tracked_process *process = idmap_find(&task_table->processes, (uint64_t)thread->pid);
    return process && process->serial == thread->serial ? process : NULL;
}

static struct tracked_thread *enrol(struct task_table *task_table, int32_t tid,
                                    struct tracked_process *process)
{
    struct tracked_thread *thread =
        idmap_obtain(&task_table->threads, (uint64_t)tid, sizeof *thread);
    if (thread) {
        *thread = (struct tracked_thread){
            .pid = process->pid, .serial = process->serial, .is_active = true};
        process->live_threads++;
    }
    return thread;
}

// A process always has its main thread, which is taken to be alive until it exits.
static struct tracked_process *obtain_process(struct task_table *task_table, int32_t pid)
{
    struct tracked_process *process = idmap_find(&task_table->processes, (uint64_t)pid);
    if (process)
        return process;
    task_table_remove(task_table, pid);
    process = idmap_obtain(&task_table->processes, (uint64_t)pid, sizeof *process);
    if (!process)
        return NULL;
    process->pid = pid;
    process->serial = ++task_table->serials;
    return enrol(task_table, pid, process) ? process : NULL;
}

int task_table_add(struct task_table *task_table, int32_t tid, int32_t pid, struct task *out)
{
    task_table_remove(task_table, tid);
    struct tracked_process *process = obtain_process(task_table, pid);
    if (!process)
        return -ENOMEM;
    struct tracked_thread *thread = tid == pid ? idmap_find(&task_table->threads, (uint64_t)tid)
                                               : enrol(task_table, tid, process);
    if (!thread)
        return -ENOMEM;
    *out = (struct task){thread, process};
    return 0;
}

int task_table_meet(struct task_table *task_table, int32_t tid, int32_t tgid, struct task *out)
{
    struct tracked_thread *thread = idmap_find(&task_table->threads, (uint64_t)tid);
    struct tracked_process *process = thread ? process_of(task_table, thread) : NULL;
    bool is_in_doubt = !process || thread->pid_is_guessed || (tgid && thread->has_exited);
    int32_t pid = is_in_doubt ? look_up_pid(task_table, tid, tgid) : process->pid;
    if (process && (pid == 0 || pid == process->pid)) {
        thread->is_active = true;
        *out = (struct task){thread, process};
    } else {
        int result = task_table_add(task_table, tid, pid ? pid : tid, out);
        if (result < 0)
            return result;
    }
    out->thread->pid_is_guessed = pid == 0;
    return 0;
}

void task_table_set_exited(struct task task, bool has_exited)
{
    if (task.thread->has_exited == has_exited)
        return;
    task.thread->has_exited = has_exited;
    if (has_exited)
        task.process->live_threads--;
    else
        task.process->live_threads++;
}

void task_table_remove(struct task_table *task_table, int32_t tid)
{
    struct tracked_thread *thread = idmap_find(&task_table->threads, (uint64_t)tid);
    if (!thread)
        return;
    struct tracked_process *process = process_of(task_table, thread);
    if (process && process->pid == tid) {
        task_table_unbind(task_table, process);
        idmap_remove(&task_table->processes, process);
    } else if (process) {
        task_table_set_exited((struct task){thread, process}, true);
    }
    idmap_remove(&task_table->threads, thread);
}

void task_table_sweep(struct task_table *task_table)
{
    if (task_table->threads.count < task_table->swept_count + LIMIT_TRACKED_TASKS)
        return;
    IDMAP_FOR_EACH (struct tracked_thread, thread, &task_table->threads) {
        struct tracked_thread *leader = idmap_find(&task_table->threads, (uint64_t)thread->pid);
        if (thread->is_active && leader)
            leader->is_active = true;
    }
    IDMAP_FOR_EACH (struct tracked_thread, thread, &task_table->threads) {
        int32_t tid = (int32_t)idmap_id(thread);
        if (thread->is_active || process_table_owner(task_table->context->processes, tid))
            thread->is_active = false;
        else
            task_table_remove(task_table, tid);
    }
    task_table->swept_count = task_table->threads.count;
}

// An event's name holds until the next scan of /proc, which makes up for a rename that was lost.
struct slice task_table_name(const struct task_table *task_table, struct tracked_process *process,
                             uint64_t ts_ns)
{
    bool is_scanned = process->named_ns < task_table->sampled_ns && task_table->sampled_ns <= ts_ns;
    if (process->named_ns == 0 || is_scanned) {
        const struct process *sampled = task_table_sampled(task_table, process->pid);
        const struct task_names_entry *entry =
            task_names_find(task_table->task_names, process->pid);
        if (sampled && sampled->has_name)
            process->name = task_name_of(buffer_slice(&sampled->name));
        else if (entry && entry->has_name && process->named_ns == 0 && !process->is_named_by_line)
            process->name = entry->name;
    }
    return task_name_slice(&process->name);
}

int task_table_add_sample(struct task_table *task_table, const struct frame_changes *sample)
{
    const struct manifest *manifest = task_table->context->manifest;
    const struct frame *frame = sample->frame;
    if (manifest->ftrace[0] && manifest->selection[0]) {
        if (frame->kind == FRAME_KEY)
            IDMAP_FOR_EACH (uint64_t, until_ns, &task_table->selected)
                if (*until_ns < task_table->sampled_ns)
                    idmap_remove(&task_table->selected, until_ns);
        for (size_t i = 0; i < sample->gone_count; i++) {
            uint64_t *until_ns = idmap_find(&task_table->selected, (uint64_t)sample->gone[i].pid);
            if (until_ns)
                *until_ns = MIN(*until_ns, frame->end_ns);
        }
        for (size_t i = 0; i < sample->changed_count; i++) {
            if (sample->changed[i]->is_unselected)
                continue;
            uint64_t *until_ns = idmap_obtain(
                &task_table->selected, (uint64_t)sample->changed[i]->key.pid, sizeof *until_ns);
            if (!until_ns)
                return -ENOMEM;
            *until_ns = UINT64_MAX;
        }
    }
    if (frame->kind != FRAME_EXTRA) {
        task_table->sampled_ns = frame->start_ns;
        task_table->sample_end_ns = frame->end_ns;
    }
    return 0;
}

bool task_table_is_selected(const struct task_table *task_table, struct tracked_process *process,
                            uint64_t ts_ns)
{
    const struct manifest *manifest = task_table->context->manifest;
    if (!manifest->selection[0])
        return true;
    const uint64_t *until_ns = idmap_find(&task_table->selected, (uint64_t)process->pid);
    if (until_ns && ts_ns <= *until_ns)
        return true;
    // A child that lives through a sample and is not in it has left its parent's cgroup.
    if (process->forked_at_ns < task_table->sampled_ns && task_table->sample_end_ns < ts_ns)
        process->has_selected_parent = false;
    return process->has_selected_parent ||
           selection_names_task(manifest, process->pid, 0,
                                task_table_name(task_table, process, ts_ns), SLICE(""), SLICE(""));
}

int32_t task_table_identify(const struct task_table *task_table, int32_t tid, int32_t tgid,
                            struct task_name *name)
{
    const struct tracked_thread *thread = idmap_find(&task_table->threads, (uint64_t)tid);
    int32_t pid =
        thread && !thread->pid_is_guessed ? thread->pid : look_up_pid(task_table, tid, tgid);
    struct tracked_process unknown = {.pid = pid ? pid : tid};
    struct tracked_process *process = idmap_find(&task_table->processes, (uint64_t)unknown.pid);
    *name = task_name_of(task_table_name(task_table, process ? process : &unknown, 0));
    return unknown.pid;
}

int task_table_report(const struct task_table *task_table, struct tracked_process *process,
                      struct derived_counter counter)
{
    const struct sink *sink = task_table->context->sink;
    if (!sink->derived)
        return 0;
    if (counter.metric != METRIC_NONE)
        counter.counter = metric_table[counter.metric].name;
    counter.of_process = true;
    counter.is_unselected = !task_table_is_selected(task_table, process, counter.ts_ns);
    counter.pid = process->pid;
    counter.forked_at_ns = process->forked_at_ns;
    counter.name = task_table_name(task_table, process, counter.ts_ns);
    return sink->derived(sink->context, &counter);
}

struct tracked_process *task_table_owner(const struct task_table *task_table, uint32_t mm_id)
{
    struct tracked_process **owner = idmap_find(&task_table->owners, mm_id);
    return owner ? *owner : NULL;
}

void task_table_unbind(struct task_table *task_table, const struct tracked_process *process)
{
    struct tracked_process **owner = idmap_find(&task_table->owners, process->mm_id);
    if (owner && *owner == process)
        idmap_remove(&task_table->owners, owner);
}

int task_table_bind(struct task_table *task_table, struct tracked_process *process, uint32_t mm_id)
{
    if (process->mm_id != mm_id)
        task_table_unbind(task_table, process);
    struct tracked_process **owner = idmap_obtain(&task_table->owners, mm_id, sizeof(void *));
    if (!owner)
        return -ENOMEM;
    *owner = process;
    process->mm_id = mm_id;
    return 0;
}
