// What a log, an event or a wait status says of a death.
#include "history/amount.h"
#include "history/kills/evidence.h"

#include <stdlib.h>

#define MAX_TEXT_BYTES 1024 // kept of a path or a reason
#define COMM_BYTES 15
#define MAX_CONCEALED 64

static bool is_from_log(const struct kill *report)
{
    return report->source == KILL_SOURCE_KERNEL_LOG || report->source == KILL_SOURCE_USER_LOG;
}

static bool has_outer_pid(const struct history *history, const struct kill *report)
{
    return history->manifest.inner_pid_namespace && report->source != KILL_SOURCE_WAIT_STATUS;
}

// The kernel cuts a name short, and lmkd does not.
static bool goes_by(const struct process_history *process, struct slice name)
{
    struct slice ours = process_history_name(process);
    return slice_equals(ours, name) ||
           (MIN(ours.size, name.size) >= COMM_BYTES &&
            (slice_starts_with(name, ours) || slice_ends_with(name, ours) ||
             slice_starts_with(ours, name)));
}

static bool lived_until(const struct process_history *process, uint64_t ts_ns)
{
    return process->present || process->fate == FATE_RUNNING ||
           time_since(process->gone_ns, ts_ns) <= KILL_SETTLE_NS;
}

// A fork that no event showed may have used the pid again. A stranger's events may be on another
// clock than its samples.
static bool is_of_untraced_successor(const struct history *history, const struct kill *report,
                                     const struct process_history *process)
{
    return report->source != KILL_SOURCE_WAIT_STATUS && !report->forked_at_ns &&
           !history->manifest.foreign && process->in_proc && !lived_until(process, report->ts_ns);
}

// NULL unless the history has the very process.
static struct process_history *find_victim(const struct history *history, const struct kill *report)
{
    if (report->pid == 0 || has_outer_pid(history, report))
        return NULL;
    struct process_history *process =
        history_find_process(history, report->pid, report->forked_at_ns, report->ts_ns);
    if (!process)
        return NULL;
    if (!is_from_log(report))
        return is_of_untraced_successor(history, report, process) ? NULL : process;
    // A live process may exec between samples. A stranger's log may be of another time altogether.
    if (history->manifest.foreign && !goes_by(process, report->name))
        return NULL;
    return lived_until(process, report->ts_ns) ? process : NULL;
}

static int add_victim(struct history *history, const struct kill *report,
                      struct process_history **out)
{
    bool pid_was_used =
        history_find_process(history, report->pid, report->forked_at_ns, report->ts_ns);
    struct process_history *process = history_obtain_process(
        history, report->pid, pid_was_used ? report->ts_ns : report->forked_at_ns, report->ts_ns);
    if (!process)
        return -ENOMEM;
    *out = process;
    int result = process_history_set_name(process, report->name);
    if (result == 0 && report->has_rss && is_from_log(report))
        result =
            subject_set(&process->subject, METRIC_RSS, report->ts_ns, amount_of(report->rss_bytes));
    return result;
}

static int keep_text(struct buffer *buffer, struct slice text)
{
    return text.size == 0
               ? 0
               : buffer_assign(buffer, (struct slice){text.data, MIN(text.size, MAX_TEXT_BYTES)});
}

static void keep_bytes(struct optional_bytes *kept, struct optional_bytes given)
{
    if (given.known)
        *kept = (struct optional_bytes){true, amount_of(given.bytes)};
}

static int keep_figures(struct kill_entry *entry, const struct kill *report)
{
    if (report->figure_count > 0)
        entry->figures.count = 0;
    int result = 0;
    for (size_t i = 0; i < report->figure_count && result == 0; i++)
        result = LIST_PUSH(&entry->figures, (struct kill_figure){
                                                report->figures[i].metric,
                                                amount_of(report->figures[i].value),
                                            });
    return result;
}

