#include "sampler/scan.h"

#include "base/name_match.h"
#include "parsers/cgroup.h"

#include <stdio.h>

#define MAX_UNSEEN_ANCESTORS 64

static bool is_everything(const struct selection *selection)
{
    return selection->pid_count + selection->name_count + selection->cgroup_count == 0 &&
           !selection->own_descendants;
}

bool selection_is_only_pids(const struct selection *selection)
{
    return selection->pid_count > 0 && selection->name_count + selection->cgroup_count == 0 &&
           !selection->own_descendants;
}

bool selection_has_pid(const struct selection *selection, int32_t pid)
{
    for (size_t i = 0; i < selection->pid_count; i++)
        if (selection->pids[i] == pid)
            return true;
    return false;
}

bool selection_matches_name(const struct selection *selection, struct slice name,
                            struct slice arguments)
{
    for (size_t i = 0; i < selection->name_count; i++)
        if (name_matches(selection->names[i], name, arguments))
            return true;
    return false;
}

static int32_t read_parent(struct scan *scan, int32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "%d/stat", pid);
    struct proc_stat stat;
    struct parse_error error;
    if (scan_read_at(scan, scan->root.fd, path, FILE_STAT, NULL, &scan->bytes) < 0 ||
        stat_parse(buffer_slice(&scan->bytes), &stat, &error) < 0)
        return 0;
    return (int32_t)stat.ppid;
}

// We may have children already: the jobs of a shell that became us.
int selection_start(struct scan *scan)
{
    if (!scan->options->selection.own_descendants)
        return 0;
    int result = folder_list_numbers(scan->root.fd, ".", &scan->numbers);
    if (result < 0)
        return failure_set_errno(scan->failure, result, "cannot list %s", scan->options->proc_root);
    for (size_t i = 0; i < scan->numbers.count; i++) {
        struct task *task = task_obtain(scan, scan->numbers.items[i]);
        if (task)
            task->lineage = LINEAGE_OTHER;
    }
    return scan->error;
}

// We adopt orphans, so a descendant's line of parents always leads to us. Once pids have wrapped,
// a child can be met before its parent.
static enum lineage find_lineage(struct scan *scan, const struct task *task)
{
    int32_t ancestor = task->ppid;
    for (int unseen = 0; ancestor > 0 && unseen < MAX_UNSEEN_ANCESTORS; unseen++) {
        if (ancestor == scan->root.self_pid)
            return LINEAGE_COMMAND;
        const struct task *seen = idmap_find(&scan->tasks, (uint64_t)ancestor);
        if (seen && seen->lineage != LINEAGE_UNKNOWN)
            return seen->lineage;
        ancestor = read_parent(scan, ancestor);
    }
    return LINEAGE_UNKNOWN;
}

static bool is_in_cgroup(struct scan *scan, const struct task *task)
{
    const struct selection *selection = &scan->options->selection;
    if (selection->cgroup_count == 0)
        return false;
    int result = scan_read(scan, file_of(task, FILE_CGROUP), 0, NULL, &scan->bytes);
    if (result < 0)
        return task->selected && !is_vanished(result);
    for (size_t i = 0; i < selection->cgroup_count; i++)
        if (cgroup_is_under(buffer_slice(&scan->bytes), slice_of(selection->cgroups[i])))
            return true;
    return false;
}

bool selection_admits(struct scan *scan, struct task *task)
{
    const struct selection *selection = &scan->options->selection;
    if (selection->own_descendants && task->lineage == LINEAGE_UNKNOWN)
        task->lineage = find_lineage(scan, task);
    return is_everything(selection) || task->lineage == LINEAGE_COMMAND || task->name_matches ||
           selection_has_pid(selection, task->pid) || is_in_cgroup(scan, task);
}
