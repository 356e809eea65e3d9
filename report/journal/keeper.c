#include "report/journal/keeper.h"

#include "base/input_limits.h"
#include "history/amount.h"

// An input that has events and no samples gets an instant this often.
#define EVENT_INTERVAL_NS (100 * NS_PER_MS)

static const struct {
    enum row_field field;
    enum metric of_process;
    enum metric of_group;
    enum metric of_machine;
} field_metrics[] = {
    {FIELD_MEMORY, METRIC_RSS, METRIC_MEMORY, METRIC_MEMORY},
    {FIELD_LIMIT, METRIC_NONE, METRIC_LIMIT, METRIC_LIMIT},
    {FIELD_THROTTLE_LIMIT, METRIC_NONE, METRIC_CGROUP_HIGH, METRIC_NONE},
    {FIELD_SWAP, METRIC_SWAP, METRIC_SWAP, METRIC_SWAP_USED},
    {FIELD_ANON, METRIC_RSS_ANON, METRIC_CGROUP_ANON, METRIC_NONE},
    {FIELD_PSS, METRIC_PSS, METRIC_NONE, METRIC_NONE},
    {FIELD_THREADS, METRIC_THREADS, METRIC_NONE, METRIC_NONE},
    {FIELD_FDS, METRIC_FDS, METRIC_NONE, METRIC_NONE},
    {FIELD_STALLED_NS, METRIC_NONE, METRIC_CGROUP_PRESSURE_SOME, METRIC_MACHINE_MEMORY_SOME},
};

static const enum row_kind row_kinds[] = {
    [SUBJECT_PROCESS] = ROW_PROCESS, [SUBJECT_CGROUP] = ROW_CGROUP,   [SUBJECT_TREE] = ROW_TREE,
    [SUBJECT_NAME] = ROW_NAME,       [SUBJECT_MACHINE] = ROW_MACHINE,
};

uint64_t journal_row_id(const struct subject *subject)
{
    return !subject || subject->kind == SUBJECT_MACHINE ? MACHINE_ROW_ID : subject->id + 1;
}

static enum metric metric_in(size_t index, enum subject_kind kind)
{
    return kind == SUBJECT_PROCESS   ? field_metrics[index].of_process
           : kind == SUBJECT_MACHINE ? field_metrics[index].of_machine
                                     : field_metrics[index].of_group;
}

enum metric journal_metric(const struct subject *subject, enum row_field field)
{
    for (size_t i = 0; i < COUNT_OF(field_metrics); i++)
        if (field_metrics[i].field == field)
            return metric_in(i, subject->kind);
    return METRIC_NONE;
}

static struct row *put_subject(struct journal *journal, const struct subject *subject,
                               bool has_figures)
{
    struct row *row = idmap_find(&journal->last.rows, journal_row_id(subject));
    row = row ? row : journal_add_row(journal, journal_row_id(subject));
    if (!row)
        return NULL;
    row->seen_at = journal->last.number;
    journal_set(journal, row, FIELD_KIND, row_kinds[subject->kind]);
    journal_set_text(journal, row, ROW_TEXT_NAME, buffer_slice(&subject->name));
    for (size_t i = 0; i < COUNT_OF(field_metrics); i++) {
        enum row_field field = field_metrics[i].field;
        enum metric metric = metric_in(i, subject->kind);
        bool is_known = has_figures && metric != METRIC_NONE && subject_has(subject, metric);
        int64_t value = is_known ? amount_of(subject_last(subject, metric)) : ROW_UNKNOWN;
        bool is_no_limit = value == 0 && (field == FIELD_LIMIT || field == FIELD_THROTTLE_LIMIT);
        journal_set(journal, row, field, is_no_limit ? ROW_UNKNOWN : value);
    }
    return row;
}

static bool has_row(const struct group *group)
{
    return group->present && !group_is_trivial(group);
}

static int64_t nearest_row(const struct group *group)
{
    while (group && !has_row(group))
        group = group->parent;
    return group ? (int64_t)journal_row_id(&group->subject) : ROW_UNKNOWN;
}

static void put_process(struct journal *journal, const struct process_history *process)
{
    bool is_zombie = process->in_proc && !process->present;
    struct row *row = put_subject(journal, &process->subject, !is_zombie);
    if (!row)
        return;
    bool has_state = process->state > ' ' && process->state <= '~';
    journal_set(journal, row, FIELD_PID,
                process->pid < LIMIT_THREADS ? MAX(process->pid, 0) : ROW_UNKNOWN);
    journal_set(journal, row, FIELD_UID, process->has_uid ? (int64_t)process->uid : ROW_UNKNOWN);
    journal_set(journal, row, FIELD_STATE, has_state ? process->state : ROW_UNKNOWN);
    journal_set(journal, row, FIELD_CPU_NS,
                process->has_cpu ? amount_of(process->cpu_total_ns) : ROW_UNKNOWN);
    journal_set(journal, row, FIELD_IN_CGROUP, nearest_row(process->cgroup));
    journal_set(journal, row, FIELD_IN_NAME, nearest_row(process->name_group));
    journal_set(journal, row, FIELD_IN_TREE, nearest_row(process->tree));
    journal_set_text(journal, row, ROW_TEXT_ARGUMENTS, buffer_slice(&process->arguments));
}

