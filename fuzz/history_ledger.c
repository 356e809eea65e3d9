#include "fuzz/history_ledger.h"

#include "fuzz/harness.h"
#include "fuzz/history_cgroups.h"

#define LEAST_UNNOTED_GAP_NS (250 * NS_PER_MS)

static struct ledger_entry *entry_of(struct ledger *ledger, int32_t pid)
{
    return pid >= 1 && pid <= MODEL_PROCESSES ? &ledger->entries[pid - 1] : NULL;
}

static void enter_thread(struct ledger_entry *entry, int32_t pid, const struct thread *thread)
{
    for (size_t i = 0; i < MODEL_THREADS; i++)
        for (size_t j = 0; j < thread->times.count && model_tid(pid, i) == thread->tid; j++)
            for (size_t frequency = 0; frequency < MODEL_FREQUENCIES; frequency++)
                if (model_khz(frequency) == thread->times.items[j].khz)
                    entry->ticks[i][frequency] = thread->times.items[j].ticks;
}

static void enter_counters(struct ledger_entry *entry, const struct metric_values *counters)
{
    REQUIRE((counters->first & ~counters->changed) == 0);
    REQUIRE((counters->changed & ~counters->present) == 0);
    entry->told &= counters->present;
    for (uint64_t rest = counters->changed; rest; rest &= rest - 1) {
        int slot = __builtin_ctzll(rest);
        bool is_first = counters->first & BIT(slot);
        // A sparse counter is first again when it leaves 0.
        REQUIRE(is_first == !(entry->told & ~(entry->quiet & ~counters->quiet) & BIT(slot)));
        REQUIRE(is_first || entry->values[slot] != counters->values[slot]);
        entry->told |= BIT(slot);
        entry->values[slot] = counters->values[slot];
    }
    entry->quiet = counters->quiet;
}

static void enter_process(struct ledger_entry *entry, const struct process *process)
{
    REQUIRE(process->announce || (entry->lives && entry->start_ns == process->key.start_ns));
    entry->lives = true;
    entry->start_ns = process->key.start_ns;
    if (process->announce)
        snprintf(entry->name, sizeof entry->name, "%.*s", (int)process->name.size,
                 process->name.size ? process->name.data : "");
    enter_counters(entry, &process->counters);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        enter_thread(entry, process->key.pid, thread);
}

// A total of zero is never reported.
static void check_times(const struct ledger_entry *entry, const struct model_process *process)
{
    for (size_t i = 0; i < MODEL_THREADS; i++) {
        const struct model_thread *thread = &process->threads[i];
        for (size_t j = 0; j < MODEL_FREQUENCIES && thread->start_ticks; j++)
            REQUIRE(thread->ticks[j] == 0 || entry->ticks[i][j] == thread->ticks[j]);
    }
}

static void check_process(const struct ledger_entry *entry, const struct model_process *process,
                          const struct manifest *manifest)
{
    REQUIRE(entry->lives);
    REQUIRE(entry->start_ns == model_start_ns(process, manifest));
    REQUIRE(strcmp(entry->name, process->name) == 0);
    uint64_t decided;
    struct metric_values expected = model_counters(process, manifest, &decided);
    if (manifest->foreign)
        decided &= ~BIT(METRIC_FDS);
    REQUIRE((entry->told & decided) == (expected.present & decided));
    for (enum metric counter = 0; counter < PROCESS_METRIC_COUNT; counter++)
        if (entry->told & decided & BIT(counter))
            REQUIRE(entry->values[counter] == expected.values[counter]);
    if (manifest->time_in_state)
        check_times(entry, process);
}

static void enter_processes(struct ledger *ledger, const struct frame_changes *sample)
{
    for (size_t i = 0; i < sample->gone_count; i++) {
        struct ledger_entry *entry = entry_of(ledger, sample->gone[i].pid);
        if (entry) {
            REQUIRE(entry->lives && entry->start_ns == sample->gone[i].start_ns);
            *entry = (struct ledger_entry){0};
        }
    }
    if (sample->frame->kind == FRAME_KEY)
        memset(ledger->entries, 0, sizeof ledger->entries);
    for (size_t i = 0; i < sample->changed_count; i++) {
        const struct process *process = sample->changed[i];
        REQUIRE(i == 0 || sample->changed[i - 1]->key.pid < process->key.pid);
        struct ledger_entry *entry = entry_of(ledger, process->key.pid);
        if (entry)
            enter_process(entry, process);
    }
}

