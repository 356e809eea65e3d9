#include "engine/ftrace/tracker.h"

#include "engine/ftrace/kills.h"
#include "engine/ftrace/rss.h"
#include "engine/selection.h"

#include <stdio.h>
#include <stdlib.h>

void tracker_init(struct tracker *tracker, const struct tracing_context *context,
                  const struct task_names *task_names)
{
    *tracker = (struct tracker){.task_table = {.context = context, .task_names = task_names}};
}

void tracker_done(struct tracker *tracker)
{
    task_table_done(&tracker->task_table);
    free(tracker->timeline.heap.items);
    buffer_done(&tracker->counter);
}

static void set_name(struct tracked_process *process, const struct moment *moment)
{
    process->name = moment->name;
    process->named_ns = moment->ts_ns;
}

// The table of names has read ahead, perhaps as far as the pid's next owner.
static void take_name_of_line(struct tracked_process *process, const struct moment *moment)
{
    bool has_name =
        (moment->role == ROLE_RSS_STAT || moment->role == ROLE_MM_EVENT) && moment->name.size > 0;
    if (has_name && moment->tid == process->pid && process->named_ns == 0) {
        process->name = moment->name;
        process->is_named_by_line = true;
    }
}

static int track_new_task(struct task_table *task_table, struct task parent,
                          const struct moment *moment)
{
    if (moment->subject == moment->tid || moment->subject == parent.process->pid)
        return 0; // no kernel says so, and the child would replace its parent
    bool is_thread = moment->clone_flags & CLONE_SHARES_PID;
    struct task child;
    int result = task_table_add(task_table, moment->subject,
                                is_thread ? parent.process->pid : moment->subject, &child);
    if (result < 0)
        return result;
    if (is_thread) {
        child.thread->pid_is_guessed = parent.thread->pid_is_guessed;
        return 0;
    }
    const struct manifest *manifest = task_table->context->manifest;
    child.process->forked_at_ns = moment->ts_ns;
    child.process->has_selected_parent =
        (selection_follows_forks(manifest) &&
         task_table_is_selected(task_table, parent.process, moment->ts_ns)) ||
        selection_names_task(manifest, moment->subject, parent.process->pid, SLICE(""), SLICE(""),
                             SLICE(""));
    set_name(child.process, moment);
    return rss_track_fork(task_table, parent, child, moment);
}

static int track_rename(struct task_table *task_table, struct task task,
                        const struct moment *moment)
{
    if (moment->subject == task.process->pid)
        set_name(task.process, moment);
    return moment->subject == moment->tid ? rss_track_rename(task_table, task, moment->ts_ns) : 0;
}

static int report_end(const struct task_table *task_table, const struct tracked_process *process,
                      uint64_t ts_ns)
{
    const struct sink *sink = task_table->context->sink;
    struct process_end end = {ts_ns, process->pid, process->forked_at_ns};
    return sink->end ? sink->end(sink->context, &end) : 0;
}

static int track_exit(struct task_table *task_table, struct task task, const struct moment *moment)
{
    int result = rss_track_exit(task_table, task, moment);
    if (result < 0 || task.process->live_threads > 0)
        return result;
    return report_end(task_table, task.process, moment->ts_ns);
}

// A main thread is also freed when another thread execs, but under that thread's tid.
static int track_removal(struct task_table *task_table, const struct moment *moment)
{
    if (moment->role == ROLE_NONE && task_table_sampled(task_table, moment->subject))
        return 0;
    const struct tracked_process *process =
        idmap_find(&task_table->processes, (uint64_t)moment->subject);
    int result = process ? report_end(task_table, process, moment->ts_ns) : 0;
    task_table_remove(task_table, moment->subject);
    return result;
}

// Reports the counter PREFIX.NAME: of the process or its thread, or of the machine for NULL.
static int report(struct tracker *tracker, struct tracked_process *process, const char *prefix,
                  struct slice name, struct derived_counter counter)
{
    const struct sink *sink = tracker->task_table.context->sink;
    if (!sink->derived)
        return 0;
    tracker->counter.size = 0;
    int result = buffer_printf(&tracker->counter, "%s.%.*s", prefix, (int)name.size, name.data);
    if (result < 0)
        return result;
    counter.metric = METRIC_NONE;
    counter.counter = tracker->counter.data;
    return process ? task_table_report(&tracker->task_table, process, counter)
                   : sink->derived(sink->context, &counter);
}

static int track_ion(struct tracker *tracker, struct task task, const struct moment *moment)
{
    struct slice heap = moment->name.size ? task_name_slice(&moment->name) : SLICE("unknown");
    struct derived_counter counter = {.ts_ns = moment->ts_ns, .value = moment->ion.total_bytes};
    int result = report(tracker, NULL, "mem.ion", heap, counter);
    counter.tid = moment->tid;
    counter.value = moment->ion.change_bytes;
    return result < 0 ? result : report(tracker, task.process, "mem.ion_change", heap, counter);
}

static int track_mm_event(struct tracker *tracker, struct task task, const struct moment *moment)
{
    static const char *const figures[] = {"count", "max_lat", "avg_lat"};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(figures) && result == 0; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s.%s", mm_event_kinds[moment->mm_event.kind], figures[i]);
        result = report(
            tracker, task.process, "mem.mm", slice_of(name),
            (struct derived_counter){.ts_ns = moment->ts_ns, .value = moment->mm_event.values[i]});
    }
    return result;
}

