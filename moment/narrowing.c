#include "moment/narrowing.h"

#include "engine/ftrace/timeline.h"
#include "frame/boot.h"

#include <stdio.h>
#include <stdlib.h>

void narrowing_done(struct narrowing *narrowing)
{
    filtered_changes_done(&narrowing->filtered);
    free(narrowing->events.items);
    free(narrowing->tasks.items);
}

static bool filters(const struct narrowing *narrowing)
{
    return !filter_is_empty(narrowing->filtered.filter);
}

// Negative before the window, and positive after it.
static int compare_with_window(const struct narrowing *narrowing, uint64_t own_ns)
{
    const struct window *window = narrowing->window;
    int64_t ts_ns = time_add(time_signed(own_ns), narrowing->shift_ns);
    return window ? (ts_ns > window->to_ns) - (ts_ns < window->from_ns) : 0;
}

static bool is_in_window(const struct narrowing *narrowing, uint64_t own_ns)
{
    return compare_with_window(narrowing, own_ns) == 0;
}

static bool event_is_in_window(struct narrowing *narrowing, uint64_t own_ns)
{
    bool is_in = is_in_window(narrowing, own_ns);
    narrowing->has_events |= is_in;
    return is_in;
}

// The sink sees a recording that was made with this selection.
static int take_manifest(void *context, const struct manifest *manifest)
{
    struct narrowing *narrowing = context;
    if (narrowing->has_manifest && !manifest_is_same_boot(&narrowing->manifest, manifest))
        filtered_changes_forget(&narrowing->filtered);
    narrowing->has_manifest = true;
    narrowing->manifest = *manifest;
    if (narrowing->window)
        narrowing->shift_ns = extent_shift_ns(&narrowing->window->extent, manifest);
    if (filters(narrowing))
        snprintf(narrowing->manifest.selection, sizeof manifest->selection, "%s",
                 narrowing->filtered.filter->words.data);
    const struct sink *next = &narrowing->next;
    return next->manifest ? next->manifest(next->context, &narrowing->manifest) : 0;
}

static int take_gap(void *context, const struct gap *gap)
{
    const struct narrowing *narrowing = context;
    const struct sink *next = &narrowing->next;
    return is_in_window(narrowing, gap->to_ns) ? next->gap(next->context, gap) : 0;
}

static int take_sample(void *context, const struct frame_changes *whole)
{
    struct narrowing *narrowing = context;
    struct frame_changes changes = *whole;
    int result = filters(narrowing) ? filtered_changes_apply(&narrowing->filtered, &changes) : 0;
    const struct sink *next = &narrowing->next;
    if (result < 0 || !next->sample || compare_with_window(narrowing, whole->frame->start_ns) > 0)
        return result;
    return next->sample(next->context, &changes);
}

// As with the kernel's set_event_pid, a switch or a wakeup counts for both of its tasks. Gives 1 if
// the event is let through.
static int has_event(struct narrowing *narrowing, const struct event *event)
{
    struct filtered_changes *filtered = &narrowing->filtered;
    if (event->role == ROLE_LOSS)
        return 1;
    bool is_in = filtered_changes_has_task(filtered, event->tid, event->tgid, event->task_name);
    int32_t subject = event_subject(event);
    if (event->role == ROLE_NEW_TASK &&
        event_number(event, SLICE("clone_flags")) & CLONE_SHARES_PID) {
        int result = filtered_changes_note_task(filtered, subject, is_in);
        return result < 0 ? result : is_in;
    }
    int64_t next = event_number(event, SLICE("next_pid"));
    return is_in ||
           (subject != event->tid &&
            filtered_changes_has_task(filtered, subject, 0, event_text(event, SLICE("comm")))) ||
           (next > 0 && next <= INT32_MAX &&
            filtered_changes_has_task(filtered, (int32_t)next, 0,
                                      event_text(event, SLICE("next_comm"))));
}

