#include "fuzz/history_evidence.h"

#include "fuzz/harness.h"
#include "history/amount.h"

#define NEXT_SAMPLE_NS (2 * NS_PER_S) // one that is further off is not "a sample from it"
#define LINGERING_NS (5 * NS_PER_S)   // for which a large victim may be seen, or a report come late
#define LARGE_BYTES (256 * (int64_t)MIB)
#define BIRTH_SLACK_NS (200 * NS_PER_MS) // between a start time in ticks and an event

void evidence_begin_boot(struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->clues.count; i++)
        buffer_done(&evidence->clues.items[i].cgroup);
    free(evidence->clues.items);
    idmap_clear(&evidence->counters, NULL);
    *evidence = (struct evidence){.scenario = evidence->scenario, .fates = evidence->fates};
}

void evidence_done(struct evidence *evidence)
{
    evidence_begin_boot(evidence);
    idmap_clear(&evidence->fates, NULL);
}

static void add_clue(struct evidence *evidence, struct clue clue, struct slice cgroup)
{
    clue.since_ns = evidence->since_ns;
    REQUIRE(buffer_assign(&clue.cgroup, cgroup) == 0 && LIST_PUSH(&evidence->clues, clue) == 0);
}

// A first reading is from before the recording, unless the cgroup was made in it. `cgroup` is NULL
// for the machine.
static void read_counter(struct evidence *evidence, const struct history *history,
                         const struct cgroup *cgroup, enum metric metric, int64_t value)
{
    uint64_t key = (uint64_t)metric << 32 | (cgroup ? cgroup->id : 0);
    bool has_start = idmap_find(&evidence->counters, key) && !(cgroup && cgroup->is_new);
    int64_t *last = idmap_obtain(&evidence->counters, key, sizeof *last);
    REQUIRE(last);
    if (has_start ? value > *last : cgroup && cgroup->is_newborn && value > 0)
        add_clue(evidence,
                 (struct clue){.is_rise = true, .kind = KILL_OOM, .ts_ns = history->frame_ns},
                 cgroup ? buffer_slice(&cgroup->path) : SLICE(""));
    *last = value;
}

void evidence_take_frame(struct evidence *evidence, const struct history *history,
                         const struct frame_changes *changes)
{
    static const enum metric of_cgroups[] = {METRIC_CGROUP_EVENTS_OOM_KILL,
                                             METRIC_CGROUP_LOCAL_OOM_KILL};
    evidence->since_ns = evidence->sample_ns;
    evidence->sample_ns = history->last_sample_ns;
    evidence->can_check_marks |= (changes->kill_sources & BIT(KILL_SOURCE_KERNEL_LOG)) != 0;
    for (size_t i = 0; i < changes->machine.counter_count; i++) {
        const struct machine_counter *counter = &changes->machine.counters[i];
        if (counter->metric != METRIC_MACHINE_OOM_KILL)
            continue;
        evidence->can_check_marks = true;
        read_counter(evidence, history, NULL, counter->metric, counter->value);
    }
    for (size_t i = 0; i < changes->cgroups.changed_count; i++) {
        const struct cgroup *cgroup = changes->cgroups.changed[i];
        for (size_t j = 0; j < COUNT_OF(of_cgroups); j++)
            if (metric_is_present(&cgroup->counters, of_cgroups[j]))
                read_counter(evidence, history, cgroup, of_cgroups[j],
                             metric_get(&cgroup->counters, of_cgroups[j]));
    }
    const struct command_outcome *command = changes->command;
    if (command && wait_status_signal(command->wait_status) && !command->was_signalled_by_us)
        evidence_take_kill(evidence, history,
                           &(struct kill){.ts_ns = changes->frame->start_ns,
                                          .kind = KILL_SIGNAL,
                                          .source = KILL_SOURCE_WAIT_STATUS,
                                          .pid = command->pid});
}

// A log is dated when it is read, so its pid stands for the latest process that frames have shown.
static uint64_t latest_birth_ns(const struct scenario *scenario, int32_t pid, uint64_t ts_ns)
{
    for (size_t i = scenario->frame_count; pid >= 1 && pid <= MODEL_PROCESSES && i-- > 0;) {
        const struct made_frame *made = &scenario->frames[i];
        const struct model_process *process = &made->model.processes[pid - 1];
        if (made->is_aborted || made->frame.start_ns > ts_ns)
            continue;
        if (process->is_unchecked)
            return 0;
        uint64_t born_ns = model_start_ns(process, &scenario->manifest);
        if (process->state != MODEL_ABSENT)
            return born_ns <= ts_ns ? born_ns : 0;
    }
    return 0;
}

static bool is_event(enum kill_source source)
{
    return source == KILL_SOURCE_FTRACE || source == KILL_SOURCE_MARKER;
}

