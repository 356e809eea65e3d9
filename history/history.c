#include "history/history.h"

#include "history/amount.h"
#include "history/group/cgroups.h"
#include "history/group/membership.h"
#include "history/group/restarts.h"
#include "history/intake.h"
#include "history/leak/judge.h"

#include <stdlib.h>

void history_done(struct history *history)
{
    process_index_done(&history->processes);
    group_index_done(&history->groups);
    machine_history_done(&history->machine);
    timeline_done(&history->timeline);
    kill_log_done(&history->kills);
    free(history->reboots.items);
    free(history->changed.items);
    free(history->zombie_parents.items);
}

bool history_is_usable(const struct history *history)
{
    return history->started && history->finished;
}

bool history_is_complete(const struct history *history)
{
    return !history->is_damaged && !history->lacks_end;
}

void history_set_origin(struct history *history, uint64_t origin_ns, int64_t shift_ns)
{
    history->has_origin = true;
    history->origin_ns = origin_ns;
    history->timeline.shift_ns = shift_ns;
}

uint64_t history_offset_ns(const struct history *history, uint64_t ts_ns)
{
    return time_since(history->has_origin ? history->origin_ns : history->span.start_ns, ts_ns);
}

uint64_t history_length_ns(const struct history *history)
{
    return time_since(history->span.start_ns, history->span.end_ns);
}

uint64_t history_realtime_ns(const struct history *history, uint64_t ts_ns)
{
    return timeline_realtime_ns(&history->timeline, ts_ns);
}

bool history_sees_kills(const struct history *history)
{
    return kill_log_sees_kills(&history->kills);
}

void history_start_subject(struct history *history, struct subject *subject, enum subject_kind kind)
{
    subject->kind = kind;
    subject->id = ++history->last_id;
    subject->span = (struct time_span){.start_ns = history->frame_ns, .end_ns = history->frame_ns};
    subject->first_sample = history->span.samples;
}

static void cover(struct history *history, uint64_t ts_ns)
{
    if (!history->started || ts_ns < history->span.start_ns) {
        history->span.start_ns = ts_ns;
        if (history->boot_first_sample == 0)
            history->boot_start_ns = ts_ns;
    }
    history->span.end_ns = MAX(history->span.end_ns, ts_ns);
    history->started = true;
}

static int end_boot(struct history *history)
{
    if (history->awaits_boot || !history->started)
        return 0;
    history->awaits_boot = true;
    history->interval_before_boot_ns = history->manifest.interval_ns;
    int result = kills_settle(history);
    if (result == 0)
        result = reboot_note(history);
    if (result == 0)
        result = intake_end_all(history);
    if (result == 0)
        result = cgroup_groups_end_all(history);
    subject_restart_counts(&history->machine.subject);
    history->machine.available_was_sound = false;
    return result;
}

// The new boot follows by the wall clock's difference, and by one interval at least.
static int begin_boot(struct history *history, const struct frame *frame)
{
    uint64_t last_ns = MAX(history->frame_ns, history->span.end_ns);
    uint64_t before_ns = history_realtime_ns(history, last_ns);
    uint64_t down_ns = before_ns ? time_since(before_ns, frame->realtime_ns) : 0;
    down_ns = MAX(down_ns, MAX(history->interval_before_boot_ns, 1));
    uint64_t ts_ns = MIN(last_ns + MIN(down_ns, (uint64_t)INT64_MAX), (uint64_t)INT64_MAX);
    history->timeline.shift_ns = (int64_t)ts_ns - (int64_t)frame->start_ns;
    history->awaits_boot = false;
    history->boot_start_ns = ts_ns;
    history->boot_first_sample = history->span.samples;
    history->balance = (struct balance_log){0};

    uint64_t from_ns = history->span.samples ? history->last_sample_ns : last_ns;
    int result = group_index_commit(history, MIN(from_ns + 1, ts_ns));
    return result < 0
               ? result
               : timeline_add_gap(&history->timeline, (struct gap){from_ns, ts_ns, GAP_REBOOT});
}

static int on_manifest(void *context, const struct manifest *manifest)
{
    struct history *history = context;
    const char *boot_id = history->manifest.boot_id;
    bool is_reboot = boot_id[0] && manifest->boot_id[0] && strcmp(boot_id, manifest->boot_id) != 0;
    int result = is_reboot ? end_boot(history) : 0;
    history->manifest = *manifest;
    if (history->machine.subject.id == 0)
        history_start_subject(history, &history->machine.subject, SUBJECT_MACHINE);
    history->groups.all.subject.kind = SUBJECT_NAME;
    return result;
}

static uint64_t placed(const struct history *history, uint64_t boot_ns)
{
    return timeline_place(&history->timeline, boot_ns);
}

static int on_gap(void *context, const struct gap *gap)
{
    struct history *history = context;
    if (gap->cause == GAP_REBOOT)
        return end_boot(history);
    bool lacks_only_events = gap->cause == GAP_THROTTLE_REMOVED;
    history->lost_traced_memory |= lacks_only_events;
    if (lacks_only_events || history->awaits_boot || history->span.samples == 0)
        return 0;
    return timeline_add_gap(
        &history->timeline,
        (struct gap){history->last_sample_ns, placed(history, gap->to_ns), gap->cause});
}

static void mark_command(struct history *history, const struct command_outcome *outcome)
{
    struct process_history *command = process_index_owner(&history->processes, outcome->pid, 0);
    if (command)
        command->is_command = command->pinned = true;
}

