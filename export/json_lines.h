// The sink that writes JSON Lines. docs/outputs.md describes them.
#pragma once

#include "engine/sink.h"
#include "export/json.h"

// Starts zeroed but for `json`.
struct json_lines {
    struct json *json;
    uint64_t trace_level;
};

// The sink has no context if `json` is NULL.
struct sink json_lines_sink(struct json_lines *lines);
