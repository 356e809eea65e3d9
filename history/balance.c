#include "history/balance.h"

#include "history/history.h"

#define LEAST_LAZY_FREE (8 * (int64_t)MIB) // the machine's figure for it wavers

const enum metric outside_metrics[OUTSIDE_COUNT] = {
    [OUTSIDE_SHMEM] = METRIC_MACHINE_SHMEM,
    [OUTSIDE_SLAB] = METRIC_MACHINE_SLAB_UNRECLAIMABLE,
    [OUTSIDE_PAGE_TABLES] = METRIC_MACHINE_PAGE_TABLES,
    [OUTSIDE_KERNEL_STACK] = METRIC_MACHINE_KERNEL_STACK,
    [OUTSIDE_VMALLOC] = METRIC_MACHINE_VMALLOC_USED,
    [OUTSIDE_HUGETLB] = METRIC_MACHINE_HUGETLB,
    [OUTSIDE_SOCKETS] = METRIC_MACHINE_SOCKETS,
    [OUTSIDE_GPU] = METRIC_MACHINE_GPU_TOTAL,
};

static struct balance levels_now(const struct history *history, uint64_t ts_ns)
{
    const struct subject *machine = &history->machine.subject;
    const struct group *all = &history->groups.all;
    int64_t shmem = group_shmem(history, all);
    int64_t lazy_free = totals_of(&all->totals, PART_LAZY_FREE);
    struct balance levels = {
        .known = true,
        .to_ns = ts_ns,
        .machine = subject_last(machine, METRIC_MEMORY) + subject_last(machine, METRIC_SWAP_USED),
        .processes = totals_of(&all->totals, PART_ANON) + shmem - lazy_free,
    };
    if (!history->manifest.selection[0])
        levels.lazy_free = subject_last(machine, METRIC_LAZY_FREE) - lazy_free;
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++)
        levels.outside[kind] = subject_last(machine, outside_metrics[kind]);
    levels.outside[OUTSIDE_SHMEM] = MAX(0, levels.outside[OUTSIDE_SHMEM] - shmem);
    return levels;
}

void balance_log_update(struct history *history, uint64_t ts_ns)
{
    if (!subject_has(&history->machine.subject, METRIC_MEMORY))
        return;
    struct balance_log *log = &history->balance;
    struct balance now = levels_now(history, ts_ns);
    if (!log->first.known)
        log->first = log->peak = now;
    const struct group *all = &history->groups.all;
    if (totals_of(&all->totals, PART_PROCESSES) > 0 || all->process_count == 0)
        log->last = now;
    if (history->manifest.selection[0] ? now.processes > log->peak.processes
                                       : now.machine > log->peak.machine)
        log->peak = now;
}

static struct balance change_between(const struct balance *from, const struct balance *to)
{
    if (!from->known || !to->known || to->to_ns <= from->to_ns)
        return (struct balance){0};
    struct balance change = {
        .known = true,
        .from_ns = from->to_ns,
        .to_ns = to->to_ns,
        .machine = to->machine - from->machine,
        .processes = to->processes - from->processes,
        .lazy_free = to->lazy_free - from->lazy_free,
    };
    if (change.lazy_free > LEAST_LAZY_FREE && change.processes > 0)
        change.processes -= MIN(change.lazy_free, change.processes);
    change.unexplained = change.machine - change.processes;
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++)
        change.outside[kind] = to->outside[kind] - from->outside[kind];
    return change;
}

struct balance balance_to_end(const struct balance_log *log)
{
    return change_between(&log->first, &log->last);
}

struct balance balance_to_peak(const struct balance_log *log)
{
    return change_between(&log->first, &log->peak);
}
