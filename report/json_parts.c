#include "report/json_parts.h"

void json_kb(struct json *json, const char *key, int64_t bytes)
{
    json_int(json, key, bytes / (int64_t)KIB);
}

void json_identity(struct json *json, const struct process_history *profile)
{
    json_int(json, "pid", profile->pid);
    json_text(json, "name", buffer_slice(&profile->subject.name));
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
