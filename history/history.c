#include "history/history.h"

#include "history/amount.h"

// /proc gives a start time in ticks, and ftrace sees the fork a moment later.
#define SAME_BIRTH_NS (100 * NS_PER_MS)

// A COMMAND is started just before the first sample.
#define LAUNCH_NS NS_PER_S

void history_done(struct history *history)
{
    process_index_done(&history->process_index);
    machine_history_done(&history->machine);
    kill_log_done(&history->kills);
}

bool history_is_usable(const struct history *history)
{
    return history->started && history->finished;
}

bool history_is_complete(const struct history *history)
{
    return !history->is_damaged && !history->lacks_end;
}

uint64_t history_offset_ns(const struct history *history, uint64_t ts_ns)
{
    return time_since(history->span.start_ns, ts_ns);
}

uint64_t history_length_ns(const struct history *history)
{
    return history_offset_ns(history, history->span.end_ns);
}

bool history_sees_kills(const struct history *history)
{
    const char *events = history->manifest.ftrace;
    return history->machine.figures[FIGURE_OOM_KILLS].readings > 1 ||
           kill_log_total(&history->kills) > 0 || strstr(events, "memory") ||
           strstr(events, "oom/mark_victim");
}

static void cover(struct history *history, uint64_t ts_ns)
{
    if (!history->started || ts_ns < history->span.start_ns) {
        if (history->realtime_ns)
            history->realtime_ns -= MIN(history->realtime_ns, history->span.start_ns - ts_ns);
        history->span.start_ns = ts_ns;
    }
    history->span.end_ns = MAX(history->span.end_ns, ts_ns);
    history->started = true;
}

static bool same_birth(uint64_t a_ns, uint64_t b_ns)
{
    return time_since(a_ns, b_ns) + time_since(b_ns, a_ns) <= SAME_BIRTH_NS;
}

static struct process_history *add_profile(struct history *history, int32_t pid, uint64_t ts_ns)
{
    struct process_history *profile = process_index_add(&history->process_index, pid);
    if (profile)
        profile->span = (struct time_span){.start_ns = ts_ns, .end_ns = ts_ns};
    return profile;
}

// Closes the watch at the last sample so far.
static void depart(const struct history *history, struct process_history *profile, enum fate fate)
{
    if (!profile || !profile->present)
        return;
    profile->present = false;
    profile->gone_ns = history->span.end_ns;
    profile->span.end_ns = MAX(profile->span.end_ns, history->last_sample_ns);
    profile->span.samples = MAX(1, history->span.samples - profile->first_sample);
    if (profile->fate == FATE_RUNNING)
        profile->fate = fate;
    frequency_use_forget_threads(&profile->frequencies);
}

static bool is_profile_of(const struct process_history *profile, const struct process *process)
{
    uint64_t start_ns = process->key.start_ns;
    if (profile->born_ns && start_ns)
        return profile->in_proc ? profile->born_ns == start_ns
                                : same_birth(profile->born_ns, start_ns);
    if (!profile->in_proc)
        return profile->fate == FATE_RUNNING;
    return !process->is_new || process_history_has_name(profile, buffer_slice(&process->name));
}

static void introduce(struct history *history, struct process_history *profile,
                      const struct process *process)
{
    uint64_t start_ns = process->key.start_ns;
    profile->in_proc = true;
    profile->gauges[GAUGE_RSS].sampled_peak = 0; // so far there were only events
    profile->first_sample = history->span.samples;
    profile->at_start = history->span.samples == 0 && !process->is_zombie;
    profile->born_within = !profile->at_start;
    if (start_ns) {
        // A foreign input's times need not be on the clock of the start times.
        bool is_new = start_ns + LAUNCH_NS >= history->span.start_ns;
        profile->born_within = history->manifest.foreign ? !profile->at_start : is_new;
        profile->born_ns = start_ns;
    }
}

static int take_process(struct history *history, const struct process *process, uint64_t ts_ns)
{
    struct process_history *profile =
        process_index_owner(&history->process_index, process->key.pid, 0);
    if (!profile || !is_profile_of(profile, process)) {
        depart(history, profile, FATE_EXITED);
        profile = add_profile(history, process->key.pid, ts_ns);
    }
    if (!profile)
        return -ENOMEM;
    bool is_stranger = !profile->in_proc;
    if (is_stranger)
        introduce(history, profile, process);

    int result = process_history_update(profile, process, ts_ns, is_stranger || process->is_new);
    if (is_stranger && process->has_ppid) {
        const struct process_history *parent =
            process_index_owner(&history->process_index, process->ppid, 0);
        profile->is_fork =
            parent && parent != profile && process_history_is_named_as(parent, process);
    }
    if (process->is_zombie) {
        profile->present |= is_stranger;
        depart(history, profile, FATE_EXITED);
    } else {
        profile->present = true;
        if (ts_ns > profile->traced_end_ns)
            profile->traced_end_ns = 0;
        if (profile->fate == FATE_EXITED)
            profile->fate = FATE_RUNNING;
    }
    return result;
}

static int take_machine(struct history *history, const struct machine_view *view, uint64_t ts_ns)
{
    const struct figure *kills = &history->machine.figures[FIGURE_OOM_KILLS];
    struct figure before = *kills;
    uint64_t since_ns = history->last_sample_ns;
    history->last_sample_ns = ts_ns;
    history->span.samples++;

    int result = machine_history_update(&history->machine, view, ts_ns);
    if (result == 0 && before.readings > 0 && kills->last > before.last)
        result = kill_log_add_counted(&history->kills, (uint64_t)(kills->last - before.last),
                                      since_ns, ts_ns);
    kill_log_guess_victims(&history->kills, &history->process_index, ts_ns);
    return result;
}

