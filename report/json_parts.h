// What the JSON of report, diff and check have in common.
#pragma once

#include "export/json.h"
#include "history/history.h"

void json_kb(struct json *json, const char *key, int64_t bytes);
void json_kb_or_null(struct json *json, const char *key, struct optional_bytes bytes);
void json_if_known(struct json *json, const char *key, struct slice text); // unless it is empty
void json_text_or_null(struct json *json, const char *key, struct slice text);

// The key is the metric's stem between these two, with "_kb" after it for a size.
void json_metric(struct json *json, const char *prefix, enum metric metric, const char *suffix,
                 int64_t value);

// Seconds from the start of the whole recording.
void json_moment(struct json *json, const char *key, const struct history *history, uint64_t ts_ns);
void json_date(struct json *json, uint64_t realtime_ns); // "date", unless it is 0

void json_identity(struct json *json, const struct process_history *process); // "pid" and "name"
void json_label(struct json *json, const struct process_label *label);  // the same; null if unknown
void json_group_identity(struct json *json, const struct group *group); // "kind", "name", "label"
void json_kill_holders(struct json *json, const struct kill_entry *entry);
void json_mapping_changes(struct json *json, const mapping_changes *changes);
