#include "engine/ftrace/kills.h"

#include "engine/ftrace/rss.h"

// By lmkd's number for each.
static const char *const lmkd_reasons[] = {
    "pressure after a kill",
    "the device was not responding",
    "low swap and thrashing",
    "low memory and swap",
    "low memory and thrashing",
    "direct reclaim and thrashing",
    "low memory and high use of swap",
    "little page cache after thrashing",
    "low memory",
    "stuck in direct reclaim",
};

static int report(struct task_table *task_table, struct tracked_process *victim,
                  const struct moment *moment, struct kill kill)
{
    const struct sink *sink = task_table->context->sink;
    kill.ts_ns = moment->ts_ns;
    kill.pid = victim->pid;
    kill.forked_at_ns = victim->forked_at_ns;
    kill.name = task_table_name(task_table, victim, moment->ts_ns);
    if (kill.name.size == 0)
        kill.name = task_name_slice(&moment->name);
    kill.is_unselected = !task_table_is_selected(task_table, victim, moment->ts_ns);
    if (!kill.has_rss)
        kill.has_rss = rss_resident_bytes(task_table, victim, &kill.rss_bytes);
    return sink->kill ? sink->kill(sink->context, &kill) : 0;
}

// The OOM killer sends its SIGKILL from the thread that then marks the victim. A task that was
// exiting anyway is marked with no signal. Each thread that asks for memory on its way out is
// marked too, but a process dies only once.
static int track_kernel_kill(struct task_table *task_table, struct tracked_process *victim,
                             const struct moment *moment)
{
    if (victim->is_killed)
        return 0;
    victim->is_killed = true;
    bool is_oom = moment->role == ROLE_OOM_KILL;
    struct kill kill = {
        .kind = is_oom ? KILL_OOM : KILL_LOW_MEMORY,
        .source = KILL_SOURCE_FTRACE,
        .is_unconfirmed =
            is_oom && !(victim->has_kernel_sigkill && victim->sigkill_tid == moment->tid),
        .has_rss = moment->kill.has_rss,
        .rss_bytes = moment->kill.rss_bytes,
        .anon = {moment->kill.has_rss, moment->kill.anon_bytes},
    };
    return report(task_table, victim, moment, kill);
}

// One kill can give a marker of each of lmkd's forms.
static int track_marker(struct task_table *task_table, struct tracked_process *victim,
                        const struct moment *moment)
{
    if (victim->is_killed_by_marker)
        return 0;
    victim->is_killed_by_marker = true;
    struct kill kill = {.kind = KILL_LOW_MEMORY, .source = KILL_SOURCE_MARKER};
    if (moment->lmkd_reason >= 0 && moment->lmkd_reason < (int64_t)COUNT_OF(lmkd_reasons))
        kill.reason = slice_of(lmkd_reasons[moment->lmkd_reason]);
    return report(task_table, victim, moment, kill);
}

static int track_signal(struct task_table *task_table, struct tracked_process *victim,
                        const struct moment *moment)
{
    if (moment->signal.is_from_kernel) {
        victim->has_kernel_sigkill = true;
        victim->sigkill_tid = moment->tid;
        return 0;
    }
    if (victim->is_killed || victim->is_killed_by_marker || victim->is_signalled ||
        victim->live_threads == 0)
        return 0;
    victim->is_signalled = true;
    struct kill kill = {
        .kind = KILL_SIGNAL, .source = KILL_SOURCE_FTRACE, .signal = moment->signal.number};
    struct task_name sender_name;
    if (moment->role == ROLE_SIGNAL_SENT) {
        kill.asker_pid = task_table_identify(task_table, moment->tid, moment->tgid, &sender_name);
        kill.asker_name = task_name_slice(&sender_name);
        if (kill.asker_pid &&
            (uint64_t)kill.asker_pid == task_table->context->manifest->recorder_pid)
            return 0;
    }
    return report(task_table, victim, moment, kill);
}

int kills_track(struct task_table *task_table, struct tracked_process *victim,
                const struct moment *moment)
{
    if (moment->role == ROLE_MARKER)
        return track_marker(task_table, victim, moment);
    if (moment->role == ROLE_SIGNAL_SENT || moment->role == ROLE_SIGNAL_TAKEN)
        return track_signal(task_table, victim, moment);
    return track_kernel_kill(task_table, victim, moment);
}
