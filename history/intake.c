#include "history/intake.h"

#include "base/prefetch.h"
#include "history/amount.h"
#include "history/group/membership.h"
#include "history/group/restarts.h"
#include "history/history.h"

// /proc gives a start time in ticks, and ftrace sees the fork a moment later.
#define SAME_BIRTH_NS (100 * NS_PER_MS)

// A COMMAND is started just before the first sample.
#define LAUNCH_NS NS_PER_S

#define PREFETCHED_PROCESSES 16

static bool same_birth(uint64_t a_ns, uint64_t b_ns)
{
    return time_between(a_ns, b_ns) <= SAME_BIRTH_NS;
}

static struct process_history *add_process(struct history *history, int32_t pid, uint64_t ts_ns)
{
    struct process_history *process = process_index_add(&history->processes, pid);
    if (process) {
        history_start_subject(history, &process->subject, SUBJECT_PROCESS);
        process->subject.span = (struct time_span){.start_ns = ts_ns, .end_ns = ts_ns};
    }
    return process;
}

static void watch_to_last_sample(const struct history *history, struct process_history *process)
{
    subject_watched_until(&process->subject, history->last_sample_ns, history->span.samples);
    process_history_extend_block(process, history->last_sample_ns);
}

static void depart(const struct history *history, struct process_history *process)
{
    if (!process->present)
        return;
    process->present = false;
    process->gone_ns = history->span.end_ns;
    watch_to_last_sample(history, process);
    if (process->fate == FATE_RUNNING)
        process->fate = FATE_EXITED;
    frequency_use_forget_threads(&process->frequencies);
    restarts_note_end(process);
}

static int vanish(struct history *history, struct process_history *process)
{
    if (!process)
        return 0;
    depart(history, process);
    return membership_leave(history, process);
}

static bool is_history_of(const struct process_history *process, const struct process *now,
                          uint64_t start_ns)
{
    if (process->born_ns && start_ns)
        return process->in_proc ? process->born_ns == start_ns
                                : same_birth(process->born_ns, start_ns);
    if (!process->in_proc)
        return process->fate == FATE_RUNNING;
    return !now->is_new || process_history_has_name(process, buffer_slice(&now->name));
}

static void introduce(struct history *history, struct process_history *process,
                      const struct process *now, uint64_t start_ns)
{
    struct metric_history *rss = subject_find(&process->subject, METRIC_RSS);
    if (rss)
        rss->sampled_peak = 0; // so far there were only events
    bool is_first_of_boot = history->span.samples == history->boot_first_sample;
    process->in_proc = true;
    process->subject.first_sample = history->span.samples;
    process->at_start = history->span.samples == 0 && !now->is_zombie;
    process->born_within = !is_first_of_boot || now->is_zombie;
    if (start_ns) {
        // A foreign input's times need not be on the clock of the start times.
        if (!history->manifest.foreign)
            process->born_within = start_ns + LAUNCH_NS >= history->boot_start_ns;
        process->born_ns = start_ns;
    }
}

// A released snapshot does not have the recorder's pid.
static bool is_recorder(const struct manifest *manifest, const struct process_history *process)
{
    if (manifest->recorder_pid)
        return manifest->recorder_pid == (uint64_t)process->pid;
    return !manifest->foreign && process_history_is_named_as_recorder(process);
}

static void note_stuck_read(const struct history *history, struct process_history *process,
                            const struct process *now, uint64_t ts_ns)
{
    uint64_t since_ns = timeline_place(&history->timeline, now->stuck_since_ns);
    if (since_ns && time_since(since_ns, ts_ns) > process->longest_lock_ns) {
        process->longest_lock_from_ns = since_ns;
        process->longest_lock_ns = time_since(since_ns, ts_ns);
    }
}

static int take_process(struct history *history, const struct process *now, uint64_t ts_ns)
{
    uint64_t start_ns = timeline_place(&history->timeline, now->key.start_ns);
    struct process_history *process = process_index_owner(&history->processes, now->key.pid, 0);
    if (!process || !is_history_of(process, now, start_ns)) {
        int result = vanish(history, process);
        if (result < 0)
            return result;
        process = add_process(history, now->key.pid, ts_ns);
    }
    if (!process)
        return -ENOMEM;
    bool is_stranger = !process->in_proc;
    if (is_stranger)
        introduce(history, process, now, start_ns);

    process_history_extend_block(process, now->state == 'D' ? ts_ns : history->last_sample_ns);
    int result = process_history_update(process, now, ts_ns, is_stranger || now->is_new);
    note_stuck_read(history, process, now, ts_ns);
    process->membership.is_listed = true;
    if (now->announce)
        process->is_recorder |= is_recorder(&history->manifest, process) && !now->is_unexeced_fork;
    if (now->is_zombie) {
        process->present |= is_stranger;
        depart(history, process);
    } else {
        process->present = true;
        if (ts_ns > process->traced_end_ns)
            process->traced_end_ns = 0;
        if (process->fate == FATE_EXITED)
            process->fate = FATE_RUNNING;
    }
    return result < 0 ? result
                      : LIST_PUSH(&history->changed, (struct changed_process){process, now});
}

