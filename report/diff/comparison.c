#include "report/diff/comparison.h"

#include "history/amount.h"

#include <stdlib.h>

typedef LIST(struct state) state_list;

void comparison_done(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->changes.count; i++)
        free(comparison->changes.items[i].mappings.items);
    free(comparison->changes.items);
    free(comparison->groups.items);
}

int64_t state_value(struct state state, enum metric metric)
{
    if (!state.process)
        return 0;
    if (!state.is_first)
        return process_history_final_value(state.process, metric);
    if (state.process->in_proc || (metric != METRIC_RSS && metric != METRIC_MEMORY))
        return process_metric(state.process, metric)->first;
    // A trace reveals one kind of memory at a time, so the first sum is too low.
    return process_metric(state.process, METRIC_RSS_ANON)->first +
           process_metric(state.process, METRIC_RSS_FILE)->first +
           process_metric(state.process, METRIC_RSS_SHMEM)->first +
           (metric == METRIC_MEMORY ? process_metric(state.process, METRIC_SWAP)->first : 0);
}

int64_t state_peak(struct state state)
{
    return state.process && !state.is_first ? subject_peak(&state.process->subject, METRIC_RSS)
                                            : state_value(state, METRIC_RSS);
}

bool change_knows(const struct change *change, enum metric metric)
{
    return (!change->before.process || process_metric(change->before.process, metric)->known) &&
           (!change->after.process || process_metric(change->after.process, metric)->known);
}

int64_t change_in(const struct change *change, enum metric metric)
{
    return state_value(change->after, metric) - state_value(change->before, metric);
}

const struct process_history *change_process(const struct change *change)
{
    return change->after.process ? change->after.process : change->before.process;
}

static const struct mapping_sizes *mappings_of(struct state state)
{
    const struct mapping_log *log = &state.process->mappings;
    return state.is_first ? &log->readings[0].sizes : &mapping_log_last(log)->sizes;
}

static int add_change(struct comparison *comparison, struct state before, struct state after)
{
    struct change change = {.before = before, .after = after};
    int64_t bytes = change_in(&change, METRIC_MEMORY);
    int result = 0;
    if (before.process && after.process) {
        change.kind = bytes > 0 ? CHANGE_GREW : bytes < 0 ? CHANGE_SHRANK : CHANGE_NONE;
        result = mapping_sizes_compare(mappings_of(before), mappings_of(after), &change.mappings);
    } else {
        change.kind = after.process ? CHANGE_APPEARED : CHANGE_VANISHED;
    }
    if (result == 0)
        result = LIST_PUSH(&comparison->changes, change);
    if (result < 0)
        free(change.mappings.items);
    amount_add(&comparison->rss_before, state_value(before, METRIC_RSS));
    amount_add(&comparison->rss_after, state_value(after, METRIC_RSS));
    return result;
}

// Events count only where there are no samples.
static bool has_figures(const struct history *history, const struct process_history *process)
{
    return process_metric(process, METRIC_RSS)->known &&
           process->in_proc == (history->span.samples > 0);
}

// The last sample with a process in it: a recording of a COMMAND ends after the command does.
static uint64_t find_end_ns(const struct history *history)
{
    uint64_t end_ns = 0;
    for (size_t i = 0; i < history->processes.list.count; i++)
        if (has_figures(history, history->processes.list.items[i]))
            end_ns = MAX(end_ns, history->processes.list.items[i]->subject.span.end_ns);
    return end_ns;
}

static struct state end_state(const struct history *history, const struct process_history *process,
                              uint64_t end_ns)
{
    bool lives =
        process->in_proc ? process->subject.span.end_ns == end_ns : process->fate == FATE_RUNNING;
    return (struct state){lives && has_figures(history, process) ? process : NULL, false};
}

static int compare_start_with_end(struct comparison *comparison, const struct history *history)
{
    uint64_t end_ns = find_end_ns(history);
    int result = 0;
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++) {
        const struct process_history *process = history->processes.list.items[i];
        bool was_there = process->in_proc ? process->at_start : !process->born_within;
        struct state before = {was_there && has_figures(history, process) ? process : NULL, true};
        struct state after = end_state(history, process, end_ns);
        if (before.process || after.process)
            result = add_change(comparison, before, after);
    }
    return result;
}

static int compare_commands(const struct process_history *a, const struct process_history *b)
{
    int order = slice_compare(buffer_slice(&a->subject.name), buffer_slice(&b->subject.name));
    return order ? order : slice_compare(buffer_slice(&a->arguments), buffer_slice(&b->arguments));
}

static int compare_lives(const struct process_history *a, const struct process_history *b)
{
    int order = compare_commands(a, b);
    if (order == 0)
        order = ORDER_DESCENDING(a->pid, b->pid);
    return order ? order : ORDER_DESCENDING(a->born_ns, b->born_ns);
}

static int sort_by_life(const void *a, const void *b)
{
    return compare_lives(((const struct state *)a)->process, ((const struct state *)b)->process);
}

