#include "history/amount.h"
#include "report/json_parts.h"
#include "report/render.h"
#include "report/summary/kills_json.h"

static const char *const fate_names[] = {
    [FATE_RUNNING] = "running",
    [FATE_EXITED] = "exited",
    [FATE_KILLED] = "killed",
    [FATE_PROBABLY_KILLED] = "probably_killed",
};

static const char *const look_alike_names[] = {
    [LOOK_ALIKE_LAZY_FREE] = "lazy_free",
    [LOOK_ALIKE_SHARED_SEGMENT] = "shared_segment",
    [LOOK_ALIKE_PAGE_CACHE] = "page_cache",
};

static void write_leak(struct json *json, const struct history *history, const struct leak *leak)
{
    const struct growth *growth = &leak->growth;
    json_object_open(json, NULL);
    json_string(json, "kind", leak->kind);
    json_bool(json, "also_swap", leak->also_swap);
    if (metric_is_bytes(leak->metric)) {
        json_kb(json, "grew_kb", growth->amount);
        json_decimal(json, "kb_per_s", growth->per_s / KIB);
    } else {
        json_int(json, "grew", growth->amount);
        json_decimal(json, "per_hour", growth->per_s * 3600);
    }
    json_moment(json, "from_s", history, growth->start_ns);
    json_moment(json, "to_s", history, growth->end_ns);
    json_if_known(json, "mount", leak->mount);
    json_if_known(json, "file", leak->file);
    json_if_known(json, "newcomers", leak->newcomers);
    if (leak->doubt != LOOK_ALIKE_NONE)
        json_string(json, "may_be", look_alike_names[leak->doubt]);
    json_object_close(json);
}

static void write_leaks(struct json *json, const struct history *history,
                        const struct verdict *verdict)
{
    json_array_open(json, "leaks");
    for (size_t i = 0; i < verdict->leaks.count; i++)
        write_leak(json, history, &verdict->leaks.items[i]);
    json_array_close(json);
}

static void write_gaps(struct json *json, const struct history *history)
{
    json_array_open(json, "gaps");
    for (size_t i = 0; i < history->timeline.gaps.count; i++) {
        const struct gap *gap = &history->timeline.gaps.items[i];
        json_object_open(json, NULL);
        json_moment(json, "from_s", history, gap->from_ns);
        json_moment(json, "to_s", history, gap->to_ns);
        json_string(json, "cause", gap_cause_names[gap->cause]);
        json_object_close(json);
    }
    json_array_close(json);
}

static void write_command(struct json *json, const struct kill_log *log)
{
    const struct command_outcome *command = &log->command;
    json_object_open(json, "command");
    json_int(json, "pid", command->pid);
    if (wait_status_signal(command->wait_status))
        json_int(json, "signal", wait_status_signal(command->wait_status));
    else
        json_int(json, "exit_status", (uint8_t)((uint32_t)command->wait_status >> 8));
    if (kill_log_command_peak(log) > 0)
        json_kb(json, "peak_rss_kb", kill_log_command_peak(log));
    json_decimal(
        json, "cpu_s",
        seconds_of((uint64_t)(amount_of(command->user_ns) + amount_of(command->kernel_ns))));
    json_object_close(json);
}

static void write_recording(struct json *json, const struct summary *summary)
{
    const struct history *history = summary->history;
    json_object_open(json, "recording");
    json_date(json, history_realtime_ns(history, history->span.start_ns));
    json_uint(json, "start_ns", history->span.start_ns);
    json_decimal(json, "duration_s", seconds_of(history_length_ns(history)));
    json_bool(json, "complete", history_is_complete(history));
    json_uint(json, "samples", history->span.samples);
    json_uint(json, "process_count", summary_process_count(summary));
    json_uint(json, "leak_count", summary->leak_count);
    json_bool(json, "leaks_judged", summary->any_judged);
    if (history_sees_kills(history))
        json_uint(json, "kill_count", history->kills.total);
    json_if_known(json, "selection", slice_of(history->manifest.selection));
    write_gaps(json, history);
    if (history->kills.has_command)
        write_command(json, &history->kills);
    json_object_close(json);
}

