#include "history/leak/members.h"

#include "history/amount.h"
#include "history/leak/judge.h"

static bool took_part(const struct process_history *process, const struct group *group,
                      const struct leak *leak)
{
    return (!group || process_history_is_in(process, group)) &&
           process->subject.span.start_ns <= leak->growth.end_ns &&
           process->subject.span.end_ns >= leak->growth.start_ns;
}

static bool is_dismissed(const struct verdict *verdict, enum metric metric)
{
    for (size_t i = 0; i < verdict->look_alikes.count; i++)
        if (verdict->look_alikes.items[i].metric == metric)
            return true;
    return false;
}

struct member_growth members_during(const struct history *history, const struct group *group,
                                    const struct leak *leak, enum metric metric)
{
    struct member_growth members = {0};
    uint64_t slack_ns = time_since(leak->growth.start_ns, leak->growth.end_ns) / 5;
    int64_t top_leaked = 0;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        const struct subject *subject = &process->subject;
        if (!took_part(process, group, leak))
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
            subject->span.start_ns <= leak->growth.start_ns + slack_ns) {
            amount_add(&members.lasting_rise, rise);
            members.top_riser = rise > members.top_rise ? process : members.top_riser;
            members.top_rise = MAX(members.top_rise, rise);
        }
    }
    return members;
}

const struct process_history *members_youngest(const struct history *history,
                                               const struct group *group, const struct leak *leak)
{
    for (size_t i = history->processes.list.count; i-- > 0;) {
        const struct process_history *process = history->processes.list.items[i];
        const struct time_span *span = &process->subject.span;
        if (took_part(process, group, leak) && span->end_ns >= leak->growth.end_ns &&
            span->samples > 1)
            return process;
    }
    return NULL;
}
