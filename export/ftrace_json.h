#pragma once

#include "engine/sink.h"
#include "export/json.h"

// A JSON line for each event, loss and set of statistics.
MUST_CHECK int ftrace_json_write(struct json *json, const struct ftrace_batch *batch);