static void put_groups(struct journal *journal, const struct history *history, uint64_t since_ns)
{
    for (size_t i = 0; i < history->groups.list.count; i++) {
        const struct group *group = history->groups.list.items[i];
        if (group->stored_ns < since_ns)
            continue;
        struct row *row = has_row(group)
                              ? put_subject(journal, &group->subject, true)
                              : idmap_find(&journal->last.rows, journal_row_id(&group->subject));
        if (row && has_row(group))
            journal_set(journal, row, field_of_holder(row_kinds[group->subject.kind]),
                        nearest_row(group->parent));
        else if (row)
            journal_remove_row(journal, row);
    }
}

// `listed` has the processes of /proc, and is NULL for an input without samples.
static bool is_there(const struct history *history, const struct process_history *process,
                     const struct idmap *listed)
{
    if (process->present)
        return true;
    if (!process->in_proc)
        return !listed && !process->traced_end_ns && subject_has(&process->subject, METRIC_RSS);
    return process->state == 'Z' && listed && idmap_find(listed, (uint64_t)process->pid) &&
           process_index_owner(&history->processes, process->pid, 0) == process;
}

// Whether processes may have come, gone or changed groups, or changed without the frame saying so.
static bool needs_every_process(const struct journal_keeper *keeper,
                                const struct frame_changes *changes)
{
    bool needs = !changes || keeper->has_events || changes->gone_count > 0 ||
                 changes->cgroups.gone_count > 0 || changes->frame->kind == FRAME_KEY;
    for (size_t i = 0; !needs && i < changes->changed_count; i++)
        needs = changes->changed[i]->announce;
    return needs;
}

static int put_instant(struct journal_keeper *keeper, uint64_t ts_ns,
                       const struct frame_changes *changes)
{
    const struct history *history = keeper->history;
    struct journal *journal = keeper->journal;
    const struct idmap *listed = changes ? changes->processes : NULL;
    bool is_whole = needs_every_process(keeper, changes);
    journal_begin(journal, ts_ns, history_realtime_ns(history, ts_ns));
    put_groups(journal, history, is_whole ? 0 : journal->last.previous_ns);
    put_subject(journal, &history->machine.subject, true);
    for (size_t i = 0; i < (is_whole ? history->processes.list.count : changes->changed_count);
         i++) {
        const struct process_history *process =
            is_whole ? history->processes.list.items[i]
                     : process_index_owner(&history->processes, changes->changed[i]->key.pid, 0);
        if (process && is_there(history, process, listed))
            put_process(journal, process);
    }
    if (is_whole) {
        IDMAP_FOR_EACH (struct row, row, &journal->last.rows)
            if (row->seen_at != journal->last.number)
                journal_remove_row(journal, row);
    }
    keeper->has_events = false;
    return journal->error;
}

static int take_sample(void *context, const struct frame_changes *changes)
{
    struct journal_keeper *keeper = context;
    if (keeper->samples == keeper->history->span.samples) {
        keeper->has_events |= changes->changed_count > 0 || changes->gone_count > 0;
        return 0;
    }
    keeper->samples = keeper->history->span.samples;
    return put_instant(keeper, keeper->history->last_sample_ns, changes);
}

static int take_derived(void *context, const struct derived_counter *counter)
{
    struct journal_keeper *keeper = context;
    const struct journal *journal = keeper->journal;
    uint64_t ts_ns = timeline_place(&keeper->history->timeline, counter->ts_ns);
    keeper->has_events = true;
    bool is_due =
        journal_is_empty(journal) || time_since(journal->last.ts_ns, ts_ns) >= EVENT_INTERVAL_NS;
    return keeper->samples == 0 && is_due ? put_instant(keeper, ts_ns, NULL) : 0;
}

static int finish(void *context)
{
    struct journal_keeper *keeper = context;
    return keeper->samples == 0 ? put_instant(keeper, keeper->history->span.end_ns, NULL) : 0;
}

struct sink journal_keeper_sink(struct journal_keeper *keeper)
{
    struct sink own = {
        .sample = take_sample, .derived = take_derived, .finish = finish, .context = keeper};
    keeper->tee = (struct sink_tee){history_sink(keeper->history), own};
    return sink_tee(&keeper->tee);
}
