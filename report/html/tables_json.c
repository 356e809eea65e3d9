#include "report/html/tables_json.h"

#include "report/html/plots_json.h"
#include "report/json_parts.h"
#include "report/render.h"

#define MAX_MAPPINGS 5

// Rows stop when they have taken this much. Long command lines are cut before it comes to that.
#define GROUP_BYTES 500000
#define PROCESS_BYTES 1600000
#define ARGUMENT_BYTES 600000

struct tables {
    const struct summary *summary;
    struct plots *plots;
    const size_t *written;
    struct json *json;
    size_t rows_left;
    size_t end; // of the table in hand, as a count of written bytes
    int error;
};

static bool is_column(enum metric metric)
{
    return metric_table[metric].json_stem != NULL;
}

static void write_columns(struct json *json)
{
    json_array_open(json, "columns");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!is_column(metric))
            continue;
        json_object_open(json, NULL);
        json_string(json, "title", metric_table[metric].label);
        json_string(json, "unit", page_unit_name(metric));
        json_object_close(json);
    }
    json_array_close(json);
}

static void write_figures(struct json *json, const struct subject *subject)
{
    json_array_open(json, "figures");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (is_column(metric) && subject_has(subject, metric))
            json_int(json, NULL, subject_peak(subject, metric) / page_unit(metric));
        else if (is_column(metric))
            json_null(json, NULL);
    }
    json_array_close(json);
}

static void begin_table(struct tables *tables, const char *key, size_t rows, size_t bytes)
{
    tables->rows_left = rows;
    tables->end = *tables->written + bytes;
    json_array_open(tables->json, key);
}

// False if there is no room for it.
static bool begin_row(struct tables *tables, const struct subject *subject)
{
    bool has_room = tables->rows_left > 0 && *tables->written < tables->end;
    if (tables->error < 0 || !(has_room || plots_have(tables->plots, subject)))
        return false;
    tables->rows_left -= has_room;
    tables->error = plots_add(tables->plots, subject, false);
    json_object_open(tables->json, NULL);
    json_uint(tables->json, "id", journal_row_id(subject));
    return true;
}

static void write_groups(struct tables *tables)
{
    const struct summary *summary = tables->summary;
    json_uint(tables->json, "group_count", summary->groups.count);
    begin_table(tables, "groups", PAGE_MAX_GROUPS, GROUP_BYTES);
    for (size_t i = 0; i < summary->groups.count; i++) {
        const struct group *group = summary->groups.items[i];
        if (!begin_row(tables, &group->subject))
            continue;
        summary_json_group(tables->json, summary, group);
        json_object_close(tables->json);
    }
    json_array_close(tables->json);
}

static void write_group_ids(struct json *json, const struct process_history *process)
{
    const struct group *innermost[] = {process->cgroup, process->name_group, process->tree};
    json_array_open(json, "group_ids");
    for (size_t i = 0; i < COUNT_OF(innermost); i++)
        for (const struct group *group = innermost[i]; group; group = group->parent)
            if (!group_is_trivial(group))
                json_uint(json, NULL, journal_row_id(&group->subject));
    json_array_close(json);
}

// They come by growth. Those that grew by less than a twentieth of the first are noise.
static void write_grown_mappings(struct json *json, const mapping_changes *all)
{
    mapping_changes shown = {.items = all->items};
    while (shown.count < MIN(all->count, MAX_MAPPINGS) &&
           all->items[shown.count].after - all->items[shown.count].before >
               MAX((all->items[0].after - all->items[0].before) / 20, 0))
        shown.count++;
    json_mapping_changes(json, &shown);
}

// The most that one command line may take, so that all of them fit.
static size_t longest_arguments(const struct summary *summary)
{
    for (size_t most = PROCESS_HISTORY_ARGUMENT_BYTES;; most /= 2) {
        size_t bytes = 0;
        for (size_t i = 0; i < MIN(summary->processes.count, PAGE_MAX_PROCESSES); i++)
            bytes += MIN(summary->processes.items[i].process->arguments.size, most);
        if (bytes <= ARGUMENT_BYTES)
            return most;
    }
}

static void write_processes(struct tables *tables)
{
    const struct summary *summary = tables->summary;
    struct json *json = tables->json;
    size_t longest = longest_arguments(summary);
    begin_table(tables, "processes", PAGE_MAX_PROCESSES, PROCESS_BYTES);
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_summary *row = &summary->processes.items[i];
        const struct process_history *process = row->process;
        if (!begin_row(tables, &process->subject))
            continue;
        struct slice arguments = buffer_slice(&process->arguments);
        summary_json_process(json, summary, row);
        json_arguments(json, "arguments",
                       (struct slice){arguments.data, MIN(arguments.size, longest)});
        if (arguments.size > longest)
            json_bool(json, "arguments_are_cut", true);
        write_figures(json, &process->subject);
        write_group_ids(json, process);
        write_grown_mappings(json, &row->mappings);
        json_object_close(json);
    }
    json_array_close(json);
}

int tables_write_json(const struct summary *summary, struct plots *plots, const size_t *written,
                      struct json *json)
{
    struct tables tables = {.summary = summary, .plots = plots, .written = written, .json = json};
    write_columns(json);
    write_groups(&tables);
    write_processes(&tables);
    return tables.error;
}
