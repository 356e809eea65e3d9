// The sink that writes a CSV row for each counter value.
#pragma once

#include "base/output.h"
#include "engine/sink.h"

struct csv;

struct csv *csv_new(struct output output); // NULL when out of memory
void csv_free(struct csv *csv);
struct sink csv_sink(struct csv *csv);