static int on_manifest(void *context, const struct manifest *manifest)
{
    struct history *history = context;
    history->manifest = *manifest;
    return 0;
}

static int on_sample(void *context, const struct frame_changes *sample)
{
    struct history *history = context;
    const struct frame *frame = sample->frame;
    // A trace comes in frames too, but they are no samples and their times say nothing.
    bool is_empty = sample->changed_count == 0 && sample->machine.counter_count == 0;
    bool is_sample = frame->kind != FRAME_EXTRA &&
                     !(history->manifest.foreign && history->span.samples == 0 && is_empty);
    uint64_t ts_ns = MAX(frame->start_ns, history->last_sample_ns);
    if (is_sample) {
        cover(history, ts_ns);
        if (history->span.samples == 0 && frame->realtime_ns)
            history->realtime_ns =
                time_since(history_offset_ns(history, ts_ns), frame->realtime_ns);
    }

    for (size_t i = 0; i < sample->gone_count; i++)
        depart(history, process_index_owner(&history->process_index, sample->gone[i].pid, 0),
               FATE_EXITED);
    int result = 0;
    for (size_t i = 0; i < sample->changed_count && result == 0; i++)
        result = take_process(history, sample->changed[i], ts_ns);
    if (result == 0 && is_sample)
        result = take_machine(history, &sample->machine, ts_ns);
    return result < 0 ? result
                      : process_index_prune(&history->process_index, history_length_ns(history));
}

// Events lag the samples, so the pid may have a new owner by now. NULL if there is none.
static struct process_history *find_traced(const struct history *history, int32_t pid,
                                           uint64_t forked_at_ns, uint64_t ts_ns)
{
    for (size_t age = 0; age < ROSTER_OWNERS; age++) {
        struct process_history *profile = process_index_owner(&history->process_index, pid, age);
        if (!profile)
            continue;
        bool born_later = profile->born_within && profile->born_ns > ts_ns + SAME_BIRTH_NS;
        bool is_unknown_birth = !profile->born_ns && profile->in_proc;
        if (forked_at_ns ? is_unknown_birth || same_birth(profile->born_ns, forked_at_ns)
                         : !born_later)
            return profile;
    }
    return NULL;
}

// NULL when out of memory.
static struct process_history *traced_profile(struct history *history, int32_t pid,
                                              uint64_t forked_at_ns, uint64_t ts_ns)
{
    struct process_history *profile = find_traced(history, pid, forked_at_ns, ts_ns);
    if (profile)
        return profile;
    // A process in /proc must stay its pid's owner.
    struct process_history *owner = process_index_owner(&history->process_index, pid, 0);
    profile = add_profile(history, pid, ts_ns);
    if (!profile)
        return NULL;
    if (owner && owner->present)
        process_index_swap_owners(&history->process_index, pid);
    profile->born_ns = forked_at_ns;
    profile->born_within = forked_at_ns != 0;
    return profile;
}

static int on_derived(void *context, const struct derived_counter *counter)
{
    struct history *history = context;
    cover(history, counter->ts_ns);
    enum gauge gauge;
    if (!process_history_traced_gauge(counter, &gauge))
        return 0;
    history->has_traced_memory = true;
    struct process_history *profile =
        traced_profile(history, counter->pid, counter->forked_at_ns, counter->ts_ns);
    int result = profile ? process_history_trace(profile, gauge, counter) : -ENOMEM;
    return result < 0 ? result
                      : process_index_prune(&history->process_index, history_length_ns(history));
}

static int on_kill(void *context, const struct kill *kill)
{
    struct history *history = context;
    cover(history, kill->ts_ns);
    struct process_history *victim =
        traced_profile(history, kill->pid, kill->forked_at_ns, kill->ts_ns);
    if (!victim || (victim->name.size == 0 && process_history_set_name(victim, kill->name) < 0))
        return -ENOMEM;
    int result = kill_log_add_traced(&history->kills, &history->process_index, kill, victim);
    return result < 0 ? result
                      : process_index_prune(&history->process_index, history_length_ns(history));
}

static int on_end(void *context, const struct process_end *end)
{
    struct history *history = context;
    struct process_history *profile = find_traced(history, end->pid, end->forked_at_ns, end->ts_ns);
    if (profile) {
        cover(history, end->ts_ns);
        process_history_trace_end(profile, end->ts_ns);
    }
    return 0;
}

static int on_finish(void *context)
{
    struct history *history = context;
    for (size_t i = 0; i < history->process_index.profiles.count; i++) {
        struct process_history *profile = history->process_index.profiles.items[i];
        depart(history, profile, FATE_RUNNING);
        if (!profile->in_proc && profile->fate == FATE_RUNNING)
            profile->span.end_ns = history->span.end_ns;
    }
    kill_log_finish(&history->kills, &history->process_index);
    history->finished = true;
    return 0;
}

struct sink history_sink(struct history *history)
{
    return (struct sink){.manifest = on_manifest,
                         .sample = on_sample,
                         .derived = on_derived,
                         .kill = on_kill,
                         .end = on_end,
                         .finish = on_finish,
                         .context = history};
}