// A few hundred processes do not fit in the cache. The waits within each of these loops overlap.
static void prefetch_processes(const struct history *history, const struct process *const *changed,
                               size_t count)
{
    const struct process_history *known[PREFETCHED_PROCESSES];
    size_t known_count = 0;
    for (size_t i = 0; i < count; i++) {
        known[known_count] = process_index_owner(&history->processes, changed[i]->key.pid, 0);
        known_count += known[known_count] != NULL;
    }
    for (size_t i = 0; i < known_count; i++)
        prefetch(known[i], sizeof *known[i]);
    for (size_t i = 0; i < known_count; i++) {
        const struct subject *subject = &known[i]->subject;
        prefetch(subject->metrics.items, subject->metrics.count * sizeof *subject->metrics.items);
        __builtin_prefetch(subject->name.data);
        __builtin_prefetch(known[i]->arguments.data);
        __builtin_prefetch(changed[i]->arguments.data);
    }
}

int intake_processes(struct history *history, const struct frame_changes *changes, uint64_t ts_ns)
{
    int result = 0;
    for (size_t i = 0; i < changes->gone_count && result == 0; i++)
        result = vanish(history, process_index_owner(&history->processes, changes->gone[i].pid, 0));
    history->changed.count = 0;
    for (size_t i = 0; i < changes->changed_count && result == 0; i++) {
        if (i % PREFETCHED_PROCESSES == 0)
            prefetch_processes(history, changes->changed + i,
                               MIN(changes->changed_count - i, PREFETCHED_PROCESSES));
        if (!changes->changed[i]->is_unselected)
            result = take_process(history, changes->changed[i], ts_ns);
    }
    return result < 0 ? result : membership_update_changed(history, changes->processes, ts_ns);
}

int intake_end_all(struct history *history)
{
    intake_settle(history);
    int result = 0;
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++) {
        struct process_history *process = history->processes.list.items[i];
        process->lost_in_reboot |= process->fate == FATE_RUNNING;
        result = vanish(history, process);
        if (process->fate == FATE_RUNNING)
            process->fate = FATE_EXITED;
    }
    history->zombie_parents.count = 0;
    idmap_clear(&history->processes.owners, NULL);
    return result;
}

void intake_settle(struct history *history)
{
    for (size_t i = 0; i < history->processes.list.count; i++) {
        struct process_history *process = history->processes.list.items[i];
        if (process->present)
            watch_to_last_sample(history, process);
        else if (!process->in_proc && process->fate == FATE_RUNNING)
            process->subject.span.end_ns = history->span.end_ns;
    }
}

struct process_history *history_find_process(const struct history *history, int32_t pid,
                                             uint64_t forked_at_ns, uint64_t ts_ns)
{
    for (size_t age = 0; age < PROCESS_INDEX_OWNERS; age++) {
        struct process_history *process = process_index_owner(&history->processes, pid, age);
        if (!process)
            continue;
        bool born_later = process->born_within && process->born_ns > ts_ns + SAME_BIRTH_NS;
        bool is_unknown_birth = !process->born_ns && process->in_proc;
        if (forked_at_ns ? is_unknown_birth || same_birth(process->born_ns, forked_at_ns)
                         : !born_later)
            return process;
    }
    return NULL;
}

struct process_history *history_obtain_process(struct history *history, int32_t pid,
                                               uint64_t forked_at_ns, uint64_t ts_ns)
{
    struct process_history *process = history_find_process(history, pid, forked_at_ns, ts_ns);
    if (process)
        return process;
    // A process in /proc must stay its pid's owner.
    struct process_history *owner = process_index_owner(&history->processes, pid, 0);
    process = add_process(history, pid, ts_ns);
    if (!process)
        return NULL;
    if (owner && owner->membership.is_listed)
        process_index_swap_owners(&history->processes, pid);
    process->born_ns = forked_at_ns;
    process->born_within = forked_at_ns != 0;
    return process;
}
