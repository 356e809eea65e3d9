#pragma once

#include "report/html/plots.h"

// Writes "curves", which has a list for each subject's id, and "stacks".
MUST_CHECK int plots_write_json(const struct plots *plots, struct json *json);

// "kb", "s" or "count": what the page has a metric's values in.
const char *page_unit_name(enum metric metric);
int64_t page_unit(enum metric metric);
