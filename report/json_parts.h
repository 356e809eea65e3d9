// What the JSON of report and diff have in common.
#pragma once

#include "export/json.h"
#include "history/process.h"

void json_kb(struct json *json, const char *key, int64_t bytes);
void json_identity(struct json *json, const struct process_history *profile); // "pid" and "name"
void json_mapping_changes(struct json *json, const mapping_changes *changes);