static void write_balance(struct json *json, const struct summary *summary)
{
    const struct machine_history *machine = &summary->history->machine;
    json_kb(json, "change_kb", summary->balance.machine);
    json_kb(json, "explained_kb", summary->balance.processes);
    json_kb(json, "unexplained_kb", summary->balance.unexplained);
    json_object_open(json, "meminfo_change_kb");
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++) {
        enum metric metric = outside_metrics[kind];
        if (metric_table[metric].source == FROM_MEMINFO && subject_has(&machine->subject, metric))
            json_kb(json, metric_table[metric].name, subject_change(&machine->subject, metric));
    }
    json_object_close(json);
}

static void write_machine(struct json *json, const struct summary *summary)
{
    const struct manifest *manifest = &summary->history->manifest;
    const struct machine_history *machine = &summary->history->machine;
    const struct metric_history *used = subject_metric(&machine->subject, METRIC_MEMORY);
    json_object_open(json, "machine");
    json_if_known(json, "host", slice_of(manifest->host));
    json_if_known(json, "kernel", slice_of(manifest->kernel_release));
    json_if_known(json, "architecture", slice_of(manifest->architecture));
    if (manifest->cpus || machine->cpus)
        json_uint(json, "cpus", MAX(manifest->cpus, machine->cpus));
    if (used->known) {
        json_kb(json, "total_kb", subject_last(&machine->subject, METRIC_LIMIT));
        json_kb(json, "used_first_kb", used->first);
        json_kb(json, "used_last_kb", used->last);
        json_kb(json, "used_peak_kb", used->peak);
    }
    if (summary->balance.known)
        write_balance(json, summary);
    write_leaks(json, summary->history, &machine->subject.verdict);
    json_object_close(json);
}

static void write_finding(struct json *json, const struct history *history,
                          const struct finding *finding)
{
    const struct subject *subject = finding->subject;
    json_object_open(json, NULL);
    json_string(json, "kind", finding_kind_name(finding->kind));
    json_text(json, "text", buffer_slice(&finding->text));
    json_if_known(json, "command", buffer_slice(&finding->command));
    if (finding->has_time) {
        json_moment(json, "at_s", history, finding->ts_ns);
        json_date(json, history_realtime_ns(history, finding->ts_ns));
    }
    if (subject_process(subject))
        json_identity(json, subject_process(subject));
    else if (subject && subject->kind != SUBJECT_MACHINE)
        json_text(json, "group", buffer_slice(&subject->name));
    json_object_close(json);
}

void summary_json_recording_and_machine(struct json *json, const struct summary *summary)
{
    write_recording(json, summary);
    write_machine(json, summary);
}

static void write_overview(struct json *json, const struct summary *summary)
{
    const struct history *history = summary->history;
    json_array_open(json, "findings");
    for (size_t i = 0; i < summary->findings.count; i++)
        write_finding(json, history, &summary->findings.items[i]);
    json_array_close(json);
    summary_json_recording_and_machine(json, summary);
    json_kills(json, history);
    json_array_open(json, "blind_spots");
    for (size_t i = 0; i < summary->blind_spots.count; i++)
        json_string(json, NULL, summary->blind_spots.list[i].text);
    json_array_close(json);
}

void summary_json_group(struct json *json, const struct summary *summary, const struct group *group)
{
    const struct subject *subject = &group->subject;
    json_group_identity(json, group);
    if (subject->kind == SUBJECT_TREE)
        json_int(json, "pid", group->root_pid);
    json_uint(json, "process_count", group->process_count);
    json_kb(json, "peak_kb", subject_peak(subject, METRIC_MEMORY));
    json_moment(json, "peak_at_s", summary->history,
                subject_metric(subject, METRIC_MEMORY)->peak_ns);
    json_kb(json, "last_kb", subject_last(subject, METRIC_MEMORY));
    json_kb_or_null(json, "limit_kb",
                    (struct optional_bytes){group_limit(group) > 0, group_limit(group)});
    if (subject_has(subject, METRIC_CGROUP_HIGH))
        json_kb(json, "high_kb", subject_last(subject, METRIC_CGROUP_HIGH));
    if (subject_has(subject, METRIC_CGROUP_PRESSURE_SOME))
        json_decimal(json, "stalled_s", seconds_of((uint64_t)group_stalled_ns(group)));
    else
        json_null(json, "stalled_s");
    json_uint(json, "restarts", group->restarts);
    json_bool(json, "leak", subject->verdict.leaks.count > 0);
    write_leaks(json, summary->history, &subject->verdict);
}

