// The sink that writes JSON Lines. docs/outputs.md describes them.
#pragma once

#include "engine/sink.h"
#include "export/json.h"

// Starts zeroed but for `json`.
#define TOLD_KILLS 1024

struct told_kill {
    int32_t pid;
    enum kill_source source;
    uint64_t ts_ns;
};

struct json_lines {
    struct json *json;
    uint64_t trace_level;
    struct told_kill told[TOLD_KILLS]; // by pid
};

// The sink has no context if `json` is NULL.
struct sink json_lines_sink(struct json_lines *lines);