static int sort_by_command_and_size(const void *a, const void *b)
{
    const struct state *left = a;
    const struct state *right = b;
    int order = compare_commands(left->process, right->process);
    if (order == 0)
        order = ORDER_DESCENDING(state_value(*left, METRIC_RSS), state_value(*right, METRIC_RSS));
    return order ? order : process_history_compare_identity(left->process, right->process);
}

// Pairs the states that `match` finds equal, in the order of `sort`, and leaves the others.
static int pair_off(struct comparison *comparison, state_list sides[2],
                    int (*sort)(const void *, const void *),
                    int (*match)(const struct process_history *, const struct process_history *))
{
    if (sides[0].count == 0 || sides[1].count == 0)
        return 0;
    for (size_t side = 0; side < 2; side++)
        qsort(sides[side].items, sides[side].count, sizeof(struct state), sort);

    size_t next[2] = {0};
    size_t kept[2] = {0};
    int result = 0;
    while (result == 0 && (next[0] < sides[0].count || next[1] < sides[1].count)) {
        int order = next[0] == sides[0].count ? 1 : -1;
        if (next[0] < sides[0].count && next[1] < sides[1].count)
            order = match(sides[0].items[next[0]].process, sides[1].items[next[1]].process);
        size_t side = order > 0;
        if (order == 0)
            result = add_change(comparison, sides[0].items[next[0]++], sides[1].items[next[1]++]);
        else
            sides[side].items[kept[side]++] = sides[side].items[next[side]++];
    }
    sides[0].count = kept[0];
    sides[1].count = kept[1];
    return result;
}

// The recorder's COMMAND is the same job in both runs, even if its arguments differ.
static int compare_roles(const struct process_history *a, const struct process_history *b)
{
    if (a->is_command && b->is_command)
        return slice_compare(process_history_name(a), process_history_name(b));
    return a->is_command == b->is_command ? -1 : ORDER_DESCENDING(a->is_command, b->is_command);
}

static int sort_by_role(const void *a, const void *b)
{
    const struct process_history *left = ((const struct state *)a)->process;
    const struct process_history *right = ((const struct state *)b)->process;
    int order = ORDER_DESCENDING(left->is_command, right->is_command);
    return order ? order : process_history_compare_identity(left, right);
}

static int list_end_states(const struct history *history, state_list *states)
{
    uint64_t end_ns = find_end_ns(history);
    for (size_t i = 0; i < history->processes.list.count; i++) {
        struct state state = end_state(history, history->processes.list.items[i], end_ns);
        int result = state.process ? LIST_PUSH(states, state) : 0;
        if (result < 0)
            return result;
    }
    return 0;
}

static int compare_ends(struct comparison *comparison)
{
    state_list sides[2] = {0};
    int result = list_end_states(comparison->before, &sides[0]);
    if (result == 0)
        result = list_end_states(comparison->after, &sides[1]);
    // Of several alike, one that is the very same process goes with itself; the rest go by size.
    if (result == 0)
        result = pair_off(comparison, sides, sort_by_life, compare_lives);
    if (result == 0)
        result = pair_off(comparison, sides, sort_by_command_and_size, compare_commands);
    if (result == 0)
        result = pair_off(comparison, sides, sort_by_role, compare_roles);
    for (size_t i = 0; i < sides[0].count && result == 0; i++)
        result = add_change(comparison, sides[0].items[i], (struct state){0});
    for (size_t i = 0; i < sides[1].count && result == 0; i++)
        result = add_change(comparison, (struct state){0}, sides[1].items[i]);
    free(sides[0].items);
    free(sides[1].items);
    return result;
}

static int sort_changes(const void *a, const void *b)
{
    const struct change *left = a;
    const struct change *right = b;
    int order = ORDER_DESCENDING(change_in(left, METRIC_MEMORY), change_in(right, METRIC_MEMORY));
    if (order == 0)
        order = process_history_compare_identity(change_process(left), change_process(right));
    return order ? order : ORDER_DESCENDING(left->kind, right->kind);
}

int comparison_build(struct comparison *comparison, const struct history *before,
                     const struct history *after)
{
    const struct metric_history *used_before =
        subject_metric(&before->machine.subject, METRIC_MEMORY);
    const struct metric_history *used_after =
        subject_metric(&after->machine.subject, METRIC_MEMORY);
    *comparison = (struct comparison){
        .before = before,
        .after = after,
        .has_machine = used_before->known && used_after->known,
        .machine_before = before == after ? used_before->first : used_before->last,
        .machine_after = used_after->last,
        .command_peak_before = before == after ? 0 : kill_log_command_peak(&before->kills),
        .command_peak_after = kill_log_command_peak(&after->kills),
    };
    int result =
        before == after ? compare_start_with_end(comparison, before) : compare_ends(comparison);
    if (result == 0 && comparison->changes.count > 0)
        qsort(comparison->changes.items, comparison->changes.count, sizeof(struct change),
              sort_changes);
    return result < 0 ? result : group_changes_find(before, after, &comparison->groups);
}
