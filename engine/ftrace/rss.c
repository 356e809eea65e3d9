#include "engine/ftrace/rss.h"

// A fork or an exec ends well within this of the last page that it adds.
#define STRAY_MM_LIFE_NS NS_PER_S

static const struct {
    enum metric metric;
    const char *name; // of one that the table lacks
} member_counters[RSS_MEMBER_COUNT] = {
    [RSS_FILE] = {METRIC_RSS_FILE, NULL},
    [RSS_ANON] = {METRIC_RSS_ANON, NULL},
    [RSS_SWAP] = {METRIC_SWAP, NULL},
    [RSS_SHMEM] = {METRIC_RSS_SHMEM, NULL},
    [RSS_UNRECLAIMABLE] = {METRIC_NONE, "mem.unreclaimable"},
    [RSS_UNKNOWN] = {METRIC_NONE, "mem.unknown"},
};

struct size {
    enum rss_member member;
    int64_t bytes;
};

static void sizes_set(struct rss_sizes *sizes, struct size size)
{
    sizes->known |= 1U << size.member;
    sizes->bytes[size.member] = size.bytes;
}

static bool is_empty(const struct rss_sizes *sizes)
{
    for (size_t i = 0; i < RSS_MEMBER_COUNT; i++)
        if (sizes->bytes[i] != 0)
            return false;
    return true;
}

// Reports the members in the mask `always`, and any other that has changed.
static int publish(struct task_table *task_table, struct tracked_process *process, uint64_t always,
                   uint64_t ts_ns)
{
    for (enum rss_member member = 0; member < RSS_MEMBER_COUNT; member++) {
        struct size size = {member, process->sizes.bytes[member]};
        if (!(always & BIT(member)) && size.bytes == process->reported.bytes[member])
            continue;
        sizes_set(&process->reported, size);
        int result =
            task_table_report(task_table, process,
                              (struct derived_counter){.ts_ns = ts_ns,
                                                       .metric = member_counters[member].metric,
                                                       .counter = member_counters[member].name,
                                                       .value = size.bytes});
        if (result < 0)
            return result;
    }
    return 0;
}

static int set_size(struct task_table *task_table, struct tracked_process *process,
                    struct size size, uint64_t ts_ns)
{
    sizes_set(&process->sizes, size);
    return publish(task_table, process, BIT(size.member), ts_ns);
}

// Forks and execs only add pages. Reclaim, which also works on the mms of others, takes them away.
static bool is_being_filled(const struct stray_mm *stray, uint64_t ts_ns)
{
    return stray->id && !stray->has_shrunk && ts_ns - stray->ts_ns < STRAY_MM_LIFE_NS;
}

static void note_stray(struct task_table *task_table, struct stray_mm *stray, uint32_t mm_id,
                       struct size size, uint64_t ts_ns)
{
    if (stray->id != mm_id || ts_ns - stray->ts_ns >= STRAY_MM_LIFE_NS || is_empty(&stray->sizes))
        *stray = (struct stray_mm){.id = mm_id};
    stray->has_shrunk |= size.bytes < stray->sizes.bytes[size.member];
    stray->is_interrupted = false;
    stray->ts_ns = ts_ns;
    stray->events++;
    sizes_set(&stray->sizes, size);
    task_table->context->totals->rss_unknown_owners++;
}

// The process starts afresh in another mm: the stray one, or else one that is not known yet.
static int move_in(struct task_table *task_table, struct tracked_process *process,
                   struct stray_mm *stray)
{
    struct stray_mm taken = *stray;
    *stray = (struct stray_mm){0};
    task_table->context->totals->rss_unknown_owners -= taken.events;
    task_table_unbind(task_table, process);
    process->mm_id = 0;
    process->lender = 0;
    process->is_leaving_mm = false;
    process->sizes = taken.sizes;
    return taken.id ? task_table_bind(task_table, process, taken.id) : 0;
}

static int move_in_and_publish(struct task_table *task_table, struct tracked_process *process,
                               struct stray_mm *stray, uint64_t ts_ns)
{
    int result = move_in(task_table, process, stray);
    return result < 0 ? result : publish(task_table, process, process->sizes.known, ts_ns);
}