static void check_processes(const struct ledger *ledger, const struct model *model)
{
    for (size_t i = 0; i < MODEL_PROCESSES; i++) {
        const struct model_process *process = &model->processes[i];
        if (process->is_unchecked)
            continue;
        if (process->state == MODEL_ABSENT)
            REQUIRE(!ledger->entries[i].lives);
        else
            check_process(&ledger->entries[i], process, &ledger->scenario->manifest);
    }
}

static void enter_cgroups(struct ledger *ledger, const struct frame_changes *sample)
{
    const struct cgroup_changes *changes = &sample->cgroups;
    REQUIRE(changes->gone_count == 0);
    if (sample->frame->kind == FRAME_KEY)
        memset(ledger->cgroups, 0, sizeof ledger->cgroups);
    for (size_t i = 0; i < changes->changed_count; i++) {
        const struct cgroup *cgroup = changes->changed[i];
        size_t uid = model_cgroup_id(0) - cgroup->id;
        struct slice path = buffer_slice(&cgroup->path);
        REQUIRE(uid <= MODEL_CGROUPS);
        REQUIRE(uid < MODEL_CGROUPS ? model_is_cgroup_of(path, uid)
                                    : slice_equals(path, SLICE("/user")));
        struct ledger_entry *entry = &ledger->cgroups[uid];
        REQUIRE(cgroup->announce || entry->lives);
        if (cgroup->announce)
            *entry = (struct ledger_entry){.lives = true};
        enter_counters(entry, &cgroup->counters);
    }
}

static void check_cgroups(const struct ledger *ledger, const struct model *model)
{
    for (size_t uid = 0; uid <= MODEL_CGROUPS; uid++) {
        const struct ledger_entry *cgroup = &ledger->cgroups[uid];
        struct metric_values expected;
        REQUIRE(cgroup->lives == ledger->scenario->manifest.cgroups);
        if (!cgroup->lives || !model_cgroup_counters(model, uid, &expected))
            continue;
        REQUIRE(cgroup->told == expected.present);
        for (size_t slot = 0; slot < COUNT_OF(cgroup->values); slot++)
            REQUIRE(!(cgroup->told & BIT(slot)) || cgroup->values[slot] == expected.values[slot]);
    }
}

static void check_kill_count(const struct machine_view *machine, const struct model *model,
                             const struct manifest *manifest)
{
    int64_t kills = -1;
    for (size_t i = 0; i < machine->counter_count; i++)
        if (machine->counters[i].metric == METRIC_MACHINE_OOM_KILL)
            kills = machine->counters[i].value;
    REQUIRE(kills == (manifest->machine && manifest->cgroups ? (int64_t)model->kills : -1));
}

static bool checks_log(const struct ledger *ledger)
{
    return ledger->made && scenario_models(ledger->scenario, SCOPE_LOG);
}

static int take_kill(void *context, const struct kill *kill)
{
    struct ledger *ledger = context;
    if (kill->source != KILL_SOURCE_KERNEL_LOG || !checks_log(ledger))
        return 0;
    REQUIRE(ledger->kills_told < ledger->made->logged_kills.count);
    const struct model_process *victim = &ledger->made->logged_kills.items[ledger->kills_told++];
    REQUIRE(kill->kind == KILL_OOM && !kill->is_unconfirmed && !kill->is_group_kill);
    REQUIRE(kill->ts_ns == ledger->made->frame.start_ns);
    REQUIRE(kill->pid == victim->pid && slice_equals(kill->name, slice_of(victim->name)));
    REQUIRE(kill->scope == KILL_SCOPE_CGROUP && kill->limit.bytes == MODEL_LIMIT_KB * KIB);
    REQUIRE(model_is_cgroup_of(kill->cgroup, victim->figures[FIGURE_UID]));
    REQUIRE(slice_equals(kill->limit_cgroup, kill->cgroup));
    REQUIRE(victim->is_unchecked ||
            (uint64_t)kill->anon.bytes == victim->figures[FIGURE_ANON_KB] * KIB);
    return 0;
}

