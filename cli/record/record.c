// `record`: when to sample, when to stop, and what to tell the user.
#include "base/input_limits.h"
#include "base/quantity.h"
#include "cli/losses.h"
#include "cli/message.h"
#include "cli/record/child.h"
#include "cli/record/recorder.h"
#include "sampler/host.h"
#include "sampler/privileges.h"
#include "sampler/ticker.h"

#include <inttypes.h>
#include <unistd.h>

#define DRAIN_PERIOD_NS (50 * NS_PER_MS)

struct session {
    struct plan plan;
    struct recorder recorder;
    struct waiter waiter;
    struct child child;
    struct ticker ticker;
    uint64_t turns; // samples, and those that a full disk prevented
    bool has_priority;
    bool is_quiet; // it warns of trouble, but not of what it could never have recorded
    uint64_t drain_due_ns;
    uint64_t deadline_ns;
    struct wakening last_wakening;
    bool said_no_time_in_state;
    bool said_short_of_room;
    bool said_paused;
    bool said_trace_ends;
};

static void session_done(struct session *session)
{
    recorder_done(&session->recorder);
    waiter_done(&session->waiter);
    plan_done(&session->plan);
}

static void show_progress(const struct session *session, uint64_t now_ns)
{
    const struct destinations *to = &session->recorder.to;
    const struct engine_stats *stats = engine_stats(to->engine);
    uint64_t bytes =
        to->snapshot ? snapshot_output_bytes_written(to->snapshot) : to->trace.bytes_written;
    message_progress("recording: %s, %" PRIu64 " samples, %" PRIu64 " processes, %s",
                     quantity_format_duration(now_ns - session->ticker.origin_ns).text,
                     stats->samples, stats->live_processes,
                     quantity_format_size((int64_t)bytes).text);
}

static void warn_once(bool *said, bool is_true, const char *warning)
{
    if (is_true && !*said)
        message_warning("%s", warning);
    *said |= is_true;
}

static int take_sample(struct session *session, uint64_t now_ns)
{
    uint64_t cpu_ns = session->has_priority ? host_own_cpu_ns() : 0;
    int result = recorder_sample(&session->recorder, ticker_begin(&session->ticker, now_ns));
    if (session->has_priority)
        ticker_spend(&session->ticker, now_ns, host_own_cpu_ns() - cpu_ns);
    ticker_end(&session->ticker, host_boottime_ns());
    session->turns++;

    session->said_paused &= recorder_is_paused(&session->recorder);
    warn_once(&session->said_paused, recorder_is_paused(&session->recorder),
              "the disk is full; recording goes on when there is room");
    warn_once(&session->said_trace_ends, session->recorder.to.trace_error,
              "the trace ends here, for want of room; the segments go on");
    const struct snapshot_output *output = session->recorder.to.snapshot;
    warn_once(&session->said_no_time_in_state,
              !session->is_quiet && sampler_stats(session->recorder.sampler)->lacks_time_in_state,
              "this kernel has no per-task time_in_state; recording without it");
    warn_once(&session->said_short_of_room, output && snapshot_output_is_short_of_room(output),
              "the disk is nearly full, so older segments are deleted sooner than --keep asks");
    return result;
}

static int drain(struct session *session, uint64_t now_ns)
{
    int result = recorder_drain(&session->recorder);
    session->drain_due_ns = result > 0 ? now_ns : now_ns + DRAIN_PERIOD_NS;
    return MIN(result, 0);
}

// Gives 1 to go on, 0 to stop.
static int step(struct session *session)
{
    bool is_paused = recorder_is_paused(&session->recorder);
    struct tracefs *tracefs = is_paused ? NULL : session->recorder.tracefs;
    struct wakening *wakening = &session->last_wakening;
    uint64_t due_ns = MIN(session->ticker.due_ns, session->deadline_ns);
    int result =
        waiter_wait(&session->waiter, tracefs ? MIN(due_ns, session->drain_due_ns) : due_ns,
                    tracefs ? tracefs_poll_fd(tracefs) : -1,
                    is_paused ? -1 : sources_poll_fd(session->recorder.sources), wakening);
    if (result < 0 || wakening->stop_signal)
        return result;

    session->recorder.time_use.continues += wakening->was_continued;
    uint64_t now_ns = host_boottime_ns();
    bool ends = now_ns >= session->deadline_ns ||
                (wakening->child_changed && session->child.pid && child_has_ended(&session->child));
    if (ends || now_ns >= due_ns)
        result = take_sample(session, now_ns);
    else if (wakening->sources_are_readable)
        result = recorder_take_kills(&session->recorder);
    if (result == 0 && tracefs && (wakening->ftrace_is_readable || now_ns >= session->drain_due_ns))
        result = drain(session, now_ns);
    if (message_progress_due())
        show_progress(session, now_ns);
    return result < 0 ? result : !ends;
}

