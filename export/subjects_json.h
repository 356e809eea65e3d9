// The JSON lines of what is not a process's state: cgroups, COMMAND, kills and gaps.
#pragma once

#include "engine/sink.h"
#include "export/json.h"

MUST_CHECK int cgroups_json_write(struct json *json, const struct frame_changes *sample);
MUST_CHECK int command_json_write(struct json *json, const struct frame_changes *sample);
MUST_CHECK int kill_json_write(struct json *json, const char *type, const struct kill *kill,
                               uint64_t trace_level);
MUST_CHECK int gap_json_write(struct json *json, const struct gap *gap);

// Adds `signal` or `exit_code` to an open object.
void json_wait_status(struct json *json, int32_t wait_status);