// Of the machine for NULL.
static int report_total(struct tracker *tracker, struct tracked_process *process,
                        enum metric metric, uint64_t ts_ns, int64_t bytes)
{
    const struct sink *sink = tracker->task_table.context->sink;
    struct derived_counter counter = {
        .ts_ns = ts_ns, .metric = metric, .counter = metric_table[metric].name, .value = bytes};
    return process ? task_table_report(&tracker->task_table, process, counter)
                   : sink->derived(sink->context, &counter);
}

// An event has one GPU's new total. A driver's worker may emit it after the process has died.
static int track_gpu(struct tracker *tracker, const struct moment *moment)
{
    struct task_table *task_table = &tracker->task_table;
    size_t gpu = 0;
    while (gpu < tracker->gpu_count && tracker->gpu_ids[gpu] != moment->total.gpu)
        gpu++;
    if (gpu == TRACKED_GPUS)
        return 0;
    tracker->gpu_ids[gpu] = moment->total.gpu;
    tracker->gpu_count = MAX(tracker->gpu_count, gpu + 1);

    struct task task = {0};
    if (moment->subject) {
        bool is_known = idmap_find(&task_table->processes, (uint64_t)moment->subject) ||
                        task_table_sampled(task_table, moment->subject) ||
                        task_names_find(task_table->task_names, moment->subject) ||
                        moment->tgid == moment->subject;
        int result = is_known ? task_table_meet(task_table, moment->subject, 0, &task) : 0;
        if (result < 0 || !is_known)
            return result;
    }
    int64_t *bytes = task.process ? task.process->gpu_bytes : tracker->gpu_bytes;
    bytes[gpu] = MIN(moment->total.bytes, INT64_MAX / TRACKED_GPUS);
    int64_t sum = 0;
    for (size_t i = 0; i < TRACKED_GPUS; i++)
        sum += bytes[i];
    return report_total(tracker, task.process,
                        task.process ? METRIC_GPU_TOTAL : METRIC_MACHINE_GPU_TOTAL, moment->ts_ns,
                        sum);
}

static int track(struct tracker *tracker, const struct moment *moment)
{
    struct task_table *task_table = &tracker->task_table;
    if (moment->role == ROLE_FREE || moment->role == ROLE_NONE)
        return track_removal(task_table, moment);
    if (moment->role == ROLE_DMA_HEAP_TOTAL || moment->role == ROLE_ION_TOTAL)
        return report_total(tracker, NULL,
                            moment->role == ROLE_ION_TOTAL ? METRIC_MACHINE_ION
                                                           : METRIC_MACHINE_DMA_HEAP,
                            moment->ts_ns, moment->total.bytes);

    task_table_sweep(task_table);
    if (moment->role == ROLE_GPU_TOTAL)
        return track_gpu(tracker, moment);
    struct task task;
    bool is_about_subject = moment->subject && moment->role != ROLE_NEW_TASK;
    int32_t tid = is_about_subject ? moment->subject : moment->tid;
    int result = task_table_meet(task_table, tid, tid == moment->tid ? moment->tgid : 0, &task);
    if (result < 0)
        return result;
    take_name_of_line(task.process, moment);
    switch (moment->role) {
    case ROLE_RSS_STAT:
        return rss_track_change(task_table, task, moment);
    case ROLE_NEW_TASK:
        return track_new_task(task_table, task, moment);
    case ROLE_RENAME:
        return track_rename(task_table, task, moment);
    case ROLE_EXIT:
        return track_exit(task_table, task, moment);
    case ROLE_OOM_SCORE_ADJ:
        return task_table_report(task_table, task.process,
                                 (struct derived_counter){
                                     .ts_ns = moment->ts_ns,
                                     .metric = METRIC_OOM_SCORE_ADJ,
                                     .value = moment->oom_score_adj,
                                 });
    case ROLE_OOM_KILL:
    case ROLE_LOW_MEMORY_KILL:
    case ROLE_MARKER:
    case ROLE_SIGNAL_SENT:
    case ROLE_SIGNAL_TAKEN:
        return kills_track(task_table, task.process, moment);
    case ROLE_DMABUF_RSS:
        return report_total(tracker, task.process, METRIC_DMABUF_RSS, moment->ts_ns,
                            moment->total.bytes);
    case ROLE_MM_EVENT:
        return track_mm_event(tracker, task, moment);
    default:
        return track_ion(tracker, task, moment);
    }
}

static int add_moment(struct tracker *tracker, const struct moment *moment)
{
    struct moment oldest;
    int result = 0;
    if (tracker->timeline.heap.count == LIMIT_PENDING_EVENTS &&
        timeline_take(&tracker->timeline, WATERMARK_ALL, &oldest))
        result = track(tracker, &oldest);
    return result < 0 ? result : timeline_add(&tracker->timeline, moment);
}

int tracker_add_sample(struct tracker *tracker, const struct frame_changes *sample)
{
    const struct manifest *manifest = tracker->task_table.context->manifest;
    int result = task_table_add_sample(&tracker->task_table, sample);

    // This makes up for lost exit events. With a selection, what leaves it may still be alive.
    if (!manifest->ftrace[0] || manifest->selection[0])
        return result;
    for (size_t i = 0; i < sample->gone_count && result == 0; i++)
        result = add_moment(tracker, &(struct moment){.ts_ns = sample->frame->end_ns,
                                                      .subject = sample->gone[i].pid});
    return result;
}

int tracker_add_event(struct tracker *tracker, const struct event *event)
{
    struct moment moment;
    return moment_of_event(event, &moment) ? add_moment(tracker, &moment) : 0;
}

int tracker_advance(struct tracker *tracker, uint64_t watermark_ns)
{
    int result = 0;
    for (struct moment moment;
         result == 0 && timeline_take(&tracker->timeline, watermark_ns, &moment);)
        result = track(tracker, &moment);
    return result;
}