static int record(struct session *session)
{
    const struct plan *plan = &session->plan;
    uint64_t now_ns = host_boottime_ns();
    session->ticker =
        (struct ticker){.origin_ns = now_ns, .interval_ns = plan->manifest.interval_ns};
    session->deadline_ns = plan->duration_ns ? now_ns + plan->duration_ns : UINT64_MAX;
    session->drain_due_ns = now_ns;

    int result = take_sample(session, now_ns);
    for (bool more = result == 0; more && (plan->count == 0 || session->turns < plan->count);
         more = result > 0)
        result = step(session);
    if (result < 0)
        return result;
    bool has_outcome =
        session->child.pid && child_stop(&session->child, &session->waiter, session->last_wakening);
    return recorder_finish(&session->recorder, has_outcome ? &session->child.outcome : NULL);
}

// A recording that has failed is no reason to end COMMAND before its time.
static void let_child_run(struct session *session)
{
    const struct plan *plan = &session->plan;
    struct wakening *wakening = &session->last_wakening;
    uint64_t until_ns = session->deadline_ns;
    if (plan->count > 0 && plan->count <= INT64_MAX / plan->manifest.interval_ns)
        until_ns = session->ticker.origin_ns + (plan->count - 1) * plan->manifest.interval_ns;
    while (!wakening->stop_signal && host_boottime_ns() < until_ns &&
           !child_has_ended(&session->child))
        if (waiter_wait(&session->waiter, until_ns == UINT64_MAX ? 0 : until_ns, -1, -1, wakening) <
            0)
            break;
}

static void announce(const struct session *session)
{
    const struct plan *plan = &session->plan;
    if (sampler_stats(session->recorder.sampler)->hides_processes && !session->is_quiet)
        message_warning("%s is mounted with hidepid: not allowed to see other users' processes",
                        plan->sampler.proc_root);
    if (!plan->count && !plan->duration_ns && plan->command.count == 0 && isatty(STDERR_FILENO))
        message_info("recording; press Ctrl-C to stop");
}

static void say_written(const char *path, uint64_t bytes)
{
    message_info("wrote %s (%s)", strcmp(path, "-") ? path : "standard output",
                 quantity_format_size((int64_t)bytes).text);
}

static void warn_of_omissions(const struct manifest *manifest, const struct sampler_stats *stats,
                              uint64_t processes)
{
    if (processes == 0)
        message_warning("no process %s", manifest->selection[0] ? "matched" : "was found");
    if (processes > 0 && manifest->pss[0] && !stats->matched_pss)
        message_warning("no process matched --pss %s", manifest->pss);
    if (processes > 0 && manifest->maps[0] && !stats->matched_maps)
        message_warning("no process matched --maps %s; '*' matches all", manifest->maps);
    if (stats->postponed_smaps > 0)
        message_warning("smaps was put off %" PRIu64 " time%s to stay within --pss-budget",
                        stats->postponed_smaps, plural(stats->postponed_smaps, "s"));
}

static void warn_of_trouble(const struct recorder *recorder)
{
    const struct sampler_stats *stats = sampler_stats(recorder->sampler);
    if (sources_passed_cgroup_limit(recorder->sources))
        message_warning("there were more than %d cgroups; the rest were left out", LIMIT_CGROUPS);
    if (sources_passed_mount_limit(recorder->sources))
        message_warning("the list of mounts was larger than the limit of %s; tmpfs was left out",
                        quantity_format_size(LIMIT_MOUNTINFO_BYTES).text);
    if (recorder->has_missed_events)
        message_warning("some rss_stat events are missing: their trigger's owner removed it");
    if (stats->failed_listings > 0)
        message_warning("%" PRIu64 " sample%s could not look for new processes: the machine was "
                        "out of memory or of open files",
                        stats->failed_listings, plural(stats->failed_listings, "s"));
    losses_warn_of_damage(engine_stats(recorder->to.engine));
}

