#include "history/group/membership.h"

#include "base/name_match.h"
#include "history/amount.h"
#include "history/group/restarts.h"
#include "history/group/sharing.h"
#include "history/history.h"

// How far up a new process's ancestors are looked for, where they are new too.
#define MAX_NEW_ANCESTORS 64

static const struct usage nothing;

// A sum of these tells one set of processes from another.
static uint64_t fingerprint_of(const struct process_history *process)
{
    uint64_t mixed = process->subject.id * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 29) * (mixed | 1);
}

static int recount(struct history *history, struct group *group, const struct usage *before,
                   const struct usage *after)
{
    int result = totals_update(&group->totals, before, after);
    return result < 0 ? result : group_index_touch(&history->groups, group);
}

static int join(struct history *history, const struct process_history *process, struct group *group)
{
    group->process_count++;
    group->fingerprint += fingerprint_of(process);
    return recount(history, group, &nothing, &process->membership.usage);
}

static int quit(struct history *history, const struct process_history *process, struct group *group)
{
    group->process_count--;
    group->fingerprint -= fingerprint_of(process);
    return recount(history, group, &process->membership.usage, &nothing);
}

// The groups that are around both the old and the new one see no change.
static int move(struct history *history, struct process_history *process, struct group **place,
                struct group *to)
{
    if (!to)
        return -ENOMEM;
    struct group *from = *place;
    to->references++;
    if (from)
        from->references--;
    *place = to;
    int result = 0;
    for (struct group *left = from; left && !group_contains(left, to) && result == 0;
         left = left->parent)
        result = quit(history, process, left);
    for (; to && !group_contains(to, from) && result == 0; to = to->parent)
        result = join(history, process, to);
    return result;
}

static int set_usage(struct history *history, struct process_history *process,
                     const struct usage *usage)
{
    struct membership *member = &process->membership;
    if (member->touched == 0 && memcmp(&member->usage, usage, sizeof *usage) == 0)
        return 0;
    struct group_index *index = &history->groups;
    struct group *const innermost[] = {&index->all, process->cgroup, process->name_group,
                                       process->tree};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(innermost); i++) {
        for (struct group *group = innermost[i]; group && result == 0; group = group->parent) {
            if (group == &index->all || group->subject.kind == SUBJECT_CGROUP)
                amount_add(&group->touched_bytes, member->touched);
            result = recount(history, group, &member->usage, usage);
        }
    }
    for (size_t i = 0; i < member->globs.count && result == 0; i++)
        result = recount(history, member->globs.items[i], &member->usage, usage);
    member->usage = *usage;
    member->touched = 0;
    return result;
}

static int match_globs(struct history *history, struct process_history *process)
{
    struct membership *member = &process->membership;
    int result = 0;
    while (member->globs.count > 0 && result == 0)
        result = quit(history, process, member->globs.items[--member->globs.count]);
    for (size_t i = 0; i < history->groups.globs.count && result == 0; i++) {
        struct group *group = history->groups.globs.items[i];
        if (!name_matches(group->glob, process_history_name(process),
                          buffer_slice(&process->arguments)))
            continue;
        result = LIST_PUSH(&member->globs, group);
        if (result == 0)
            result = join(history, process, group);
    }
    return result;
}

static int follow_name(struct history *history, struct process_history *process)
{
    struct slice name = process_history_name(process);
    struct group *group = process->name_group;
    if (name.size == 0 || (group && slice_equals(buffer_slice(&group->subject.name), name)))
        return 0;
    int result =
        move(history, process, &process->name_group, group_index_obtain_name(history, name));
    return result == 0 && process->membership.is_root
               ? buffer_assign(&process->tree->subject.name, name)
               : result;
}

// On its way out a process shows a removed cgroup as deleted, and in version 1 any as the root.
static int follow_cgroup(struct history *history, struct process_history *process,
                         const struct process *now)
{
    struct slice path = buffer_slice(&now->cgroup);
    bool is_ending = now->is_zombie || metric_get(&now->counters, METRIC_VIRT) <= 0;
    if (is_ending && slice_ends_with(path, SLICE(" (deleted)")))
        path.size -= strlen(" (deleted)");
    if (is_ending && slice_equals(path, SLICE("/")) && (process->cgroup || now->is_zombie))
        return 0;
    const struct group *group = process->cgroup;
    if (path.size == 0 || (group && slice_equals(buffer_slice(&group->subject.name), path)))
        return 0;
    return move(history, process, &process->cgroup, group_index_obtain_cgroup(history, path));
}

static int follow_identity(struct history *history, struct process_history *process,
                           const struct process *now)
{
    int result = follow_name(history, process);
    if (result == 0)
        result = follow_cgroup(history, process, now);
    return result < 0 ? result : match_globs(history, process);
}

static struct process_history *parent_of(const struct history *history,
                                         const struct process_history *process)
{
    struct process_history *parent = process_index_owner(&history->processes, process->ppid, 0);
    bool is_parent = parent && parent != process && parent->present && !parent->is_kthread &&
                     (!process->born_ns || parent->born_ns <= process->born_ns);
    return is_parent ? parent : NULL;
}

static int count_as_it_is(struct history *history, struct process_history *process,
                          const struct process *now)
{
    struct usage usage = sharing_usage(process, now, history->manifest.page_bytes);
    return set_usage(history, process, &usage);
}