// A trace comes in frames too, but they are no samples and their times say nothing.
static bool is_sample(const struct history *history, const struct frame_changes *changes)
{
    bool is_empty = changes->changed_count == 0 && changes->machine.counter_count == 0 &&
                    changes->cgroups.changed_count == 0;
    return changes->frame->kind != FRAME_EXTRA &&
           !(history->manifest.foreign && history->span.samples == 0 && is_empty);
}

static int take_subjects(struct history *history, const struct frame_changes *changes, bool sampled)
{
    uint64_t ts_ns = history->frame_ns;
    int result = 0;
    if (sampled) {
        if (history->span.samples == 0)
            history->machine.subject.span.start_ns = ts_ns;
        result = machine_history_update(history, changes, ts_ns);
        if (result == 0)
            result = group_index_touch(&history->groups, &history->groups.all);
    }
    if (result == 0)
        result = cgroup_groups_take(history, &changes->cgroups, ts_ns);
    if (result == 0)
        result = intake_processes(history, changes, ts_ns);
    return result < 0 ? result : group_index_commit(history, ts_ns);
}

static int prune(struct history *history)
{
    int result = process_index_prune(history);
    return result < 0 ? result : group_index_prune(history);
}

static int on_sample(void *context, const struct frame_changes *changes)
{
    struct history *history = context;
    int result = history->awaits_boot ? begin_boot(history, changes->frame) : 0;
    bool sampled = is_sample(history, changes);
    uint64_t ts_ns = MAX(placed(history, changes->frame->start_ns), history->last_sample_ns);
    history->frame_ns = ts_ns;
    if (sampled)
        cover(history, ts_ns);
    if (result == 0 && sampled)
        result = timeline_set_clock(&history->timeline, ts_ns, changes->frame->realtime_ns);
    if (result == 0)
        result = take_subjects(history, changes, sampled);
    if (changes->command)
        mark_command(history, changes->command);
    if (result == 0 && sampled) {
        history->last_sample_ns = ts_ns;
        history->span.samples++;
        balance_log_update(history, ts_ns);
    }
    if (result == 0)
        result = kills_take_frame(history, changes, ts_ns);
    return result < 0 ? result : prune(history);
}

static int on_derived(void *context, const struct derived_counter *traced)
{
    struct history *history = context;
    struct derived_counter counter = *traced;
    counter.ts_ns = placed(history, counter.ts_ns);
    counter.forked_at_ns = placed(history, counter.forked_at_ns);
    cover(history, counter.ts_ns);
    history->has_memory_events |= counter.metric != METRIC_NONE;
    if (!counter.of_process && counter.metric != METRIC_NONE)
        return subject_take(&history->machine.subject, counter.metric, counter.ts_ns,
                            counter.value);
    history->has_traced_memory |= process_history_traces_rss(&counter);
    if (counter.is_unselected ||
        (!process_history_traces_rss(&counter) && !process_history_traces_gpu(&counter)))
        return 0;
    struct process_history *process =
        history_obtain_process(history, counter.pid, counter.forked_at_ns, counter.ts_ns);
    int result = process ? process_history_trace(process, &counter) : -ENOMEM;
    return result < 0 ? result : prune(history);
}

static int on_kill(void *context, const struct kill *reported)
{
    struct history *history = context;
    struct kill kill = *reported;
    kill.ts_ns = placed(history, kill.ts_ns);
    kill.forked_at_ns = placed(history, kill.forked_at_ns);
    cover(history, kill.ts_ns);
    int result = kills_take_report(history, &kill);
    return result < 0 ? result : prune(history);
}

static int on_end(void *context, const struct process_end *end)
{
    struct history *history = context;
    uint64_t ts_ns = placed(history, end->ts_ns);
    struct process_history *process =
        history_find_process(history, end->pid, placed(history, end->forked_at_ns), ts_ns);
    if (process) {
        cover(history, ts_ns);
        process_history_trace_end(process, ts_ns);
    }
    return 0;
}

static void settle_groups(const struct history *history, const group_list *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        if (groups->items[i]->present)
            subject_watched_until(&groups->items[i]->subject, history->last_sample_ns,
                                  history->span.samples);
}

int history_settle(struct history *history)
{
    struct machine_history *machine = &history->machine;
    if (history->span.samples == 0)
        machine->subject.span = history->span;
    else
        subject_watched_until(&machine->subject, history->last_sample_ns, history->span.samples);
    intake_settle(history);
    settle_groups(history, &history->groups.list);
    settle_groups(history, &history->groups.globs);

    int result = restarts_settle(history);
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++)
        result = membership_pass_on_peak(history->processes.list.items[i]);
    if (result == 0)
        result = group_index_find_repeats(&history->groups);
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++)
        result = judge_process(history, history->processes.list.items[i]);
    return result < 0 ? result : judge_groups_and_machine(history);
}

static int on_finish(void *context)
{
    struct history *history = context;
    intake_settle(history);
    int result = kills_settle(history);
    if (result == 0)
        result = history_settle(history);
    history->finished = result == 0;
    return result;
}

struct sink history_sink(struct history *history)
{
    return (struct sink){.manifest = on_manifest,
                         .gap = on_gap,
                         .sample = on_sample,
                         .derived = on_derived,
                         .kill = on_kill,
                         .end = on_end,
                         .finish = on_finish,
                         .context = history};
}
