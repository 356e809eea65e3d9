#include "report/html/page.h"

#include "history/amount.h"
#include "report/json_parts.h"
#include "report/render.h"

#include "report/html/page_template.h" // page_head and page_tail, from embed.py

// These keep the page under 5 MB whatever the recording holds.
#define MAX_ROWS 1000
#define MAX_COMMAND_BYTES 160
#define MAX_CHARTED_LEAKS 16
#define MAX_CHARTED_OTHERS 8
#define MAX_MAPPINGS 3

// Inside a script element, only "<" can end it or start a comment. JSON has it only in strings.
static int write_script_safe(void *context, struct slice bytes)
{
    const struct output *output = context;
    int result = 0;
    while (bytes.size > 0 && result == 0) {
        const char *bracket = memchr(bytes.data, '<', bytes.size);
        size_t size = bracket ? (size_t)(bracket - bytes.data) : bytes.size;
        result = output_write(*output, (struct slice){bytes.data, size});
        if (bracket && result == 0) {
            result = output_write(*output, SLICE("\\u003c"));
            size++;
        }
        bytes = (struct slice){bytes.data + size, bytes.size - size};
    }
    return result;
}

// Each point is [seconds, low, high, last].
static void write_series(struct json *json, const char *key, const struct history *history,
                         const struct series *series, bool is_bytes)
{
    void (*write_value)(struct json *, const char *, int64_t) = is_bytes ? json_kb : json_int;
    json_array_open(json, key);
    for (size_t i = 0; i < series->points.count; i++) {
        const struct series_point *point = &series->points.items[i];
        json_array_open(json, NULL);
        json_decimal(json, NULL, seconds_of(history_offset_ns(history, point->ts_ns)));
        write_value(json, NULL, point->low);
        write_value(json, NULL, point->high);
        write_value(json, NULL, point->last);
        json_array_close(json);
    }
    json_array_close(json);
}

static void write_grown_mappings(struct json *json, const mapping_changes *all)
{
    struct mapping_change grown[MAX_MAPPINGS];
    mapping_changes shown = {.items = grown};
    while (shown.count < MIN(all->count, MAX_MAPPINGS)) {
        struct mapping_change change = all->items[shown.count];
        if (change.after - change.before <= (all->items[0].after - all->items[0].before) / 20)
            break;
        change.path.size = MIN(change.path.size, MAX_COMMAND_BYTES);
        grown[shown.count++] = change;
    }
    json_mapping_changes(json, &shown);
}

static void write_charts(struct json *json, const struct history *history,
                         const struct process_summary *row)
{
    json_object_open(json, "series");
    write_series(json, "memory", history, &process_metric(row->process, METRIC_MEMORY)->series,
                 true);
    if (process_metric(row->process, METRIC_SWAP)->peak > 0)
        write_series(json, "swap", history, &process_metric(row->process, METRIC_SWAP)->series,
                     true);
    for (size_t i = 0; i < row->verdict.leaks.count; i++) {
        const struct leak *leak = &row->verdict.leaks.items[i];
        if (leak->metric == METRIC_GPU || !metric_is_bytes(leak->metric))
            write_series(json, leak->kind, history,
                         &process_metric(row->process, leak->metric)->series,
                         metric_is_bytes(leak->metric));
    }
    json_object_close(json);
    write_grown_mappings(json, &row->mappings);
}

static bool is_among(const struct top_list *leaders, const struct process_history *profile)
{
    for (size_t i = 0; i < leaders->count; i++)
        if (leaders->places[i].item == profile)
            return true;
    return false;
}

static bool is_early_victim(const struct kill_log *log, const struct process_history *profile)
{
    for (size_t i = 0; i < MIN(log->entries.count, MAX_CHARTED_OTHERS); i++)
        if (log->entries.items[i].victim == profile)
            return true;
    return false;
}

static bool deserves_chart(const struct summary *summary, size_t rank)
{
    const struct process_history *profile = summary->processes.items[rank].process;
    bool leads = rank < summary->leak_count ? rank < MAX_CHARTED_LEAKS
                                            : rank - summary->leak_count < MAX_CHARTED_OTHERS;
    return process_metric(profile, METRIC_MEMORY)->known &&
           (leads || is_among(&summary->peaks, profile) ||
            is_early_victim(&summary->history->kills, profile));
}

static void write_processes(struct json *json, const struct summary *summary)
{
    json_array_open(json, "processes");
    for (size_t rank = 0; rank < summary->processes.count; rank++) {
        const struct process_summary *row = &summary->processes.items[rank];
        bool is_charted = deserves_chart(summary, rank);
        if (rank >= MAX_ROWS && !is_charted && !is_among(&summary->cpu_users, row->process))
            continue;
        struct slice arguments = buffer_slice(&row->process->arguments);
        arguments.size = MIN(arguments.size, MAX_COMMAND_BYTES);
        json_object_open(json, NULL);
        summary_json_process(json, summary, row);
        json_arguments(json, "arguments", arguments);
        if (is_charted)
            write_charts(json, summary->history, row);
        json_object_close(json);
    }
    json_array_close(json);
}

static int write_data(const struct summary *summary, struct output output)
{
    const struct history *history = summary->history;
    CLEANUP(json_free_at) struct json *json = json_new((struct output){write_script_safe, &output});
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    summary_json_overview(json, summary);
    write_series(json, "machine_used", history,
                 &subject_metric(&history->machine.subject, METRIC_MEMORY)->series, true);
    write_series(json, "machine_swap", history,
                 &subject_metric(&history->machine.subject, METRIC_SWAP_USED)->series, true);
    write_processes(json, summary);
    json_object_close(json);
    return json_end_line(json);
}

int page_write(const struct summary *summary, struct output output)
{
    int result = output_write(output, (struct slice){(const char *)page_head, sizeof page_head});
    if (result == 0)
        result = write_data(summary, output);
    if (result == 0)
        result = output_write(output, (struct slice){(const char *)page_tail, sizeof page_tail});
    return result;
}
