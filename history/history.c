#include "history/history.h"

#include "history/amount.h"

// /proc gives a start time in ticks, and ftrace sees the fork a moment later.
#define SAME_BIRTH_NS (100 * NS_PER_MS)

// A COMMAND is started just before the first sample.
#define LAUNCH_NS NS_PER_S

void history_done(struct history *history)
{
    roster_done(&history->roster);
    machine_profile_done(&history->machine);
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
    return time_since(history->watch.start_ns, ts_ns);
}

uint64_t history_length_ns(const struct history *history)
{
    return history_offset_ns(history, history->watch.end_ns);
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
    if (!history->started || ts_ns < history->watch.start_ns) {
        if (history->realtime_ns)
            history->realtime_ns -= MIN(history->realtime_ns, history->watch.start_ns - ts_ns);
        history->watch.start_ns = ts_ns;
    }
    history->watch.end_ns = MAX(history->watch.end_ns, ts_ns);
    history->started = true;
}

static bool same_birth(uint64_t a_ns, uint64_t b_ns)
{
    return time_since(a_ns, b_ns) + time_since(b_ns, a_ns) <= SAME_BIRTH_NS;
}

static struct profile *add_profile(struct history *history, int32_t pid, uint64_t ts_ns)
{
    struct profile *profile = roster_add(&history->roster, pid);
    if (profile)
        profile->watch = (struct watch){.start_ns = ts_ns, .end_ns = ts_ns};
    return profile;
}

// Closes the watch at the last sample so far.
static void depart(const struct history *history, struct profile *profile, enum fate fate)
{
    if (!profile || !profile->present)
        return;
    profile->present = false;
    profile->gone_ns = history->watch.end_ns;
    profile->watch.end_ns = MAX(profile->watch.end_ns, history->last_sample_ns);
    profile->watch.samples = MAX(1, history->watch.samples - profile->first_sample);
    if (profile->fate == FATE_RUNNING)
        profile->fate = fate;
    frequency_use_forget_threads(&profile->frequencies);
}

static bool is_profile_of(const struct profile *profile, const struct process *process)
{
    uint64_t start_ns = process->key.start_ns;
    if (profile->born_ns && start_ns)
        return profile->in_proc ? profile->born_ns == start_ns
                                : same_birth(profile->born_ns, start_ns);
    if (!profile->in_proc)
        return profile->fate == FATE_RUNNING;
    return !process->is_new || profile_has_name(profile, buffer_slice(&process->name));
}

static void introduce(struct history *history, struct profile *profile,
                      const struct process *process)
{
    uint64_t start_ns = process->key.start_ns;
    profile->in_proc = true;
    profile->gauges[GAUGE_RSS].sampled_peak = 0; // so far there were only events
    profile->first_sample = history->watch.samples;
    profile->at_start = history->watch.samples == 0 && !process->is_zombie;
    profile->born_within = !profile->at_start;
    if (start_ns) {
        // A foreign input's times need not be on the clock of the start times.
        bool is_new = start_ns + LAUNCH_NS >= history->watch.start_ns;
        profile->born_within = history->manifest.foreign ? !profile->at_start : is_new;
        profile->born_ns = start_ns;
    }
}