// Adds what the report knows to what the entry does.
static int fill_entry(const struct history *history, struct kill_entry *entry,
                      const struct kill *report)
{
    struct process_history *victim = entry->victim;
    entry->sources |= 1U << report->source;
    entry->realtime_ns = MAX(entry->realtime_ns, report->realtime_ns);
    entry->is_group_kill |= report->is_group_kill;
    if (report->signal)
        entry->signal = report->signal;
    if (report->name.size > 0 && (is_from_log(report) || entry->label.name_size == 0))
        entry->label = process_label_of(entry->label.pid, report->name);
    if (report->asker_pid || report->asker_name.size > 0)
        entry->asker = process_label_of(report->asker_pid, report->asker_name);
    keep_bytes(&entry->size, (struct optional_bytes){report->has_rss, report->rss_bytes});
    keep_bytes(&entry->anon, report->anon);
    keep_bytes(&entry->swap, report->swap);
    keep_bytes(&entry->limit, report->limit);
    if (!entry->size.known && victim && subject_has(&victim->subject, METRIC_MEMORY))
        entry->size = (struct optional_bytes){
            true, subject_at(&victim->subject, METRIC_MEMORY, report->ts_ns)};
    if (report->scope != KILL_SCOPE_UNKNOWN)
        entry->scope = report->scope;

    int result = keep_text(&entry->victim_cgroup,
                           report->cgroup.size > 0 ? report->cgroup : process_cgroup_path(victim));
    if (result == 0)
        result = keep_text(&entry->limit_cgroup, report->limit_cgroup);
    if (result == 0)
        result = keep_text(&entry->reason, report->reason);
    if (result == 0)
        result = keep_figures(entry, report);
    // The kernel saw the victim later than any sample did.
    if (result == 0 && victim && report->source == KILL_SOURCE_KERNEL_LOG && report->has_rss)
        result = subject_raise_peak(&victim->subject, METRIC_RSS, report->ts_ns, entry->size.bytes);
    bool has_room = history->kills.entries.count < KILL_LOG_MAX_ENTRIES;
    bool says_more = entry->sources == 1U << report->source || is_from_log(report);
    if (result == 0 && has_room && says_more && report->kind != KILL_SIGNAL)
        result = kill_find_cause(history, entry, report);
    return result;
}

static struct kill_entry entry_for(const struct history *history, const struct kill *report,
                                   struct process_history *victim)
{
    bool is_outer = has_outer_pid(history, report);
    struct slice name = victim ? process_history_name(victim) : SLICE("");
    return (struct kill_entry){
        .kind = report->kind,
        .is_certain = !report->is_unconfirmed,
        .count = 1,
        .before_ns = history->manifest.foreign && report->task_count > 0
                         ? report->ts_ns
                         : kill_sample_before(history, report->ts_ns),
        .ts_ns = report->ts_ns,
        .label = process_label_of(is_outer ? 0 : report->pid, name),
        .outer_pid = is_outer ? report->pid : 0,
        .victim = victim,
    };
}

// The entry that was made of a counter alone, before this late report came.
static struct kill_entry *find_counted(struct kill_log *log, const struct kill *report)
{
    struct kill_entry *found = NULL;
    for (size_t i = 0; report->kind == KILL_OOM && i < log->entries.count; i++) {
        struct kill_entry *entry = &log->entries.items[i];
        uint64_t slack_ns = counter_slack_ns(entry->before_ns, entry->ts_ns);
        if (entry->kind == KILL_OOM && !entry->is_final &&
            !(entry->sources & ~BIT(KILL_SOURCE_WAIT_STATUS)) &&
            time_since(report->ts_ns, entry->before_ns) <= slack_ns &&
            time_since(entry->ts_ns, report->ts_ns) <= slack_ns &&
            (!found || !kill_entry_has_name(entry)))
            found = entry;
    }
    return found;
}

static bool is_claimed(const struct kill_evidence *evidence, const struct kill *report)
{
    for (size_t i = 0; i < evidence->claims.count; i++)
        if (evidence->claims.items[i].pid == report->pid &&
            time_between(evidence->claims.items[i].ts_ns, report->ts_ns) <= KILL_SETTLE_NS)
            return true;
    return false;
}

static int claim(struct history *history, const struct kill *report,
                 const struct process_history *victim)
{
    struct kill_evidence *evidence = history->kills.evidence;
    if (report->kind != KILL_OOM || is_claimed(evidence, report))
        return 0;
    struct slice cgroup = process_cgroup_path(victim);
    if (report->cgroup.size > 0 && !history->manifest.inner_cgroup_namespace)
        cgroup = report->cgroup;
    struct claim claim = {.pid = report->pid,
                          .ts_ns = report->ts_ns,
                          .is_group_kill = report->is_group_kill,
                          .count = 1};
    return kill_add_claim(evidence, claim, cgroup);
}

// With a selection, the recorder stores no other name for the victims that it finds outside it.
static bool is_concealed(const struct history *history, const struct kill *report)
{
    return history->manifest.selection[0] && !history->manifest.foreign && is_from_log(report) &&
           slice_equals(report->name, SLICE("?"));
}

// A descendant of COMMAND is concealed too, if it was reaped before the recorder could ask for its
// parent. Only COMMAND's resource usage can show that, at the end.
static int note_concealed(struct history *history, const struct kill *report)
{
    struct kill_evidence *evidence = history->kills.evidence;
    if (evidence->concealed.count == MAX_CONCEALED || !report->has_rss)
        return 0;
    struct kill_entry entry = entry_for(history, report, NULL);
    entry.sources = 1U << report->source;
    entry.size = (struct optional_bytes){true, amount_of(report->rss_bytes)};
    return LIST_PUSH(&evidence->concealed, entry);
}