void evidence_take_kill(struct evidence *evidence, const struct history *history,
                        const struct kill *kill)
{
    evidence->has_unmodelled |= kill->source != KILL_SOURCE_KERNEL_LOG;
    if (kill->kind == KILL_SIGNAL && is_event(kill->source) && kill->signal != SIGNAL_KILL)
        return;
    bool stands_alone = is_event(kill->source) && !evidence->can_check_marks;
    uint64_t born_ns =
        is_event(kill->source) ? 0 : latest_birth_ns(evidence->scenario, kill->pid, kill->ts_ns);
    add_clue(evidence,
             (struct clue){.kind = kill->kind,
                           .source = kill->source,
                           .is_unconfirmed = kill->is_unconfirmed && !stands_alone,
                           .has_fork = kill->forked_at_ns != 0,
                           .pid = kill->pid,
                           .born_ns = timeline_place(&history->timeline, born_ns),
                           .ts_ns = timeline_place(&history->timeline, kill->ts_ns)},
             kill->pid ? SLICE("") : kill->cgroup);
}

// Whether the report is of this process, and not of another that had its pid.
static bool names(const struct clue *report, const struct process_history *process,
                  const struct manifest *manifest)
{
    if (report->is_rise || report->pid != process->pid)
        return false;
    if (process->born_within && process->born_ns > report->ts_ns + BIRTH_SLACK_NS)
        return false;
    if (!process->in_proc)
        return true;
    if (report->born_ns && report->born_ns != process->born_ns)
        return false;
    // COMMAND keeps its pid until it is waited for. A stranger's events may be on another clock.
    return process->present || time_since(process->gone_ns, report->ts_ns) <= LINGERING_NS ||
           report->has_fork || report->source == KILL_SOURCE_WAIT_STATUS ||
           (manifest->foreign && is_event(report->source));
}

static bool is_confirmed(const struct evidence *evidence, const struct clue *report)
{
    for (size_t i = 0;
         report->is_unconfirmed && is_event(report->source) && i < evidence->clues.count; i++) {
        const struct clue *other = &evidence->clues.items[i];
        bool is_counted = other->is_rise && other->since_ns <= report->ts_ns + LINGERING_NS &&
                          report->ts_ns <= other->ts_ns + LINGERING_NS;
        bool is_repeated = other->pid == report->pid && other->kind == KILL_OOM &&
                           !(other->is_unconfirmed && is_event(other->source));
        if (is_counted || is_repeated)
            return true;
    }
    return !report->is_unconfirmed;
}

static bool vanished_at(const struct clue *clue, const struct process_history *process)
{
    uint64_t seen_ns = process->subject.span.end_ns;
    bool is_large = subject_peak(&process->subject, METRIC_MEMORY) >= LARGE_BYTES;
    return !process->present && process->killed_ns == clue->ts_ns &&
           process->subject.span.start_ns <= clue->ts_ns &&
           MAX(seen_ns, process->gone_ns) >= clue->since_ns &&
           time_since(clue->ts_ns, seen_ns) <= (is_large ? LINGERING_NS : NEXT_SAMPLE_NS);
}

// The model's cgroups are never removed, so there it must be the nearest that has a counter.
static bool was_in(const struct evidence *evidence, const struct clue *clue,
                   const struct process_history *process)
{
    bool needs_nearest = clue->is_rise && scenario_models(evidence->scenario, SCOPE_CGROUP);
    for (const struct group *level = process->cgroup; level; level = level->parent) {
        if (slice_equals(buffer_slice(&level->subject.name), buffer_slice(&clue->cgroup)))
            return true;
        if (needs_nearest && level->has_files_now)
            return false;
    }
    return clue->is_rise && clue->cgroup.size == 0;
}

static bool bears_out(const struct evidence *evidence, const struct clue *clue,
                      const struct process_history *process)
{
    bool is_certain = process->fate == FATE_KILLED;
    if (clue->kind != process->killer)
        return false;
    if (clue->pid != 0)
        return names(clue, process, &evidence->scenario->manifest) &&
               (is_certain ? is_confirmed(evidence, clue) : !is_event(clue->source));
    bool ended_otherwise = process->has_wait_status && process->wait_status != SIGNAL_KILL;
    return (is_certain ? clue->kind == KILL_OOMD : clue->is_rise) && !ended_otherwise &&
           vanished_at(clue, process) && was_in(evidence, clue, process);
}

static bool has_evidence(const struct evidence *evidence, const struct process_history *process)
{
    for (size_t i = 0; i < evidence->clues.count; i++)
        if (bears_out(evidence, &evidence->clues.items[i], process))
            return true;
    return false;
}

// One kill, however many sources tell of it, has one victim.
static void check_victim_count(const struct evidence *evidence, const struct history *history)
{
    const struct scenario *scenario = evidence->scenario;
    if (evidence->has_unmodelled ||
        scenario->unchecked_scopes & (BIT(SCOPE_LOG) | BIT(SCOPE_CGROUP) | BIT(SCOPE_MACHINE)))
        return;
    uint64_t victims = 0;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        victims +=
            process_history_was_killed(process) && process->killed_ns >= history->boot_start_ns;
    }
    REQUIRE(victims <= scenario->kills);
}

void evidence_check_fates(struct evidence *evidence, const struct history *history)
{
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        if (process->fate != FATE_KILLED && process->fate != FATE_PROBABLY_KILLED)
            continue;
        uint64_t key = process->subject.id << 16 | process->fate << 8 | process->killer;
        if (idmap_find(&evidence->fates, key))
            continue;
        REQUIRE(has_evidence(evidence, process));
        check_victim_count(evidence, history);
        REQUIRE(idmap_obtain(&evidence->fates, key, 1));
    }
}
