#include "history/group/sharing.h"

#include "history/amount.h"

// Pools are named by subjects' ids, or with this by the pid of a parent that was not recorded.
#define UNSEEN_PARENT BIT(56)

static int64_t figure(const struct process *now, enum metric metric)
{
    return amount_of(metric_get(&now->counters, metric));
}

static bool has(const struct process *now, enum metric metric)
{
    return metric_is_present(&now->counters, metric);
}

static int64_t faults_of(const struct process *now)
{
    return figure(now, METRIC_MINOR_FAULTS) + figure(now, METRIC_MAJOR_FAULTS);
}

static int64_t anon_of(const struct process_history *process)
{
    const struct subject *subject = &process->subject;
    if (!subject_has(subject, METRIC_PRIVATE))
        return subject_last(subject, METRIC_MEMORY);
    return subject_last(subject, METRIC_RSS_ANON) + subject_last(subject, METRIC_SWAP);
}

static bool runs_fork(const struct process_history *process, const struct process *now)
{
    return now->is_unexeced_fork || process->is_fork;
}

static void stand_alone(struct process_history *process)
{
    struct membership *member = &process->membership;
    member->is_forked = false;
    member->family = member->heap = process->subject.id;
    member->program = 0;
    member->inherited = member->faults_at_fork = 0;
}

static uint64_t program_of(const struct process_history *process)
{
    if (process->membership.program)
        return process->membership.program;
    return process->name_group ? process->name_group->subject.id : process->subject.id;
}

// A daemon is a fork too, but its parent by now is whoever adopted it.
static bool could_be_forked_from(const struct process *now, const struct process *parent_now)
{
    if (now->exe.size > 0 && parent_now->exe.size > 0)
        return slice_equals(buffer_slice(&now->exe), buffer_slice(&parent_now->exe));
    return slice_equals(buffer_slice(&now->name), buffer_slice(&parent_now->name)) ||
           (now->is_unexeced_fork && now->ppid != 1);
}

static void inherit_heap(struct process_history *process, const struct process *now,
                         struct process_history *parent, const struct process *parent_now)
{
    struct membership *member = &process->membership;
    struct membership *elder = &parent->membership;
    int64_t mapped_since = MAX(0, figure(now, METRIC_VIRT) - figure(parent_now, METRIC_VIRT));
    member->inherited = MAX(0, MIN(anon_of(process) - mapped_since, anon_of(parent)));
    // A process is in one pool only: that of its parent, unless it has passed on far more.
    if (!elder->is_forked || member->inherited > 2 * elder->inherited) {
        elder->heap = parent->subject.id;
        elder->inherited = MAX(elder->inherited, member->inherited);
    }
    if (elder->heap == parent->subject.id)
        elder->faults_at_fork = faults_of(parent_now);
    member->heap = elder->heap;
}

void sharing_inherit(struct process_history *process, const struct process *now,
                     struct process_history *parent, const struct process *parent_now)
{
    struct membership *member = &process->membership;
    stand_alone(process);
    if (!parent && now->is_unexeced_fork && now->ppid > 1) {
        member->is_forked = true;
        member->family = member->heap = UNSEEN_PARENT | (uint32_t)now->ppid;
        member->inherited = anon_of(process);
    }
    if (!parent || !could_be_forked_from(now, parent_now))
        return;
    member->is_forked = runs_fork(process, now);
    if (member->is_forked || process->name_group == parent->name_group) {
        member->family = parent->membership.family;
        member->program = program_of(parent);
    }
    if (member->is_forked)
        inherit_heap(process, now, parent, parent_now);
}

// On both sides of a fork, a process has no more pages of its own than its faults since gave it.
static int64_t still_inherited(const struct process_history *process, const struct process *now,
                               uint64_t page_bytes)
{
    const struct membership *member = &process->membership;
    int64_t anon = anon_of(process);
    if (!has(now, METRIC_MINOR_FAULTS) && member->heap != process->subject.id)
        return 0;
    double faults = (double)MAX(0, faults_of(now) - member->faults_at_fork);
    return MAX(0, MIN(member->inherited, anon - amount_round(faults * (double)page_bytes)));
}

// PSS may be older than RSS, and kernels before 5.3 do not split it.
static void use_pss(const struct process_history *process, const struct process *now,
                    struct usage *usage)
{
    int64_t swap = subject_last(&process->subject, METRIC_SWAP);
    int64_t pss = MIN(figure(now, METRIC_PSS), subject_last(&process->subject, METRIC_RSS));
    int64_t anon =
        has(now, METRIC_PSS_ANON) ? figure(now, METRIC_PSS_ANON) : anon_of(process) - swap;
    int64_t shmem = figure(now, has(now, METRIC_PSS_SHMEM) ? METRIC_PSS_SHMEM : METRIC_RSS_SHMEM);
    anon = MAX(0, MIN(anon, pss));
    shmem = MIN(shmem, pss - anon);
    if (has(now, METRIC_SWAP_PSS))
        swap = MIN(swap, figure(now, METRIC_SWAP_PSS));
    int64_t taken_since = 0;
    if (has(now, METRIC_SMAPS_RSS))
        taken_since = MAX(0, MIN(figure(now, METRIC_RSS) - figure(now, METRIC_SMAPS_RSS),
                                 figure(now, METRIC_RSS_ANON) - anon));
    usage->parts[PART_ANON].own = anon + swap + taken_since;
    usage->parts[PART_SHMEM].own = shmem;
    usage->parts[PART_FILE].own = pss - anon - shmem;
    usage->parts[PART_LAZY_FREE].own = MIN(anon, figure(now, METRIC_LAZY_FREE));
}

static void use_estimate(const struct process_history *process, const struct process *now,
                         uint64_t page_bytes, struct usage *usage)
{
    const struct membership *member = &process->membership;
    int64_t inherited = still_inherited(process, now, page_bytes);
    usage->parts[PART_ANON].own = anon_of(process) - inherited;
    usage->parts[PART_ANON].shared = inherited;
    usage->parts[PART_ANON].pool = member->heap;
    usage->parts[PART_FILE].shared = figure(now, METRIC_RSS_FILE);
    usage->parts[PART_FILE].pool = program_of(process);
    usage->parts[PART_SHMEM].shared = figure(now, METRIC_RSS_SHMEM);
    usage->parts[PART_SHMEM].pool = member->family;
}

static void take_from(int64_t *left, int64_t *part)
{
    *part = MIN(*part, *left);
    *left -= *part;
}

// Its figures were not all read at one moment, and need not add up.
static void fit_into(int64_t bytes, struct usage *usage)
{
    for (enum part part = PART_ANON; part <= PART_SHMEM; part++) {
        take_from(&bytes, &usage->parts[part].own);
        take_from(&bytes, &usage->parts[part].shared);
    }
}

struct usage sharing_usage(struct process_history *process, const struct process *now,
                           uint64_t page_bytes)
{
    struct usage usage = {0};
    usage.parts[now->is_zombie ? PART_ZOMBIES : PART_PROCESSES].own = 1;
    if (process->membership.is_forked && !runs_fork(process, now))
        stand_alone(process);
    int64_t bytes = figure(now, has(now, METRIC_RSS) ? METRIC_RSS : METRIC_SMAPS_RSS) +
                    figure(now, has(now, METRIC_SWAP) ? METRIC_SWAP : METRIC_SMAPS_SWAP);
    if (bytes == 0 || now->is_kthread)
        return usage;
    if (has(now, METRIC_PSS))
        use_pss(process, now, &usage);
    else
        use_estimate(process, now, page_bytes, &usage);
    fit_into(bytes, &usage);
    return usage;
}