// A tree is made of descendants by birth: an orphan stays in it.
static int join_tree(struct history *history, struct process_history *process,
                     struct process_history *parent)
{
    struct group *outer = parent->tree;
    if (!parent->membership.is_root && (!outer || outer->depth + 1 < GROUP_MAX_DEPTH)) {
        struct group *tree = group_index_add_tree(history, process_history_name(parent), outer);
        int result = move(history, parent, &parent->tree, tree);
        if (result < 0)
            return result;
        tree->root_pid = parent->pid;
        parent->membership.is_root = true;
    }
    return move(history, process, &process->tree, parent->tree);
}

static int link_to_parent(struct history *history, const struct idmap *living,
                          struct process_history *process)
{
    const struct process *now = idmap_find(living, (uint64_t)process->pid);
    if (process->membership.is_linked || !now)
        return 0;
    struct process_history *parent = parent_of(history, process);
    const struct process *parent_now = parent ? idmap_find(living, (uint64_t)parent->pid) : NULL;
    if (!parent_now || !parent->membership.is_linked)
        parent = NULL;
    process->membership.is_linked = true;
    process->is_fork = parent && process_history_is_named_as(parent, now);

    int result = join(history, process, &history->groups.all);
    if (result == 0)
        result = follow_identity(history, process, now);
    sharing_inherit(process, now, parent, parent_now);
    if (process->membership.is_forked && !process->at_start)
        process->membership.touched = subject_last(&process->subject, METRIC_RSS_SHMEM);
    if (result == 0 && parent)
        result = join_tree(history, process, parent);
    return result == 0 && parent ? count_as_it_is(history, parent, parent_now) : result;
}

// Pids wrap, so a parent can come after its child in a frame.
static int link_with_ancestors(struct history *history, const struct idmap *living,
                               struct process_history *process)
{
    struct process_history *chain[MAX_NEW_ANCESTORS];
    size_t count = 0;
    for (; process && !process->membership.is_linked && count < COUNT_OF(chain);
         process = parent_of(history, process))
        chain[count++] = process;
    int result = 0;
    while (count > 0 && result == 0)
        result = link_to_parent(history, living, chain[--count]);
    return result;
}

// `parent` is NULL for a process that is no zombie.
static int set_zombie_of(struct history *history, struct process_history *process,
                         struct process_history *parent)
{
    struct membership *member = &process->membership;
    if (member->zombie_of_id == (parent ? parent->subject.id : 0))
        return 0;
    struct process_history *before =
        process_index_owner(&history->processes, member->zombie_of_pid, 0);
    int result = 0;
    if (before && before->subject.id == member->zombie_of_id) {
        before->membership.zombies--;
        result = LIST_PUSH(&history->zombie_parents, before);
    }
    member->zombie_of_id = parent ? parent->subject.id : 0;
    if (!parent)
        return result;
    member->zombie_of_pid = parent->pid;
    parent->membership.zombies++;
    return result < 0 ? result : LIST_PUSH(&history->zombie_parents, parent);
}

static int update(struct history *history, const struct idmap *living,
                  struct process_history *process, const struct process *now)
{
    int result = link_with_ancestors(history, living, process);
    if (result == 0 && now->announce) {
        const struct process_history *parent = parent_of(history, process);
        result = follow_identity(history, process, now);
        if (!now->is_zombie)
            process->membership.led_cgroup = !parent || parent->cgroup != process->cgroup;
        if (result == 0 && process->born_within && !process->membership.is_replacement)
            result = restarts_note_arrival(history, process);
    }
    if (result == 0)
        result =
            set_zombie_of(history, process, now->is_zombie ? parent_of(history, process) : NULL);
    return result < 0 ? result : count_as_it_is(history, process, now);
}

int membership_update_changed(struct history *history, const struct idmap *living, uint64_t ts_ns)
{
    int result = 0;
    for (size_t i = 0; i < history->changed.count && result == 0; i++) {
        const struct changed_process *changed = &history->changed.items[i];
        if (!changed->process->is_kthread || changed->process->membership.is_linked)
            result = update(history, living, changed->process, changed->now);
    }
    for (size_t i = 0; i < history->zombie_parents.count && result == 0; i++) {
        struct process_history *parent = history->zombie_parents.items[i];
        if (parent->present)
            result =
                subject_set(&parent->subject, METRIC_ZOMBIES, ts_ns, parent->membership.zombies);
    }
    history->changed.count = history->zombie_parents.count = 0;
    return result;
}

int membership_leave(struct history *history, struct process_history *process)
{
    process->membership.is_listed = false;
    int result = set_zombie_of(history, process, NULL);
    return result < 0 ? result : set_usage(history, process, &nothing);
}

static int raise_peaks(struct group *group, const struct metric_history *rss)
{
    int result = 0;
    for (; group && result == 0; group = group->parent)
        if (!group->has_own_figures)
            result = subject_raise_peak(&group->subject, METRIC_MEMORY, rss->peak_ns, rss->peak);
    return result;
}

int membership_pass_on_peak(const struct process_history *process)
{
    const struct metric_history *rss = process_metric(process, METRIC_RSS);
    if (!metric_peaked_between_samples(rss))
        return 0;
    struct group *const groups[] = {process->cgroup, process->name_group, process->tree};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(groups) && result == 0; i++)
        result = raise_peaks(groups[i], rss);
    for (size_t i = 0; i < process->membership.globs.count && result == 0; i++)
        result = raise_peaks(process->membership.globs.items[i], rss);
    return result;
}

void membership_release(struct process_history *process)
{
    struct group *const groups[] = {process->cgroup, process->name_group, process->tree};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (groups[i])
            groups[i]->references--;
}
