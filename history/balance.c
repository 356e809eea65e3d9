#include "history/balance.h"

#include "history/history.h"

#include <stdlib.h>

#define AGREEMENT_SHARE 10                 // one part in as many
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

// Processes are read later than meminfo, and one that grows fast has taken more by then.
static int64_t anon_of_processes(const struct history *history)
{
    const struct subject *machine = &history->machine.subject;
    int64_t anon = totals_of(&history->groups.all.totals, PART_ANON);
    int64_t all = subject_last(machine, METRIC_MACHINE_ANON_PAGES);
    return all > 0 ? MIN(anon, all + subject_last(machine, METRIC_SWAP_USED)) : anon;
}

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
        .processes = anon_of_processes(history) + shmem - lazy_free,
    };
    levels.swap = subject_last(machine, METRIC_SWAP_USED);
    levels.unseen_anon =
        subject_last(machine, METRIC_MACHINE_ANON_PAGES) + levels.swap - anon_of_processes(history);
    if (!history->manifest.selection[0])
        levels.lazy_free = subject_last(machine, METRIC_LAZY_FREE) - lazy_free;
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++)
        levels.outside[kind] = subject_last(machine, outside_metrics[kind]);
    levels.outside[OUTSIDE_SHMEM] = MAX(0, levels.outside[OUTSIDE_SHMEM] - shmem);
    return levels;
}

// The pages of a dying process leave its figures a moment before they are free.
static bool is_higher(const struct balance *now, const struct balance *peak)
{
    int64_t let_go = peak->processes + peak->unseen_anon - now->processes - now->unseen_anon;
    return now->machine - peak->machine > MAX(0, let_go / 4);
}

void balance_log_update(struct history *history, uint64_t ts_ns)
{
    if (!subject_has(&history->machine.subject, METRIC_MEMORY))
        return;
    struct balance_log *log = &history->balance;
    struct balance now = levels_now(history, ts_ns);
    int64_t anon = subject_last(&history->machine.subject, METRIC_MACHINE_ANON_PAGES);
    log->has_every_process |=
        anon > 0 && now.unseen_anon < anon / AGREEMENT_SHARE && !history->manifest.selection[0];
    if (!log->first.known)
        log->first = log->peak = now;
    const struct group *all = &history->groups.all;
    if (totals_of(&all->totals, PART_PROCESSES) > 0 || all->process_count == 0)
        log->last = now;
    if (history->manifest.selection[0] ? now.processes > log->peak.processes
                                       : is_higher(&now, &log->peak))
        log->peak = now;
}

static struct balance change_until(const struct balance_log *log, const struct balance *to)
{
    const struct balance *from = &log->first;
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
    // A process may die between the reads, and before Linux 6.2 its counters lag. Swap also holds
    // the pages of tmpfs.
    int64_t unseen = to->unseen_anon - from->unseen_anon;
    if (log->has_every_process && llabs(to->swap - from->swap) < llabs(unseen) / AGREEMENT_SHARE)
        change.processes += unseen;
    if (change.lazy_free > LEAST_LAZY_FREE && change.processes > 0)
        change.processes -= MIN(change.lazy_free, change.processes);
    change.unexplained = change.machine - change.processes;
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++)
        change.outside[kind] = to->outside[kind] - from->outside[kind];
    return change;
}

struct balance balance_to_end(const struct balance_log *log)
{
    return change_until(log, &log->last);
}

struct balance balance_to_peak(const struct balance_log *log)
{
    return change_until(log, &log->peak);
}
