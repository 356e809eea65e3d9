// The page's findings and kills: the report's, with less of their evidence, and tied to the charts.
#pragma once

#include "export/json.h"
#include "report/summary/summary.h"

// Writes the first of them, as far as there is room, and how many there are in all. `written`
// counts the page's bytes as `json` gives them out.
void events_write_json(const struct summary *summary, const size_t *written, struct json *json);