static int take_process(struct history *history, const struct process *process, uint64_t ts_ns)
{
    struct profile *profile = roster_owner(&history->roster, process->key.pid, 0);
    if (!profile || !is_profile_of(profile, process)) {
        depart(history, profile, FATE_EXITED);
        profile = add_profile(history, process->key.pid, ts_ns);
    }
    if (!profile)
        return -ENOMEM;
    bool is_stranger = !profile->in_proc;
    if (is_stranger)
        introduce(history, profile, process);

    int result = profile_update(profile, process, ts_ns, is_stranger || process->is_new);
    if (is_stranger && process->has_ppid) {
        const struct profile *parent = roster_owner(&history->roster, process->ppid, 0);
        profile->is_fork = parent && parent != profile && profile_is_named_as(parent, process);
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
    history->watch.samples++;

    int result = machine_profile_update(&history->machine, view, ts_ns);
    if (result == 0 && before.readings > 0 && kills->last > before.last)
        result = kill_log_add_counted(&history->kills, (uint64_t)(kills->last - before.last),
                                      since_ns, ts_ns);
    kill_log_guess_victims(&history->kills, &history->roster, ts_ns);
    return result;
}

static int on_manifest(void *context, const struct manifest *manifest)
{
    struct history *history = context;
    history->manifest = *manifest;
    return 0;
}

static int on_sample(void *context, const struct sample *sample)
{
    struct history *history = context;
    const struct frame *frame = sample->frame;
    // A trace comes in frames too, but they are no samples and their times say nothing.
    bool is_empty = sample->changed_count == 0 && sample->machine.counter_count == 0;
    bool is_sample = frame->kind != FRAME_EXTRA &&
                     !(history->manifest.foreign && history->watch.samples == 0 && is_empty);
    uint64_t ts_ns = MAX(frame->start_ns, history->last_sample_ns);
    if (is_sample) {
        cover(history, ts_ns);
        if (history->watch.samples == 0 && frame->realtime_ns)
            history->realtime_ns =
                time_since(history_offset_ns(history, ts_ns), frame->realtime_ns);
    }

    for (size_t i = 0; i < sample->gone_count; i++)
        depart(history, roster_owner(&history->roster, sample->gone[i].pid, 0), FATE_EXITED);
    int result = 0;
    for (size_t i = 0; i < sample->changed_count && result == 0; i++)
        result = take_process(history, sample->changed[i], ts_ns);
    if (result == 0 && is_sample)
        result = take_machine(history, &sample->machine, ts_ns);
    return result < 0 ? result : roster_prune(&history->roster, history_length_ns(history));
}

// Events lag the samples, so the pid may have a new owner by now. NULL if there is none.
static struct profile *find_traced(const struct history *history, int32_t pid,
                                   uint64_t forked_at_ns, uint64_t ts_ns)
{
    for (size_t age = 0; age < ROSTER_OWNERS; age++) {
        struct profile *profile = roster_owner(&history->roster, pid, age);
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
static struct profile *traced_profile(struct history *history, int32_t pid, uint64_t forked_at_ns,
                                      uint64_t ts_ns)
{
    struct profile *profile = find_traced(history, pid, forked_at_ns, ts_ns);
    if (profile)
        return profile;
    // A process in /proc must stay its pid's owner.
    struct profile *owner = roster_owner(&history->roster, pid, 0);
    profile = add_profile(history, pid, ts_ns);
    if (!profile)
        return NULL;
    if (owner && owner->present)
        roster_swap_owners(&history->roster, pid);
    profile->born_ns = forked_at_ns;
    profile->born_within = forked_at_ns != 0;
    return profile;
}

static int on_derived(void *context, const struct derived_counter *counter)
{
    struct history *history = context;
    cover(history, counter->ts_ns);
    enum gauge gauge;
    if (!profile_traced_gauge(counter, &gauge))
        return 0;
    history->has_traced_memory = true;
    struct profile *profile =
        traced_profile(history, counter->pid, counter->forked_at_ns, counter->ts_ns);
    int result = profile ? profile_trace(profile, gauge, counter) : -ENOMEM;
    return result < 0 ? result : roster_prune(&history->roster, history_length_ns(history));
}

static int on_kill(void *context, const struct kill *kill)
{
    struct history *history = context;
    cover(history, kill->ts_ns);
    struct profile *victim = traced_profile(history, kill->pid, kill->forked_at_ns, kill->ts_ns);
    if (!victim || (victim->name.size == 0 && profile_set_name(victim, kill->name) < 0))
        return -ENOMEM;
    int result = kill_log_add_traced(&history->kills, &history->roster, kill, victim);
    return result < 0 ? result : roster_prune(&history->roster, history_length_ns(history));
}

static int on_end(void *context, const struct process_end *end)
{
    struct history *history = context;
    struct profile *profile = find_traced(history, end->pid, end->forked_at_ns, end->ts_ns);
    if (profile) {
        cover(history, end->ts_ns);
        profile_trace_end(profile, end->ts_ns);
    }
    return 0;
}

static int on_finish(void *context)
{
    struct history *history = context;
    for (size_t i = 0; i < history->roster.profiles.count; i++) {
        struct profile *profile = history->roster.profiles.items[i];
        depart(history, profile, FATE_RUNNING);
        if (!profile->in_proc && profile->fate == FATE_RUNNING)
            profile->watch.end_ns = history->watch.end_ns;
    }
    kill_log_finish(&history->kills, &history->roster);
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