static void write_memory(struct json *json, const struct history *history,
                         const struct process_history *process)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!metric_table[metric].json_stem || !subject_has(&process->subject, metric))
            continue;
        bool is_total = metric_table[metric].flags & METRIC_IS_RUNNING;
        json_metric(json, is_total ? "" : "peak_", metric, "",
                    subject_peak(&process->subject, metric));
    }
    const struct metric_history *rss = process_metric(process, METRIC_RSS);
    if (!rss->known)
        return;
    json_moment(json, "peak_at_s", history, rss->peak_ns);
    json_bool(json, "peak_between_samples", metric_peaked_between_samples(rss));
    if (process->earlier_peak > rss->peak)
        json_kb(json, "earlier_peak_rss_kb", process->earlier_peak);
    json_kb(json, "first_rss_kb", rss->first);
    json_kb(json, "last_rss_kb", rss->last);
}

void summary_json_process(struct json *json, const struct summary *summary,
                          const struct process_summary *row)
{
    const struct process_history *process = row->process;
    const struct verdict *verdict = &row->verdict;
    json_identity(json, process);
    json_bool(json, "leak", verdict->leaks.count > 0);
    json_decimal(json, "growth_kb_per_s", verdict->bytes_per_s / KIB);
    json_bool(json, "judged", verdict->judged);
    write_leaks(json, summary->history, verdict);
    json_string(json, "fate",
                process->lost_in_reboot ? "lost_in_reboot" : fate_names[process->fate]);
    int32_t signal =
        process->has_wait_status ? wait_status_signal(process->wait_status) : process->signal;
    if (signal)
        json_int(json, "signal", signal);
    if (process->cgroup)
        json_text(json, "cgroup", buffer_slice(&process->cgroup->subject.name));
    json_moment(json, "first_s", summary->history, process->subject.span.start_ns);
    json_moment(json, "last_s", summary->history, process->subject.span.end_ns);
    write_memory(json, summary->history, process);
    if (process->has_cpu)
        json_decimal(json, "cpu_s", seconds_of((uint64_t)summary_cpu_ns(summary, process)));
    if (summary_cpu_percent(summary, process) >= 0)
        json_decimal(json, "cpu_percent", summary_cpu_percent(summary, process));
}

static void write_frequencies(struct json *json, const struct summary *summary,
                              const struct process_history *process)
{
    json_array_open(json, "frequencies");
    IDMAP_FOR_EACH (const struct frequency_share, share, &process->frequencies.shares) {
        json_object_open(json, NULL);
        json_uint(json, "cpu", share->policy);
        json_uint(json, "khz", share->khz);
        json_decimal(json, "cpu_s", seconds_of((uint64_t)summary_frequency_ns(summary, share)));
        json_object_close(json);
    }
    json_array_close(json);
}

int summary_write_json(const struct summary *summary, struct output output)
{
    CLEANUP(json_free_at) struct json *json = json_new(output);
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    write_overview(json, summary);
    json_array_open(json, "groups");
    for (size_t i = 0; i < summary->groups.count; i++) {
        json_object_open(json, NULL);
        summary_json_group(json, summary, summary->groups.items[i]);
        json_object_close(json);
    }
    json_array_close(json);
    json_array_open(json, "processes");
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_summary *row = &summary->processes.items[i];
        json_object_open(json, NULL);
        summary_json_process(json, summary, row);
        json_arguments(json, "arguments", buffer_slice(&row->process->arguments));
        if (row->process->mappings.count > 0) {
            json_moment(json, "mappings_from_s", summary->history, row->mappings_from_ns);
            json_mapping_changes(json, &row->mappings);
        }
        if (row->process->frequencies.shares.count > 0)
            write_frequencies(json, summary, row->process);
        json_object_close(json);
    }
    json_array_close(json);
    json_object_close(json);
    return json_end_line(json);
}