static void summarise(const struct session *session)
{
    const struct destinations *to = &session->recorder.to;
    const struct engine_stats *stats = engine_stats(to->engine);
    uint64_t elapsed_ns = host_boottime_ns() - session->ticker.origin_ns;
    message_info("%" PRIu64 " sample%s of %" PRIu64 " process%s in %s; %" PRIu64
                 " skipped tick%s; own CPU time %s",
                 stats->samples, plural(stats->samples, "s"), stats->processes,
                 plural(stats->processes, "es"), quantity_format_duration(elapsed_ns).text,
                 stats->skipped_ticks, plural(stats->skipped_ticks, "s"),
                 quantity_format_duration(host_own_cpu_ns()).text);
    if (session->recorder.tracefs)
        message_info("%" PRIu64 " ftrace event%s", stats->ftrace.events,
                     plural(stats->ftrace.events, "s"));
    if (snapshot_output_rotates(&session->plan.snapshot))
        message_info(
            "wrote segments up to %s (%s in all)", snapshot_output_current_path(to->snapshot),
            quantity_format_size((int64_t)snapshot_output_bytes_written(to->snapshot)).text);
    else if (to->snapshot)
        say_written(snapshot_output_current_path(to->snapshot),
                    snapshot_output_bytes_written(to->snapshot));
    if (to->perfetto)
        say_written(session->plan.trace_path, to->trace.bytes_written);

    if (!session->is_quiet) {
        warn_of_omissions(&session->plan.manifest, sampler_stats(session->recorder.sampler),
                          stats->processes);
        losses_warn_of_denials(stats);
    }
    warn_of_trouble(&session->recorder);
}

static bool writes_to_stdout(const struct plan *plan)
{
    return (plan->snapshot.path && strcmp(plan->snapshot.path, "-") == 0) ||
           (plan->trace_path && strcmp(plan->trace_path, "-") == 0);
}

static int run(const struct arguments *arguments)
{
    struct failure failure = {0};
    CLEANUP(session_done) struct session session = {.waiter = WAITER_INIT};
    struct plan *plan = &session.plan;
    session.is_quiet = arguments_has(arguments, "quiet");
    int status = plan_read(arguments, plan, &failure);
    if (status != EXIT_DONE)
        return status;
    int result = waiter_init(&session.waiter);
    if (result < 0)
        return message_failure(&failure, failure_set_errno(&failure, result, "cannot set a timer"));
    result = recorder_open(&session.recorder, plan, &failure);
    if (result < 0) {
        message_failure(&failure, result);
        return result == -EINVAL ? EXIT_USAGE : EXIT_IO;
    }
    if (plan->command.count > 0)
        status = child_start(plan->command.items, writes_to_stdout(plan), &session.waiter,
                             &session.child);
    if (status != EXIT_DONE)
        return status;

    waiter_set_child(session.child.pid);
    privileges_protect_memory();
    session.has_priority = privileges_raise_priority();
    announce(&session);

    result = record(&session);
    waiter_stopped();
    if (result < 0)
        message_failure(&failure, result);
    else
        summarise(&session);
    // A closed pipe ends all of a pipeline.
    if (session.child.pid && result < 0 && result != -EPIPE)
        let_child_run(&session);
    if (session.child.pid)
        status = child_finish(&session.child, &session.waiter, session.last_wakening);
    return result < 0 ? EXIT_IO : status;
}

const struct command record_command = {
    .name = "record",
    .summary = "Sample processes into a snapshot, a Perfetto trace, or both",
    .usage = "[OPTION]... [-- COMMAND...]",
    .options = record_options,
    .details =
        "It records every process unless some are chosen, and runs until a limit, a signal or the\n"
        "end of COMMAND, whose descendants it follows and whose exit status it takes.\n"
        "A FILE of - is standard output.\n",
    .examples = "proctape record -s run.tar.zst --interval 100ms --duration 5s\n"
                "proctape record -s run.tar.zst --maps server --fds -- ./server\n"
                "sudo proctape record -s run.tar.zst --ftrace memory --keep 10m\n",
    .run = run,
};