// The process that lent the running one the mm `mm_id`, or NULL if the mm is its own.
static struct tracked_process *lender_of(const struct task_table *task_table, struct task running,
                                         uint32_t mm_id)
{
    if (!running.process->lender || running.thread->stray.id == mm_id)
        return NULL;
    struct tracked_process *lender =
        idmap_find(&task_table->processes, (uint64_t)running.process->lender);
    if (!lender || lender->live_threads == 0)
        return NULL;
    // A lender that has been quiet so far has no known mm. It is this one, until the exec.
    bool is_unknown = lender->mm_id == 0 && running.process->mm_id == 0 &&
                      running.process->named_ns == running.process->forked_at_ns;
    return lender->mm_id == mm_id || is_unknown ? lender : NULL;
}

static int change_current_mm(struct task_table *task_table, struct task running, uint32_t mm_id,
                             struct size size, uint64_t ts_ns)
{
    struct stray_mm *stray = &running.thread->stray;
    struct tracked_process *process = lender_of(task_table, running, mm_id);
    int result = 0;
    stray->is_interrupted = true;
    task_table_set_exited(running, false); // a thread that execs takes over the main thread's tid
    if (!process) {
        process = running.process;
        process->lender = 0;
        if (stray->id == mm_id || (process->mm_id && process->mm_id != mm_id))
            result =
                move_in(task_table, process, stray->id == mm_id ? stray : &(struct stray_mm){0});
    }
    process->is_leaving_mm = false;
    if (result == 0)
        result = task_table_bind(task_table, process, mm_id);
    return result < 0 ? result : set_size(task_table, process, size, ts_ns);
}

static void begin_leaving(struct tracked_process *process)
{
    if (!process->is_leaving_mm)
        process->before_leaving = process->sizes;
    process->is_leaving_mm = true;
}

// A thread sees its own process's mm as another's only once it has left it, by exit or by exec.
static int tear_down(struct task_table *task_table, struct task running, struct size size,
                     uint64_t ts_ns)
{
    struct stray_mm *stray = &running.thread->stray;
    if (!running.process->is_leaving_mm && !is_being_filled(stray, ts_ns))
        *stray = (struct stray_mm){0};
    begin_leaving(running.process);

    // With a new mm waiting this looks like an exec. If it is not, the exit reports the sizes.
    sizes_set(&running.process->sizes, size);
    if (stray->id && !running.thread->has_exited)
        return 0;
    return publish(task_table, running.process, BIT(size.member), ts_ns);
}

static int change_other_mm(struct task_table *task_table, struct task running, uint32_t mm_id,
                           struct size size, uint64_t ts_ns)
{
    struct tracked_process *owner = task_table_owner(task_table, mm_id);
    if (owner == running.process)
        return tear_down(task_table, running, size, ts_ns);

    // An mm that its owner has left cannot grow, so the id now stands for a new one.
    if (owner && owner->is_leaving_mm &&
        (owner->live_threads == 0 || size.bytes > owner->sizes.bytes[size.member])) {
        task_table_unbind(task_table, owner);
        owner = NULL;
    }
    if (owner)
        return set_size(task_table, owner, size, ts_ns);
    note_stray(task_table, &running.thread->stray, mm_id, size, ts_ns);
    running.process->filler = (int32_t)idmap_id(running.thread);
    return 0;
}

// A thread that execs waits for the main thread to exit, and goes on under its tid.
static void follow_exec_by_thread(struct task_table *task_table, struct task running,
                                  uint64_t ts_ns)
{
    if (!running.thread->has_exited || (int32_t)idmap_id(running.thread) != running.process->pid)
        return;
    struct tracked_thread *filler =
        idmap_find(&task_table->threads, (uint64_t)running.process->filler);
    if (!filler || filler->serial != running.process->serial || filler->has_exited ||
        !is_being_filled(&filler->stray, ts_ns))
        return;
    running.thread->stray = filler->stray;
    filler->stray = (struct stray_mm){0};
    task_table_set_exited(running, false);
    task_table_set_exited((struct task){filler, running.process}, true);
}

