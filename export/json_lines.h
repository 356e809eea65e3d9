// The sink that writes everything as JSON Lines.
#pragma once

#include "engine/sink.h"
#include "export/json.h"

struct sink json_lines_sink(struct json *json);
