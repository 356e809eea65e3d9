#include "report/json_parts.h"
#include "report/render.h"

static const char *const kind_names[CHANGE_KIND_COUNT] = {
    [CHANGE_GREW] = "grew",         [CHANGE_SHRANK] = "shrank",  [CHANGE_APPEARED] = "appeared",
    [CHANGE_VANISHED] = "vanished", [CHANGE_NONE] = "unchanged",
};

static void write_change(struct json *json, const struct change *change)
{
    json_object_open(json, NULL);
    json_identity(json, change_process(change));
    json_string(json, "change", kind_names[change->kind]);
    if (change->before.process) {
        json_int(json, "pid_before", change->before.process->pid);
        json_kb(json, "rss_before_kb", state_value(change->before, METRIC_RSS));
        json_kb(json, "peak_rss_before_kb", state_peak(change->before));
    }
    if (change->after.process) {
        json_kb(json, "rss_after_kb", state_value(change->after, METRIC_RSS));
        json_kb(json, "peak_rss_after_kb", state_peak(change->after));
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_table[metric].json_stem && change_knows(change, metric))
            json_metric(json, "", metric, "_change", change_in(change, metric));
    json_arguments(json, "arguments", buffer_slice(&change_process(change)->arguments));
    if (change->mappings.count > 0)
        json_mapping_changes(json, &change->mappings);
    json_object_close(json);
}

static void write_group(struct json *json, const struct group_change *change)
{
    json_object_open(json, NULL);
    json_group_identity(json, group_change_group(change));
    if (change->before.group) {
        json_uint(json, "process_count_before", change->before.process_count);
        json_kb(json, "peak_before_kb", change->before.peak);
        json_kb(json, "before_kb", change->before.end);
    }
    if (change->after.group) {
        json_uint(json, "process_count_after", change->after.process_count);
        json_kb(json, "peak_after_kb", change->after.peak);
        json_kb(json, "after_kb", change->after.end);
    }
    json_kb(json, "peak_change_kb", change->after.peak - change->before.peak);
    json_kb(json, "change_kb", change->after.end - change->before.end);
    json_object_close(json);
}

int comparison_write_json(const struct comparison *comparison, struct output output)
{
    CLEANUP(json_free_at) struct json *json = json_new(output);
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    json_bool(json, "complete",
              history_is_complete(comparison->before) && history_is_complete(comparison->after));
    json_kb(json, "rss_before_kb", comparison->rss_before);
    json_kb(json, "rss_after_kb", comparison->rss_after);
    if (comparison->has_machine) {
        json_kb(json, "machine_used_before_kb", comparison->machine_before);
        json_kb(json, "machine_used_after_kb", comparison->machine_after);
    }
    if (comparison->command_peak_before > 0 && comparison->command_peak_after > 0) {
        json_kb(json, "command_peak_rss_before_kb", comparison->command_peak_before);
        json_kb(json, "command_peak_rss_after_kb", comparison->command_peak_after);
    }
    json_array_open(json, "groups");
    for (size_t i = 0; i < comparison->groups.count; i++)
        write_group(json, &comparison->groups.items[i]);
    json_array_close(json);
    json_array_open(json, "processes");
    for (size_t i = 0; i < comparison->changes.count; i++)
        write_change(json, &comparison->changes.items[i]);
    json_array_close(json);
    json_object_close(json);
    return json_end_line(json);
}