// On all but recent kernels, a kernel thread that borrows an mm reports it as its own.
static bool can_own_mm(const struct task_table *task_table, const struct tracked_process *process)
{
    const struct process *sampled =
        process->mm_id ? NULL : task_table_sampled(task_table, process->pid);
    return process->pid != 0 && !(sampled && sampled->is_kthread);
}

int rss_track_change(struct task_table *task_table, struct task running,
                     const struct moment *moment)
{
    struct ftrace_totals *totals = task_table->context->totals;
    const struct rss_change *change = &moment->rss;
    if (change->size_bytes < 0) {
        totals->rss_negative_sizes++;
        return 0;
    }
    bool is_known = change->member >= 0 && change->member < RSS_UNKNOWN;
    struct size size = {is_known ? (enum rss_member)change->member : RSS_UNKNOWN,
                        change->size_bytes};
    totals->rss_unknown_members += !is_known;

    follow_exec_by_thread(task_table, running, moment->ts_ns);
    bool is_own = change->is_current && can_own_mm(task_table, running.process);
    if (change->has_mm)
        return (is_own ? change_current_mm : change_other_mm)(task_table, running, change->mm_id,
                                                              size, moment->ts_ns);
    if (is_own)
        return set_size(task_table, running.process, size, moment->ts_ns);
    totals->rss_unknown_owners++;
    return 0;
}

int rss_track_fork(struct task_table *task_table, struct task parent, struct task child,
                   const struct moment *moment)
{
    struct stray_mm *stray = &parent.thread->stray;
    if (moment->clone_flags & CLONE_SHARES_MM) {
        child.process->lender =
            parent.process->lender ? parent.process->lender : parent.process->pid;
        return 0;
    }
    if (!is_being_filled(stray, moment->ts_ns) || stray->is_interrupted ||
        task_table_owner(task_table, stray->id))
        return 0;
    return move_in_and_publish(task_table, child.process, stray, moment->ts_ns);
}

int rss_track_rename(struct task_table *task_table, struct task task, uint64_t ts_ns)
{
    struct stray_mm *stray = &task.thread->stray;
    task_table_set_exited(task, false);
    if (stray->id && task_table_owner(task_table, stray->id))
        *stray = (struct stray_mm){0};
    if (task.process->is_leaving_mm || (task.process->lender && is_being_filled(stray, ts_ns)))
        return move_in_and_publish(task_table, task.process, stray, ts_ns);
    return 0;
}

int rss_track_exit(struct task_table *task_table, struct task task, const struct moment *moment)
{
    task_table_set_exited(task, true);
    if (task.process->live_threads > 0 && !task.process->is_leaving_mm)
        return 0;
    if (moment->exit_precedes_teardown)
        begin_leaving(task.process);
    else
        task_table_unbind(task_table, task.process);
    return publish(task_table, task.process, 0, moment->ts_ns);
}

bool rss_resident_bytes(const struct task_table *task_table, const struct tracked_process *process,
                        int64_t *bytes)
{
    static const struct {
        enum rss_member member;
        enum metric counter;
    } parts[] = {
        {RSS_FILE, METRIC_RSS_FILE}, {RSS_ANON, METRIC_RSS_ANON}, {RSS_SHMEM, METRIC_RSS_SHMEM}};
    const struct rss_sizes *sizes =
        process->is_leaving_mm ? &process->before_leaving : &process->sizes;
    const struct process *sampled = task_table_sampled(task_table, process->pid);
    bool is_known = false;
    int64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t part;
        if (sizes->known & BIT(parts[i].member))
            part = sizes->bytes[parts[i].member];
        else if (sampled && (sampled->counters.present & BIT(parts[i].counter)))
            part = sampled->counters.values[parts[i].counter];
        else
            continue;
        if (__builtin_add_overflow(total, part, &total))
            return false;
        is_known = true;
    }
    *bytes = total;
    return is_known;
}