static int settle_concealed(struct history *history)
{
    struct kill_evidence *evidence = history->kills.evidence;
    int64_t peak = kill_log_unseen_peak(history);
    for (size_t i = 0; i < evidence->concealed.count; i++)
        if (llabs(evidence->concealed.items[i].size.bytes - peak) < peak / SAME_PEAK_FRACTION)
            return kill_log_add(&history->kills, &evidence->concealed.items[i]);
    return 0;
}

// The victim may have run another program since it was last measured. `victim` may be NULL.
static int follow_exec(const struct history *history, const struct kill *report,
                       struct process_history *victim)
{
    bool is_newer = report->source == KILL_SOURCE_KERNEL_LOG ||
                    (report->source == KILL_SOURCE_FTRACE && history->span.samples == 0);
    if (!victim || !is_newer || report->name.size == 0 || is_concealed(history, report) ||
        goes_by(victim, report->name))
        return 0;
    victim->arguments.size = 0;
    return process_history_set_name(victim, report->name);
}

static int take_named(struct history *history, const struct kill *report)
{
    struct kill_log *log = &history->kills;
    struct process_history *victim = find_victim(history, report);
    bool is_repeat = report->kind == KILL_OOM && is_claimed(log->evidence, report);
    int result = claim(history, report, victim);
    if (result < 0 || (report->kind == KILL_SIGNAL && !victim))
        return result;
    if (!victim && is_concealed(history, report))
        return is_repeat ? 0 : note_concealed(history, report);
    if (!victim && report->is_unselected)
        return 0;

    result = follow_exec(history, report, victim);
    if (result < 0)
        return result;

    struct kill_entry *known = kill_log_find(log, report->pid, report->ts_ns);
    for (size_t i = 0; victim && !known && i < log->entries.count; i++)
        if (log->entries.items[i].victim == victim)
            known = &log->entries.items[i];
    if (known && (report->kind == KILL_SIGNAL || (known->kind != KILL_SIGNAL && known->sources))) {
        known->is_certain |= report->kind == known->kind && !report->is_unconfirmed;
        result = fill_entry(history, known, report);
        kill_entry_seal_fate(known);
        return result;
    }
    if (!known && (is_repeat || (victim && victim->fate == FATE_KILLED)))
        return 0; // of one that is past the last entry

    // What a signal or a counter told gives way.
    int32_t signal = known ? known->signal : 0;
    uint32_t sources = known ? known->sources : 0;
    if (known || (known = find_counted(log, report)))
        kill_log_retract(log, known);
    bool may_be_long_ago = history->manifest.foreign && is_from_log(report);
    if (!victim && !may_be_long_ago && !has_outer_pid(history, report))
        result = add_victim(history, report, &victim);
    if (result == 0 && victim && process_history_name(victim).size == 0)
        result = process_history_set_name(victim, report->name);

    CLEANUP(kill_entry_done) struct kill_entry entry = entry_for(history, report, victim);
    entry.signal = signal;
    if (result == 0)
        result = fill_entry(history, &entry, report);
    entry.sources |= sources;
    if (result == 0 && entry.outer_pid)
        return kill_await_inner_victim(history, &entry);
    return result < 0 ? result : kill_log_add(log, &entry);
}

int kill_confirm_mark(struct history *history, size_t index)
{
    struct kill_evidence *evidence = history->kills.evidence;
    struct mark mark = evidence->marks.items[index];
    LIST_REMOVE(&evidence->marks, index);
    mark.report.name = process_label_name(&mark.label);
    mark.report.is_unconfirmed = false;
    return take_named(history, &mark.report);
}

// The kernel also marks a task that was exiting anyway, so a counter or a log must agree. Where
// there is neither, the mark is all that there is to go by.
static int take_mark(struct history *history, const struct kill *report)
{
    struct kill_log *log = &history->kills;
    struct kill_evidence *evidence = log->evidence;
    if (evidence->marks.count == KILL_MAX_UNSETTLED)
        LIST_REMOVE(&evidence->marks, 0);
    struct mark mark = {.label = process_label_of(report->pid, report->name)};
    mark.report = (struct kill){.ts_ns = report->ts_ns,
                                .kind = report->kind,
                                .source = report->source,
                                .is_unselected = report->is_unselected,
                                .pid = report->pid,
                                .forked_at_ns = report->forked_at_ns,
                                .has_rss = report->has_rss,
                                .rss_bytes = report->rss_bytes,
                                .anon = report->anon,
                                .swap = report->swap};
    int result = LIST_PUSH(&evidence->marks, mark);
    bool can_check = evidence->has_machine_count || log->sources & BIT(KILL_SOURCE_KERNEL_LOG);
    if (result == 0 && (!can_check || is_claimed(evidence, report) || find_counted(log, report)))
        result = kill_confirm_mark(history, evidence->marks.count - 1);
    return result;
}

