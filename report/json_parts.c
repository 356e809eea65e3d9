#include "report/json_parts.h"

#include "history/amount.h"
#include "report/words.h"

#include <stdio.h>

void json_kb(struct json *json, const char *key, int64_t bytes)
{
    json_int(json, key, bytes / (int64_t)KIB);
}

void json_kb_or_null(struct json *json, const char *key, struct optional_bytes bytes)
{
    if (bytes.known)
        json_kb(json, key, bytes.bytes);
    else
        json_null(json, key);
}

void json_if_known(struct json *json, const char *key, struct slice text)
{
    if (text.size > 0)
        json_text(json, key, text);
}

void json_text_or_null(struct json *json, const char *key, struct slice text)
{
    if (text.size > 0)
        json_text(json, key, text);
    else
        json_null(json, key);
}

void json_metric(struct json *json, const char *prefix, enum metric metric, const char *suffix,
                 int64_t value)
{
    char key[64];
    snprintf(key, sizeof key, "%s%s%s%s", prefix, metric_table[metric].json_stem, suffix,
             metric_is_bytes(metric) ? "_kb" : "");
    (metric_is_bytes(metric) ? json_kb : json_int)(json, key, value);
}

void json_moment(struct json *json, const char *key, const struct history *history, uint64_t ts_ns)
{
    json_decimal(json, key, seconds_of(history_offset_ns(history, ts_ns)));
}

void json_date(struct json *json, uint64_t realtime_ns)
{
    if (realtime_ns)
        json_string(json, "date", words_for_date(realtime_ns).text);
}

void json_label(struct json *json, const struct process_label *label)
{
    if (label->pid)
        json_int(json, "pid", label->pid);
    else
        json_null(json, "pid");
    if (label->pid || label->name_size > 0)
        json_text(json, "name", process_label_name(label));
    else
        json_null(json, "name");
}

void json_group_identity(struct json *json, const struct group *group)
{
    static const char *const kinds[] = {
        [SUBJECT_CGROUP] = "cgroup", [SUBJECT_TREE] = "tree", [SUBJECT_NAME] = "name"};
    json_string(json, "kind", kinds[group->subject.kind]);
    json_text(json, "name", buffer_slice(&group->subject.name));
    json_if_known(json, "label", buffer_slice(&group->label));
}

void json_identity(struct json *json, const struct process_history *process)
{
    json_int(json, "pid", process->pid);
    json_text(json, "name", buffer_slice(&process->subject.name));
}

void json_kill_holders(struct json *json, const struct kill_entry *entry)
{
    json_array_open(json, "holders");
    for (size_t i = 0; i < KILL_HOLDERS && entry->holders[i].bytes > 0; i++) {
        json_object_open(json, NULL);
        json_label(json, &entry->holders[i].process);
        json_kb(json, "size_kb", entry->holders[i].bytes);
        json_object_close(json);
    }
    json_array_close(json);
}

void json_mapping_changes(struct json *json, const mapping_changes *changes)
{
    json_array_open(json, "mappings");
    for (size_t i = 0; i < changes->count; i++) {
        const struct mapping_change *change = &changes->items[i];
        json_object_open(json, NULL);
        json_text(json, "path", change->path);
        json_kb(json, "before_kb", change->before);
        json_kb(json, "after_kb", change->after);
        json_kb(json, "change_kb", change->after - change->before);
        json_object_close(json);
    }
    json_array_close(json);
}
