#include "fuzz/history_properties.h"

#include "fuzz/harness.h"
#include "history/amount.h"

void checked_history_done(struct checked_history *checked)
{
    history_done(&checked->history);
    evidence_done(&checked->evidence);
}

static int64_t either(const struct process *process, enum metric metric, enum metric other)
{
    const struct metric_values *values = &process->counters;
    return amount_of(metric_get(values, metric_is_present(values, metric) ? metric : other));
}

// The parts are the engine's figures, not the history's.
static void check_total(const struct history *history, const struct idmap *living,
                        const struct group *group)
{
    int64_t sum = 0;
    int64_t count = 0;
    IDMAP_FOR_EACH (const struct process, now, living) {
        const struct process_history *process =
            process_index_owner(&history->processes, now->key.pid, 0);
        if (!process || !process_history_is_in(process, group))
            continue;
        amount_add(&sum, either(now, METRIC_RSS, METRIC_SMAPS_RSS));
        amount_add(&sum, either(now, METRIC_SWAP, METRIC_SMAPS_SWAP));
        count++;
    }
    const struct subject *subject = &group->subject;
    REQUIRE(subject_last(subject, METRIC_PROCESSES) + subject_last(subject, METRIC_ZOMBIES) <=
            count);
    // A cgroup's own figure has more than processes in it.
    REQUIRE(group->has_files_now || subject_last(subject, METRIC_MEMORY) <= sum);
}

// A reboot settles the kills of the boot before.
static int on_manifest(void *context, const struct manifest *manifest)
{
    struct checked_history *checked = context;
    REQUIRE(history_sink(&checked->history).manifest(&checked->history, manifest) == 0);
    evidence_check_fates(&checked->evidence, &checked->history);
    evidence_begin_boot(&checked->evidence);
    return 0;
}

static int on_sample(void *context, const struct frame_changes *changes)
{
    struct checked_history *checked = context;
    struct history *history = &checked->history;
    REQUIRE(history_sink(history).sample(history, changes) == 0);
    evidence_take_frame(&checked->evidence, history, changes);
    evidence_check_fates(&checked->evidence, history);
    for (size_t i = 0; i < history->groups.list.count; i++)
        check_total(history, changes->processes, history->groups.list.items[i]);
    return 0;
}

static int on_kill(void *context, const struct kill *kill)
{
    struct checked_history *checked = context;
    REQUIRE(history_sink(&checked->history).kill(&checked->history, kill) == 0);
    evidence_take_kill(&checked->evidence, &checked->history, kill);
    evidence_check_fates(&checked->evidence, &checked->history);
    return 0;
}

static void check_verdict(const struct history *history, const struct subject *subject)
{
    for (size_t i = 0; i < subject->verdict.leaks.count; i++) {
        const struct growth *growth = &subject->verdict.leaks.items[i].growth;
        REQUIRE(growth->start_ns <= growth->end_ns);
        for (size_t j = 0; j < history->timeline.gaps.count; j++) {
            const struct gap *gap = &history->timeline.gaps.items[j];
            REQUIRE(gap->cause != GAP_REBOOT || growth->end_ns < gap->to_ns ||
                    growth->start_ns > gap->from_ns);
        }
    }
}

static int on_finish(void *context)
{
    struct checked_history *checked = context;
    struct history *history = &checked->history;
    REQUIRE(history_sink(history).finish(history) == 0);
    evidence_check_fates(&checked->evidence, history);
    for (size_t i = 0; i < history->processes.list.count; i++)
        check_verdict(history, &history->processes.list.items[i]->subject);
    for (size_t i = 0; i < history->groups.list.count; i++)
        check_verdict(history, &history->groups.list.items[i]->subject);
    check_verdict(history, &history->machine.subject);
    return 0;
}

struct sink checked_history_sink(struct checked_history *checked)
{
    _Static_assert(offsetof(struct checked_history, history) == 0, "one context serves both");
    struct sink sink = history_sink(&checked->history);
    sink.manifest = on_manifest;
    sink.sample = on_sample;
    sink.kill = on_kill;
    sink.finish = on_finish;
    return sink;
}

// Running totals count from where each history began, and the whole may remember a figure that is
// no longer there.
static void require_same_figures(const struct subject *whole, const struct subject *part)
{
    for (enum metric metric = 0; metric < METRICS_OF_EVENTS; metric++) {
        const struct metric_history *course = subject_metric(part, metric);
        if (course->has_value && metric_table[metric].source != FROM_SMAPS &&
            !(metric_table[metric].flags & METRIC_IS_RUNNING))
            REQUIRE(subject_last(whole, metric) == course->last);
    }
}

void require_same_end(const struct history *whole, const struct history *part)
{
    for (size_t i = 0; i < part->processes.list.count; i++) {
        const struct process_history *process = part->processes.list.items[i];
        if (!process->present)
            continue;
        const struct process_history *same =
            process_index_owner(&whole->processes, process->pid, 0);
        REQUIRE(same && same->present);
        if (subject_last(&process->subject, METRIC_RSS) > 0)
            require_same_figures(&same->subject, &process->subject);
    }
    for (size_t i = 0; i < part->groups.list.count; i++) {
        const struct group *group = part->groups.list.items[i];
        if (!group->has_files_now)
            continue;
        const struct group *same =
            group_index_find(&whole->groups, SUBJECT_CGROUP, buffer_slice(&group->subject.name));
        REQUIRE(same);
        require_same_figures(&same->subject, &group->subject);
    }
    require_same_figures(&whole->machine.subject, &part->machine.subject);
}
