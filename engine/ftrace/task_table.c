#include "engine/ftrace/task_table.h"

void census_done(struct census *census)
{
    idmap_clear(&census->threads, NULL);
    idmap_clear(&census->processes, NULL);
    idmap_clear(&census->owners, NULL);
}

const struct process *census_sampled(const struct census *census, int32_t pid)
{
    const struct process *process = process_table_owner(census->context->processes, pid);
    return process && process->key.pid == pid ? process : NULL;
}

// 0 if nothing says.
static int32_t look_up_pid(const struct census *census, int32_t tid, int32_t tgid)
{
    const struct process *process = process_table_owner(census->context->processes, tid);
    if (process)
        return process->key.pid;
    if (tgid)
        return tgid;
    const struct directory_entry *entry = directory_find(census->directory, tid);
    return entry ? entry->tgid : 0;
}

// NULL if it has been forgotten.
static struct tracked_process *process_of(const struct census *census,
                                          const struct tracked_thread *thread)
{
    struct tracked_process *process = idmap_find(&census->processes, (uint64_t)thread->pid);
    return process && process->serial == thread->serial ? process : NULL;
}

static struct tracked_thread *enrol(struct census *census, int32_t tid,
                                    struct tracked_process *process)
{
    struct tracked_thread *thread = idmap_obtain(&census->threads, (uint64_t)tid, sizeof *thread);
    if (thread) {
        *thread = (struct tracked_thread){
            .pid = process->pid, .serial = process->serial, .is_active = true};
        process->live_threads++;
    }
    return thread;
}

// A process always has its main thread, which is taken to be alive until it exits.
static struct tracked_process *obtain_process(struct census *census, int32_t pid)
{
    struct tracked_process *process = idmap_find(&census->processes, (uint64_t)pid);
    if (process)
        return process;
    census_remove(census, pid);
    process = idmap_obtain(&census->processes, (uint64_t)pid, sizeof *process);
    if (!process)
        return NULL;
    process->pid = pid;
    process->serial = ++census->serials;
    return enrol(census, pid, process) ? process : NULL;
}

int census_add(struct census *census, int32_t tid, int32_t pid, struct task *out)
{
    census_remove(census, tid);
    struct tracked_process *process = obtain_process(census, pid);
    if (!process)
        return -ENOMEM;
    struct tracked_thread *thread =
        tid == pid ? idmap_find(&census->threads, (uint64_t)tid) : enrol(census, tid, process);
    if (!thread)
        return -ENOMEM;
    *out = (struct task){thread, process};
    return 0;
}

int census_meet(struct census *census, int32_t tid, int32_t tgid, struct task *out)
{
    struct tracked_thread *thread = idmap_find(&census->threads, (uint64_t)tid);
    struct tracked_process *process = thread ? process_of(census, thread) : NULL;
    bool is_in_doubt = !process || thread->pid_is_guessed || (tgid && thread->has_exited);
    int32_t pid = is_in_doubt ? look_up_pid(census, tid, tgid) : process->pid;
    if (process && (pid == 0 || pid == process->pid)) {
        thread->is_active = true;
        *out = (struct task){thread, process};
    } else {
        int result = census_add(census, tid, pid ? pid : tid, out);
        if (result < 0)
            return result;
    }
    out->thread->pid_is_guessed = pid == 0;
    return 0;
}

void census_set_exited(struct task task, bool has_exited)
{
    if (task.thread->has_exited == has_exited)
        return;
    task.thread->has_exited = has_exited;
    if (has_exited)
        task.process->live_threads--;
    else
        task.process->live_threads++;
}

void census_remove(struct census *census, int32_t tid)
{
    struct tracked_thread *thread = idmap_find(&census->threads, (uint64_t)tid);
    if (!thread)
        return;
    struct tracked_process *process = process_of(census, thread);
    if (process && process->pid == tid) {
        census_unbind(census, process);
        idmap_remove(&census->processes, process);
    } else if (process) {
        census_set_exited((struct task){thread, process}, true);
    }
    idmap_remove(&census->threads, thread);
}

void census_sweep(struct census *census)
{
    if (census->threads.count < census->swept_count + LIMIT_TRACKED_TASKS)
        return;
    IDMAP_FOR_EACH (struct tracked_thread, thread, &census->threads) {
        struct tracked_thread *leader = idmap_find(&census->threads, (uint64_t)thread->pid);
        if (thread->is_active && leader)
            leader->is_active = true;
    }
    IDMAP_FOR_EACH (struct tracked_thread, thread, &census->threads) {
        int32_t tid = (int32_t)idmap_id(thread);
        if (thread->is_active || process_table_owner(census->context->processes, tid))
            thread->is_active = false;
        else
            census_remove(census, tid);
    }
    census->swept_count = census->threads.count;
}

// An event's name holds until the next scan of /proc, which makes up for a rename that was lost.
struct slice census_name(const struct census *census, struct tracked_process *process,
                         uint64_t ts_ns)
{
    bool is_scanned = process->named_ns < census->sampled_ns && census->sampled_ns <= ts_ns;
    if (process->named_ns == 0 || is_scanned) {
        const struct process *sampled = census_sampled(census, process->pid);
        const struct directory_entry *entry = directory_find(census->directory, process->pid);
        if (sampled && sampled->has_name)
            process->name = task_name_of(buffer_slice(&sampled->name));
        else if (entry && entry->has_name && process->named_ns == 0 && !process->is_named_by_line)
            process->name = entry->name;
    }
    return task_name_slice(&process->name);
}

int census_report(const struct census *census, struct tracked_process *process,
                  struct derived_counter counter)
{
    const struct sink *sink = census->context->sink;
    if (!sink->derived)
        return 0;
    counter.of_process = true;
    counter.pid = process->pid;
    counter.forked_at_ns = process->forked_at_ns;
    counter.name = census_name(census, process, counter.ts_ns);
    return sink->derived(sink->context, &counter);
}

struct tracked_process *census_owner(const struct census *census, uint32_t mm_id)
{
    struct tracked_process **owner = idmap_find(&census->owners, mm_id);
    return owner ? *owner : NULL;
}

void census_unbind(struct census *census, const struct tracked_process *process)
{
    struct tracked_process **owner = idmap_find(&census->owners, process->mm_id);
    if (owner && *owner == process)
        idmap_remove(&census->owners, owner);
}

int census_bind(struct census *census, struct tracked_process *process, uint32_t mm_id)
{
    if (process->mm_id != mm_id)
        census_unbind(census, process);
    struct tracked_process **owner = idmap_obtain(&census->owners, mm_id, sizeof(void *));
    if (!owner)
        return -ENOMEM;
    *owner = process;
    process->mm_id = mm_id;
    return 0;
}
