// The process dump of Android's systrace helper. docs/outputs.md maps its fields to ours.
#pragma once

#include "base/output.h"
#include "engine/sink.h"

struct atrace_json;

struct atrace_json *atrace_json_new(struct output output); // NULL when out of memory
void atrace_json_free(struct atrace_json *dump);
struct sink atrace_json_sink(struct atrace_json *dump);