// A task is named once, wherever that is, so those from before the window are named at its start.
static int narrow_tasks(struct narrowing *narrowing, const struct ftrace_batch *batch)
{
    narrowing->tasks.count = 0;
    int result = 0;
    for (size_t i = 0; i < batch->task_count && result == 0; i++) {
        struct ftrace_task task = batch->tasks[i];
        if (filters(narrowing)) {
            if (!filtered_changes_has_task(&narrowing->filtered, task.tid, task.pid,
                                           task.has_name ? task.name : SLICE("")))
                continue;
            result = filtered_changes_note_task(&narrowing->filtered, task.tid, true);
        }
        int side = compare_with_window(narrowing, task.ts_ns);
        if (side != 0) {
            int64_t edge_ns = side < 0 ? narrowing->window->from_ns : narrowing->window->to_ns;
            task.ts_ns = (uint64_t)MAX(time_add(edge_ns, -narrowing->shift_ns), 0);
        }
        if (result == 0)
            result = LIST_PUSH(&narrowing->tasks, task);
    }
    return result;
}

static int take_ftrace(void *context, const struct ftrace_batch *whole)
{
    struct narrowing *narrowing = context;
    narrowing->events.count = 0;
    int result = narrow_tasks(narrowing, whole);
    for (size_t i = 0; i < whole->event_count && result >= 0; i++) {
        const struct event *event = &whole->events[i];
        result = filters(narrowing) ? has_event(narrowing, event) : 1;
        if (event_is_in_window(narrowing, event->ts_ns) && result > 0)
            result = LIST_PUSH(&narrowing->events, *event);
    }
    struct ftrace_batch batch = *whole;
    batch.events = narrowing->events.items;
    batch.event_count = narrowing->events.count;
    batch.tasks = narrowing->tasks.items;
    batch.task_count = narrowing->tasks.count;
    if (!is_in_window(narrowing, batch.frame->start_ns))
        batch.statistics_count = 0;
    if (result < 0 || batch.event_count + batch.task_count + batch.statistics_count == 0)
        return MIN(result, 0);
    return narrowing->next.ftrace(narrowing->next.context, &batch);
}

static int take_derived(void *context, const struct derived_counter *counter)
{
    struct narrowing *narrowing = context;
    if (!event_is_in_window(narrowing, counter->ts_ns) ||
        (filters(narrowing) && counter->of_process &&
         !filtered_changes_has_task(&narrowing->filtered, counter->pid, 0, counter->name)))
        return 0;
    narrowing->has_traced_memory |= counter->metric == METRIC_RSS_ANON;
    return narrowing->next.derived(narrowing->next.context, counter);
}

static bool has_victim(struct narrowing *narrowing, const struct kill *kill)
{
    struct filtered_changes *filtered = &narrowing->filtered;
    bool is_in = (kill->pid && filtered_changes_has_task(filtered, kill->pid, 0, kill->name)) ||
                 filter_has_name(filtered->filter, kill->name, SLICE("")) ||
                 filter_has_cgroup(filtered->filter, kill->cgroup) ||
                 filter_has_cgroup(filtered->filter, kill->limit_cgroup);
    filtered->has_matched |= is_in;
    return is_in;
}

static int take_kill(void *context, const struct kill *kill)
{
    struct narrowing *narrowing = context;
    if (!event_is_in_window(narrowing, kill->ts_ns) ||
        (filters(narrowing) && !has_victim(narrowing, kill)))
        return 0;
    return narrowing->next.kill(narrowing->next.context, kill);
}

static int take_end(void *context, const struct process_end *end)
{
    struct narrowing *narrowing = context;
    if (!is_in_window(narrowing, end->ts_ns) ||
        (filters(narrowing) &&
         !filtered_changes_has_task(&narrowing->filtered, end->pid, 0, SLICE(""))))
        return 0;
    return narrowing->next.end(narrowing->next.context, end);
}

static int finish(void *context)
{
    const struct sink *next = &((struct narrowing *)context)->next;
    return next->finish(next->context);
}

struct sink narrowing_sink(struct narrowing *narrowing)
{
    const struct sink *next = &narrowing->next;
    if (!narrowing->window && !filters(narrowing))
        return *next;
    return (struct sink){
        .manifest = take_manifest,
        .gap = next->gap ? take_gap : NULL,
        .sample = take_sample,
        .ftrace = next->ftrace ? take_ftrace : NULL,
        .derived = next->derived ? take_derived : NULL,
        .kill = next->kill ? take_kill : NULL,
        .end = next->end ? take_end : NULL,
        .finish = next->finish ? finish : NULL,
        .context = narrowing,
    };
}
