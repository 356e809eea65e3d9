// smaps_rollup and smaps. Reading them walks the target's page tables under its lock, so they have
// a period and a time budget of their own. A read that overruns the budget is paid off later.
#include "sampler/scan.h"

#include "base/name_match.h"
#include "sampler/host.h"

#include <stdlib.h>

static bool list_has(const char *list, struct slice word)
{
    for (struct slice item; name_list_next(&list, &item);)
        if (slice_equals(item, word))
            return true;
    return false;
}

static bool wants_pss(const struct scan *scan, const struct task *task, struct slice name,
                      struct slice arguments, struct slice exe)
{
    const char *choice = scan->manifest->pss;
    return (list_has(choice, SLICE("all")) && task->pid != scan->root.self_pid) ||
           (list_has(choice, SLICE("apps")) &&
            slice_starts_with(program_base_name(exe), SLICE("app_process"))) ||
           name_matches_list(choice, name, arguments);
}

static void withdraw_both(struct scan *scan, struct task *task)
{
    const struct kept_file absent = {.result = -ENOENT};
    if (!task->slow)
        return;
    scan_offer_kept(scan, task, FILE_SMAPS_ROLLUP, &absent);
    scan_offer_kept(scan, task, FILE_SMAPS, &absent);
    task_drop_slow_files(task);
}

void slow_files_choose(struct scan *scan, struct task *task, struct slice name,
                       struct slice arguments, struct slice exe)
{
    bool pss = wants_pss(scan, task, name, arguments, exe);
    bool maps = name_matches_list(scan->manifest->maps, name, arguments);
    scan->stats.matched_pss |= pss;
    scan->stats.matched_maps |= maps;
    if ((!pss && !maps) || task_lacks_memory(task)) {
        withdraw_both(scan, task);
        return;
    }
    if (!task->slow)
        task->slow = calloc(1, sizeof *task->slow);
    if (!task->slow) {
        scan_fail(scan, -ENOMEM);
        return;
    }
    task->slow->wants_pss = pss;
    task->slow->wants_maps = maps;
}

static void repeat(struct scan *scan, struct task *task, enum file_kind kind,
                   const struct kept_file *file)
{
    if (!scan->is_key || *sent_as(scan, task, kind) == 0)
        return;
    scan_offer_kept(scan, task, kind, file);
    if (file->result == 0)
        scan_note(scan, NOTE_READ_AT, file_of(task, kind), task->slow->read_ns);
}

// False if it has to be tried again.
static bool take(struct scan *scan, struct task *task, enum file_kind kind, bool wanted,
                 struct kept_file *file)
{
    struct blocking_read read = {.kind = kind};
    int result = wanted ? blocking_read(scan, task, &read) : -ENOENT;
    if (result == READ_PENDING || is_shortage(result)) {
        repeat(scan, task, kind, file);
        return false;
    }
    scan_keep(scan, result, buffer_slice(&scan->bytes), file);
    scan_offer_kept(scan, task, kind, file);
    if (result == 0 && read.late_ns > 0)
        scan_note(scan, NOTE_READ_AT, file_of(task, kind), read.late_ns);
    return true;
}

static bool take_both(struct scan *scan, struct task *task)
{
    struct slow_files *slow = task->slow;
    bool has_rollup = task->late_read && task->late_read->kind == FILE_SMAPS;
    if (has_rollup)
        repeat(scan, task, FILE_SMAPS_ROLLUP, &slow->rollup);
    if (!has_rollup && !take(scan, task, FILE_SMAPS_ROLLUP, slow->wants_pss, &slow->rollup)) {
        repeat(scan, task, FILE_SMAPS, &slow->smaps);
        return false;
    }
    return take(scan, task, FILE_SMAPS, slow->wants_maps || slow->rollup.result == -ENOENT,
                &slow->smaps);
}

static void take_if_due(struct scan *scan, struct task *task, uint64_t now_ns)
{
    struct slow_files *slow = task->slow;
    // Half an interval early, or a period of whole intervals would often wait for one more.
    bool due = !slow->settled || now_ns - slow->read_ns + scan->manifest->interval_ns / 2 >=
                                     scan->options->smaps_period_ns;
    if (due && scan->smaps_credit_ns > 0) {
        uint64_t before_ns = host_boottime_ns();
        slow->settled = take_both(scan, task);
        scan->smaps_credit_ns -= (int64_t)(host_boottime_ns() - before_ns);
        scan->smaps_last_pid = task->pid;
        if (slow->settled)
            slow->read_ns = now_ns;
        return;
    }
    scan->stats.postponed_smaps += due;
    repeat(scan, task, FILE_SMAPS_ROLLUP, &slow->rollup);
    repeat(scan, task, FILE_SMAPS, &slow->smaps);
}

static void earn_credit(struct scan *scan, uint64_t now_ns)
{
    double budget = (double)scan->options->smaps_budget_ns;
    double periods = scan->smaps_credited_ns == 0 ? 1
                                                  : (double)(now_ns - scan->smaps_credited_ns) /
                                                        (double)scan->options->smaps_period_ns;
    double credit = (double)scan->smaps_credit_ns + budget * periods;
    scan->smaps_credit_ns = (int64_t)MIN(credit, budget);
    scan->smaps_credited_ns = now_ns;
}

void slow_files_take(struct scan *scan, uint64_t now_ns)
{
    if (!scan->manifest->pss[0] && !scan->manifest->maps[0])
        return;
    earn_credit(scan, now_ns);
    // Going on after the last one read gives every process its turn.
    int32_t last_pid = scan->smaps_last_pid;
    for (int wrapped = 0; wrapped <= 1; wrapped++) {
        IDMAP_FOR_EACH (struct task, task, &scan->tasks) {
            if (!task->slow || (task->pid <= last_pid) != wrapped)
                continue;
            if (task_lacks_memory(task))
                withdraw_both(scan, task);
            else
                take_if_due(scan, task, now_ns);
        }
    }
}
