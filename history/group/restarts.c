#include "history/group/restarts.h"

#include "history/amount.h"
#include "history/history.h"

// A later start is the next run of a job, unless a kill came before it.
#define PLAIN_RESTART_NS (60 * NS_PER_S)

void restarts_note_end(struct process_history *process)
{
    struct group *name = process->name_group;
    if (!name)
        return;
    struct time_span span = process->subject.span;
    name->vacancies[name->ended++ % GROUP_VACANCIES] = (struct vacancy){
        process->subject.id, process->pid, subject_last(&name->subject, METRIC_PROCESSES) <= 1};
    name->longest_life_ns = MAX(name->longest_life_ns, time_since(span.start_ns, span.end_ns));
}

static struct process_history *find_ended(const struct history *history,
                                          const struct vacancy *vacancy)
{
    for (size_t age = 0; age < PROCESS_INDEX_OWNERS && vacancy->process_id; age++) {
        struct process_history *ended = process_index_owner(&history->processes, vacancy->pid, age);
        if (ended && ended->subject.id == vacancy->process_id && !ended->present)
            return ended;
    }
    return NULL;
}

// A container that is started again gets a new cgroup beside the old one.
static bool replaces(const struct process_history *process, const struct process_history *ended)
{
    const struct group *cgroup = process->cgroup;
    bool is_same_place = cgroup == ended->cgroup ||
                         (cgroup && ended->cgroup && cgroup->parent == ended->cgroup->parent &&
                          cgroup->subject.span.start_ns > ended->subject.span.start_ns);
    uint64_t born_ns = process->subject.span.start_ns;
    return is_same_place && born_ns > ended->subject.span.end_ns && !ended->lost_in_reboot &&
           slice_equals(buffer_slice(&process->arguments), buffer_slice(&ended->arguments));
}

// The innermost that holds both a process that was replaced and its replacement.
static struct group *restarted_cgroup(const struct process_history *ended)
{
    return ended->membership.is_replaced_beside ? ended->cgroup->parent : ended->cgroup;
}

static int count_plain(struct group *group, const struct process_history *process)
{
    int result = 0;
    for (; group && result == 0; group = group->parent) {
        group->plain_restarts++;
        result = buffer_assign(&group->restarted_name, process_history_name(process));
    }
    return result;
}

int restarts_note_arrival(struct history *history, struct process_history *process)
{
    struct group *name = process->name_group;
    for (size_t age = 0; name && age < MIN(name->ended, GROUP_VACANCIES); age++) {
        struct vacancy *vacancy = &name->vacancies[(name->ended - 1 - age) % GROUP_VACANCIES];
        struct process_history *ended = find_ended(history, vacancy);
        if (!ended || !replaces(process, ended))
            continue;
        struct membership *member = &ended->membership;
        bool is_plain = !member->is_forked &&
                        time_since(ended->subject.span.end_ns, process->subject.span.start_ns) <=
                            MAX(PLAIN_RESTART_NS, 3 * history->manifest.interval_ns);
        vacancy->process_id = 0;
        process->membership.is_replacement = ended->was_replaced = true;
        member->is_replaced_beside = ended->cgroup != process->cgroup;
        member->is_name_restart = is_plain && vacancy->was_alone;
        member->is_cgroup_restart = is_plain && member->led_cgroup;
        int result = member->is_name_restart ? count_plain(name, process) : 0;
        return result == 0 && member->is_cgroup_restart
                   ? count_plain(restarted_cgroup(ended), process)
                   : result;
    }
    return 0;
}

static int count_after_kill(struct group *group, const struct process_history *ended,
                            bool is_counted)
{
    int result = 0;
    for (; group && result == 0; group = group->parent) {
        group->restarts += !is_counted;
        group->restarts_after_kill++;
        result = buffer_assign(&group->restarted_name, process_history_name(ended));
    }
    return result;
}

int restarts_settle(struct history *history)
{
    for (size_t i = 0; i < history->groups.list.count; i++) {
        struct group *group = history->groups.list.items[i];
        group->restarts = group->plain_restarts;
        group->restarts_after_kill = group->killed = 0;
    }
    int result = 0;
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++) {
        const struct process_history *ended = history->processes.list.items[i];
        if (!ended->name_group || !process_history_was_killed(ended))
            continue;
        ended->name_group->killed++;
        if (!ended->was_replaced)
            continue;
        result = count_after_kill(ended->name_group, ended, ended->membership.is_name_restart);
        if (result == 0)
            result = count_after_kill(restarted_cgroup(ended), ended,
                                      ended->membership.is_cgroup_restart);
    }
    return result;
}