// A frame's kills follow its sample.
static int check_all_kills_told(void *context)
{
    const struct ledger *ledger = context;
    REQUIRE(!checks_log(ledger) || ledger->kills_told == ledger->made->logged_kills.count);
    return 0;
}

static int take_gap(void *context, const struct gap *gap)
{
    struct ledger *ledger = context;
    REQUIRE(ledger->gap.to_ns == 0);
    ledger->gap = *gap;
    return 0;
}

static void note_gap_causes(struct ledger *ledger, const struct frame *frame)
{
    for (size_t i = 0; i < frame->note_count; i++)
        if (frame->notes[i].kind == NOTE_GAP)
            ledger->gap_causes |= BIT(frame->notes[i].value);
    const struct manifest *manifest = &ledger->scenario->manifest;
    if (manifest->trace_level == 0 && !manifest->foreign && frame->skipped_ticks > 0 &&
        frame->start_ns >= ledger->sample_ns + LEAST_UNNOTED_GAP_NS)
        ledger->gap_causes |= BIT(GAP_UNKNOWN);
}

// What came before the first sample is not of the recording, nor of a window.
static void check_gap(struct ledger *ledger, const struct frame *frame)
{
    const struct gap *gap = &ledger->gap;
    note_gap_causes(ledger, frame);
    bool is_due = ledger->has_opened && frame->kind != FRAME_EXTRA && ledger->gap_causes;
    REQUIRE((gap->to_ns != 0) == is_due);
    if (!is_due)
        return;
    REQUIRE(gap->from_ns == ledger->sample_ns && gap->to_ns == frame->start_ns);
    uint64_t lost_samples = ledger->gap_causes & ~BIT(GAP_THROTTLE_REMOVED);
    REQUIRE(BIT(gap->cause) & (lost_samples ? lost_samples : ledger->gap_causes));
}

// NULL for a frame that a window makes up, which takes no time, and for one that only brings it
// late events.
static const struct made_frame *next_made(struct ledger *ledger, const struct frame *frame)
{
    const struct scenario *scenario = ledger->scenario;
    if (ledger->is_window && frame->end_ns == frame->start_ns) {
        REQUIRE(!ledger->has_checked);
        return NULL;
    }
    if (ledger->is_window && ledger->next_frame >= ledger->end_frame) {
        REQUIRE(frame->kind == FRAME_EXTRA);
        return NULL;
    }
    const struct made_frame *made;
    while ((made = &scenario->frames[ledger->next_frame++])->is_aborted)
        if (made->files.map.count > 0 && !scenario->manifest.foreign)
            ledger->gap_causes |= BIT(GAP_MISSING_FRAMES);
    REQUIRE(frame->start_ns == made->frame.start_ns);
    REQUIRE((frame->kind == FRAME_EXTRA) == (made->frame.kind == FRAME_EXTRA));
    return made;
}

static void check_frame(struct ledger *ledger, const struct frame_changes *sample)
{
    const struct scenario *scenario = ledger->scenario;
    const struct model *model = &ledger->made->model;
    check_processes(ledger, model);
    if (scenario_models(scenario, SCOPE_CGROUP))
        check_cgroups(ledger, model);
    if (scenario_models(scenario, SCOPE_MACHINE))
        check_kill_count(&sample->machine, model, &scenario->manifest);
    check_gap(ledger, &ledger->made->frame);
    ledger->has_opened = ledger->has_checked = true;
}

static int take_sample(void *context, const struct frame_changes *sample)
{
    struct ledger *ledger = context;
    check_all_kills_told(ledger);
    ledger->kills_told = 0;
    ledger->made = next_made(ledger, sample->frame);
    enter_processes(ledger, sample);
    if (scenario_models(ledger->scenario, SCOPE_CGROUP))
        enter_cgroups(ledger, sample);
    if (ledger->made)
        check_frame(ledger, sample);
    if (sample->frame->kind != FRAME_EXTRA) {
        ledger->sample_ns = sample->frame->start_ns;
        ledger->gap_causes = 0;
        ledger->gap = (struct gap){0};
    }
    return 0;
}

struct sink ledger_sink(struct ledger *ledger)
{
    return (struct sink){.gap = take_gap,
                         .sample = take_sample,
                         .kill = take_kill,
                         .finish = check_all_kills_told,
                         .context = ledger};
}
