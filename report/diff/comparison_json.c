#include "report/json_parts.h"
#include "report/render.h"

static const char *const kind_names[CHANGE_KIND_COUNT] = {
    [CHANGE_GREW] = "grew",         [CHANGE_SHRANK] = "shrank",  [CHANGE_APPEARED] = "appeared",
    [CHANGE_VANISHED] = "vanished", [CHANGE_NONE] = "unchanged",
};

static const struct {
    const char *key;
    enum metric metric;
} change_fields[] = {
    {"rss_change_kb", METRIC_RSS},       {"anon_change_kb", METRIC_RSS_ANON},
    {"file_change_kb", METRIC_RSS_FILE}, {"shmem_change_kb", METRIC_RSS_SHMEM},
    {"swap_change_kb", METRIC_SWAP},     {"pss_change_kb", METRIC_PSS},
    {"gpu_change_kb", METRIC_GPU},       {"fds_change", METRIC_FDS},
    {"threads_change", METRIC_THREADS},
};

static void write_change(struct json *json, const struct change *change)
{
    json_object_open(json, NULL);
    json_identity(json, change_profile(change));
    json_string(json, "change", kind_names[change->kind]);
    if (change->before.profile) {
        json_int(json, "pid_before", change->before.profile->pid);
        json_kb(json, "rss_before_kb", state_value(change->before, METRIC_RSS));
    }
    if (change->after.profile)
        json_kb(json, "rss_after_kb", state_value(change->after, METRIC_RSS));
    for (size_t i = 0; i < COUNT_OF(change_fields); i++) {
        enum metric metric = change_fields[i].metric;
        if (change_knows(change, metric))
            (metric_is_bytes(metric) ? json_kb : json_int)(json, change_fields[i].key,
                                                           change_in(change, metric));
    }
    json_arguments(json, "arguments", buffer_slice(&change_profile(change)->arguments));
    if (change->mappings.count > 0)
        json_mapping_changes(json, &change->mappings);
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
    json_array_open(json, "processes");
    for (size_t i = 0; i < comparison->changes.count; i++)
        write_change(json, &comparison->changes.items[i]);
    json_array_close(json);
    json_object_close(json);
    return json_end_line(json);
}
