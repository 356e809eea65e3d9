#include "history/leak/members.h"

#include "history/amount.h"
#include "history/leak/judge.h"

static int list_in(struct group *group, struct process_history *process)
{
    int result = 0;
    for (; group && result == 0; group = group->parent)
        if (group->subject.verdict.leaks.count > 0)
            result = LIST_PUSH(&group->members, process);
    return result;
}

static int list_as_leaking(const struct group *inner)
{
    int result = 0;
    for (struct group *group = inner->parent; group && result == 0; group = group->parent)
        if (group->subject.verdict.leaks.count > 0)
            result = LIST_PUSH(&group->leaking_within, inner);
    return result;
}

int members_list(struct history *history)
{
    int result = 0;
    for (size_t i = 0; i < history->groups.list.count && result == 0; i++) {
        struct group *group = history->groups.list.items[i];
        group->members.count = group->leaking_within.count = 0;
        if (group->subject.verdict.leaks.count > 0)
            result = list_as_leaking(group);
    }
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++) {
        struct process_history *process = history->processes.list.items[i];
        struct group *const groups[] = {process->cgroup, process->name_group, process->tree};
        for (size_t j = 0; j < COUNT_OF(groups) && result == 0; j++)
            result = list_in(groups[j], process);
    }
    return result;
}

struct members members_of(const struct history *history, const struct group *group)
{
    return group ? (struct members){group->members.items, group->members.count}
                 : (struct members){history->processes.list.items, history->processes.list.count};
}

static bool took_part(const struct process_history *process, const struct leak *leak)
{
    return process->subject.span.start_ns <= leak->growth.end_ns &&
           process->subject.span.end_ns >= leak->growth.start_ns;
}

static bool is_dismissed(const struct verdict *verdict, enum metric metric)
{
    for (size_t i = 0; i < verdict->look_alikes.count; i++)
        if (verdict->look_alikes.items[i].metric == metric)
            return true;
    return false;
}

// Workers that each take one step, in turn, are warming up.
static bool rose_in_both_halves(const struct subject *subject, enum metric metric,
                                const struct growth *growth)
{
    uint64_t middle_ns = growth->start_ns + time_since(growth->start_ns, growth->end_ns) / 2;
    uint64_t from_ns = MAX(growth->start_ns, subject->span.start_ns);
    int64_t middle = subject_at(subject, metric, middle_ns);
    int64_t first = middle - subject_at(subject, metric, from_ns);
    int64_t second = subject_at(subject, metric, growth->end_ns) - middle;
    return MIN(first, second) > MAX(first, second) / 8;
}

struct member_growth members_during(const struct history *history, const struct group *group,
                                    const struct leak *leak, enum metric metric)
{
    struct member_growth members = {0};
    uint64_t slack_ns = time_since(leak->growth.start_ns, leak->growth.end_ns) / 5;
    int64_t top_leaked = 0;
    struct members all = members_of(history, group);
    for (size_t i = 0; i < all.count; i++) {
        const struct process_history *process = all.items[i];
        const struct subject *subject = &process->subject;
        if (!took_part(process, leak))
            continue;
        members.count++;
        members.recorders += process->is_recorder;
        if (subject->span.end_ns + slack_ns < leak->growth.end_ns)
            continue;

        bool is_unsplit = metric == METRIC_PRIVATE && !subject_has(subject, metric);
        enum metric own = is_unsplit ? METRIC_MEMORY : metric;
        int64_t rise = rise_during(leak, subject, own);
        amount_add(&members.rise, rise);
        if (verdict_leak_of(&subject->verdict, own) && rise > 0) {
            members.leakers++;
            amount_add(&members.leaked, rise);
            members.top_leaker = rise > top_leaked ? process : members.top_leaker;
            top_leaked = MAX(top_leaked, rise);
        }
        if (subject->verdict.judged && !is_dismissed(&subject->verdict, own) &&
            subject->span.start_ns <= leak->growth.start_ns + slack_ns &&
            rose_in_both_halves(subject, own, &leak->growth)) {
            amount_add(&members.lasting_rise, rise);
            members.top_riser = rise > members.top_rise ? process : members.top_riser;
            members.top_rise = MAX(members.top_rise, rise);
        }
    }
    return members;
}

const struct process_history *members_typical_newcomer(const struct group *group,
                                                       const struct leak *leak)
{
    const struct process_history *typical = NULL;
    int64_t most = 0;
    for (size_t i = group->members.count; i-- > 0;) {
        const struct process_history *process = group->members.items[i];
        const struct time_span *span = &process->subject.span;
        // A leak that a kill ended may end between two samples.
        bool stayed = span->end_ns >= leak->growth.end_ns || process->gone_ns > leak->growth.end_ns;
        if (!took_part(process, leak) || !stayed || span->samples < 2 ||
            span->start_ns < leak->growth.start_ns || !process->name_group)
            continue;
        int64_t rise = rise_during(leak, &process->name_group->subject, METRIC_PROCESSES);
        if (!typical || rise > most) {
            typical = process;
            most = rise;
        }
    }
    return typical;
}