// systemd-oomd names a cgroup, and says so several times.
static int take_cgroup_kill(struct history *history, const struct kill *report)
{
    struct kill_log *log = &history->kills;
    for (size_t i = 0; i < log->entries.count; i++) {
        struct kill_entry *entry = &log->entries.items[i];
        if (entry->kind == report->kind && !entry->is_final &&
            time_between(entry->ts_ns, report->ts_ns) <= KILL_SETTLE_NS &&
            slice_ends_with(buffer_slice(&entry->victim_cgroup), report->cgroup))
            return 0;
    }
    if (history->manifest.selection[0] &&
        !group_index_find(&history->groups, SUBJECT_CGROUP, report->cgroup))
        return 0;
    CLEANUP(kill_entry_done) struct kill_entry entry = entry_for(history, report, NULL);
    entry.is_group_kill = true;
    struct rise rise = {.kind = report->kind,
                        .count = AMOUNT_MAX,
                        .since_ns = entry.before_ns,
                        .ts_ns = entry.ts_ns,
                        .is_group_kill = true};
    int result = fill_entry(history, &entry, report);
    if (result == 0)
        result = kill_log_add(log, &entry);
    if (result == 0 && !history->manifest.foreign && report->cgroup.size > 0)
        result = kill_add_rise(log->evidence, rise, report->cgroup, SLICE(""));
    return result;
}

// systemd says in which unit the kernel killed, and a log may hold no more than that.
static int take_unit_kill(struct history *history, const struct kill *report)
{
    CLEANUP(kill_entry_done) struct kill_entry entry = entry_for(history, report, NULL);
    int result = fill_entry(history, &entry, report);
    return result < 0 ? result : kill_log_add(&history->kills, &entry);
}

int kills_take_report(struct history *history, const struct kill *report)
{
    struct kill_evidence *evidence = kill_evidence_obtain(&history->kills);
    if (!evidence)
        return -ENOMEM;
    // Across PID namespaces the recorder cannot tell whose it was, and the counters may.
    if (is_concealed(history, report) && has_outer_pid(history, report))
        return 0;
    if (report->pid == 0 && report->kind == KILL_OOM && history->manifest.foreign &&
        is_from_log(report))
        return take_unit_kill(history, report);
    if (report->pid == 0)
        return report->kind == KILL_OOMD ? take_cgroup_kill(history, report) : 0;
    if (report->is_unconfirmed && report->source == KILL_SOURCE_FTRACE)
        return take_mark(history, report);
    // Programs stop each other with the gentler signals all day.
    if (report->kind == KILL_SIGNAL && report->source == KILL_SOURCE_FTRACE &&
        report->signal != SIGNAL_KILL)
        return 0;

    int result = take_named(history, report);
    for (size_t i = evidence->marks.count; result == 0 && report->kind == KILL_OOM && i-- > 0;)
        if (evidence->marks.items[i].report.pid == report->pid)
            result = kill_confirm_mark(history, i);
    return result;
}

static int take_outcome(struct history *history, const struct command_outcome *outcome,
                        uint64_t ts_ns)
{
    history->kills.has_command = true;
    history->kills.command = *outcome;
    struct kill report = {.ts_ns = ts_ns,
                          .kind = KILL_SIGNAL,
                          .source = KILL_SOURCE_WAIT_STATUS,
                          .pid = outcome->pid,
                          .signal = wait_status_signal(outcome->wait_status)};
    struct process_history *process = find_victim(history, &report);
    if (!process)
        return 0;
    process->has_wait_status = true;
    process->wait_status = outcome->wait_status;
    process->signal = report.signal;
    return report.signal && !outcome->was_signalled_by_us ? take_named(history, &report) : 0;
}

int kills_take_frame(struct history *history, const struct frame_changes *changes, uint64_t ts_ns)
{
    struct kill_evidence *evidence = kill_evidence_obtain(&history->kills);
    if (!evidence)
        return -ENOMEM;
    history->kills.sources |= changes->kill_sources;
    if (history->last_sample_ns != evidence->samples_ns[0]) {
        evidence->samples_ns[1] = evidence->samples_ns[0];
        evidence->samples_ns[0] = history->last_sample_ns;
    }
    int result = kill_counters_read(history, changes, ts_ns);
    if (result == 0 && changes->command)
        result = take_outcome(history, changes->command, ts_ns);
    return result < 0 ? result : kill_settle_until(history, history->last_sample_ns);
}

int kills_settle(struct history *history)
{
    if (!history->kills.evidence)
        return 0;
    int result = kill_settle_until(history, UINT64_MAX);
    if (result == 0)
        result = settle_concealed(history);
    for (size_t i = 0; i < history->kills.entries.count; i++)
        history->kills.entries.items[i].is_final = true;
    kill_evidence_drop(&history->kills);
    return result;
}
