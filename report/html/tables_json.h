// The rows of the page's two tables.
#pragma once

#include "report/html/plots.h"
#include "report/summary/summary.h"

#define PAGE_MAX_PROCESSES 2000
#define PAGE_MAX_GROUPS 500

// Writes "groups", "processes" and their columns, and adds a plot for each row. A subject that has
// a plot already is always listed. `written` counts the page's bytes as `json` gives them out.
MUST_CHECK int tables_write_json(const struct summary *summary, struct plots *plots,
                                 const size_t *written, struct json *json);
