#include "history/amount.h"
#include "report/json_parts.h"
#include "report/render.h"
#include "report/words.h"

static const struct {
    const char *key;
    enum metric metric;
} peak_fields[] = {
    {"peak_rss_kb", METRIC_RSS}, {"peak_pss_kb", METRIC_PSS}, {"peak_swap_kb", METRIC_SWAP},
    {"peak_gpu_kb", METRIC_GPU}, {"peak_fds", METRIC_FDS},    {"peak_threads", METRIC_THREADS},
};

static const char *const fate_names[] = {
    [FATE_RUNNING] = "running",
    [FATE_EXITED] = "exited",
    [FATE_KILLED] = "killed",
    [FATE_PROBABLY_KILLED] = "probably_killed",
};

static void write_moment(struct json *json, const char *key, const struct history *history,
                         uint64_t ts_ns)
{
    json_decimal(json, key, seconds_of(history_offset_ns(history, ts_ns)));
}

static void write_if_known(struct json *json, const char *key, const char *text)
{
    if (text[0])
        json_string(json, key, text);
}

static void write_recording(struct json *json, const struct summary *summary)
{
    const struct history *history = summary->history;
    json_object_open(json, "recording");
    if (history_realtime_ns(history, history->span.start_ns))
        json_string(json, "date",
                    words_for_date(history_realtime_ns(history, history->span.start_ns)).text);
    json_uint(json, "start_ns", history->span.start_ns);
    write_moment(json, "duration_s", history, history->span.end_ns);
    json_bool(json, "complete", history_is_complete(history));
    json_uint(json, "samples", history->span.samples);
    json_uint(json, "process_count", summary_process_count(summary));
    json_uint(json, "leak_count", summary->leak_count);
    json_bool(json, "leaks_judged", summary->any_judged);
    if (history_sees_kills(history))
        json_uint(json, "kill_count", kill_log_total(&history->kills));
    write_if_known(json, "selection", history->manifest.selection);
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
    write_if_known(json, "host", manifest->host);
    write_if_known(json, "kernel", manifest->kernel_release);
    write_if_known(json, "architecture", manifest->architecture);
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
    json_object_close(json);
}

static void write_kill(struct json *json, const struct history *history,
                       const struct kill_entry *entry)
{
    json_object_open(json, NULL);
    json_string(json, "killer", entry->kind == KILL_OOM ? "oom" : "low_memory");
    json_uint(json, "ts_ns", entry->ts_ns);
    write_moment(json, "at_s", history, entry->ts_ns);
    json_uint(json, "count", entry->count);
    json_bool(json, "traced", entry->traced);
    if (entry->victim) {
        json_identity(json, entry->victim);
    } else {
        json_null(json, "pid");
        json_null(json, "name");
    }
    if (entry->has_size)
        json_kb(json, "size_kb", entry->victim_bytes);
    json_array_open(json, "holders");
    for (size_t i = 0; i < KILL_HOLDERS && entry->holders[i].profile; i++) {
        json_object_open(json, NULL);
        json_identity(json, entry->holders[i].profile);
        json_kb(json, "size_kb", entry->holders[i].bytes);
        json_object_close(json);
    }
    json_array_close(json);
    json_object_close(json);
}

void summary_json_overview(struct json *json, const struct summary *summary)
{
    const struct history *history = summary->history;
    write_recording(json, summary);
    write_machine(json, summary);
    json_array_open(json, "kills");
    for (size_t i = 0; i < history->kills.entries.count; i++)
        write_kill(json, history, &history->kills.entries.items[i]);
    json_array_close(json);
    json_array_open(json, "blind_spots");
    for (size_t i = 0; i < summary->blind_spots.count; i++)
        json_string(json, NULL, summary->blind_spots.list[i].text);
    json_array_close(json);
}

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
    write_moment(json, "from_s", history, growth->start_ns);
    write_moment(json, "to_s", history, growth->end_ns);
    json_object_close(json);
}

static void write_memory(struct json *json, const struct history *history,
                         const struct process_history *profile)
{
    for (size_t i = 0; i < COUNT_OF(peak_fields); i++) {
        enum metric metric = peak_fields[i].metric;
        if (process_metric(profile, metric)->known)
            (metric_is_bytes(metric) ? json_kb : json_int)(json, peak_fields[i].key,
                                                           process_metric(profile, metric)->peak);
    }
    const struct metric_history *rss = process_metric(profile, METRIC_RSS);
    if (!rss->known)
        return;
    write_moment(json, "peak_at_s", history, rss->peak_ns);
    json_bool(json, "peak_between_samples", metric_peaked_between_samples(rss));
    if (profile->earlier_peak > rss->peak)
        json_kb(json, "earlier_peak_rss_kb", profile->earlier_peak);
    json_kb(json, "first_rss_kb", rss->first);
    json_kb(json, "last_rss_kb", rss->last);
}

void summary_json_process(struct json *json, const struct summary *summary,
                          const struct process_summary *row)
{
    const struct process_history *profile = row->profile;
    const struct verdict *verdict = &row->verdict;
    json_identity(json, profile);
    json_bool(json, "leak", verdict->leaks.count > 0);
    json_decimal(json, "growth_kb_per_s", verdict->bytes_per_s / KIB);
    json_bool(json, "judged", verdict->judged);
    json_array_open(json, "leaks");
    for (size_t i = 0; i < verdict->leaks.count; i++)
        write_leak(json, summary->history, &verdict->leaks.items[i]);
    json_array_close(json);
    json_string(json, "fate", fate_names[profile->fate]);
    write_moment(json, "first_s", summary->history, profile->subject.span.start_ns);
    write_moment(json, "last_s", summary->history, profile->subject.span.end_ns);
    write_memory(json, summary->history, profile);
    if (profile->has_cpu)
        json_decimal(json, "cpu_s", seconds_of((uint64_t)summary_cpu_ns(summary, profile)));
    if (summary_cpu_percent(summary, profile) >= 0)
        json_decimal(json, "cpu_percent", summary_cpu_percent(summary, profile));
}

static void write_frequencies(struct json *json, const struct summary *summary,
                              const struct process_history *profile)
{
    json_array_open(json, "frequencies");
    IDMAP_FOR_EACH (const struct frequency_share, share, &profile->frequencies.shares) {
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
    summary_json_overview(json, summary);
    json_array_open(json, "processes");
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_summary *row = &summary->processes.items[i];
        json_object_open(json, NULL);
        summary_json_process(json, summary, row);
        json_arguments(json, "arguments", buffer_slice(&row->profile->arguments));
        if (row->profile->mappings.count > 0) {
            write_moment(json, "mappings_from_s", summary->history, row->mappings_from_ns);
            json_mapping_changes(json, &row->mappings);
        }
        if (row->profile->frequencies.shares.count > 0)
            write_frequencies(json, summary, row->profile);
        json_object_close(json);
    }
    json_array_close(json);
    json_object_close(json);
    return json_end_line(json);
}
