// The answers as text and as JSON. docs/reports.md describes both.
#pragma once

#include "export/json.h"
#include "report/check/check.h"
#include "report/diff/comparison.h"
#include "report/summary/summary.h"

MUST_CHECK int summary_write_text(const struct summary *summary, bool color, struct output output);
MUST_CHECK int summary_write_json(const struct summary *summary, struct output output);

// The parts of that JSON, for the page: every member but "processes", and a process's own.
void summary_json_overview(struct json *json, const struct summary *summary);
void summary_json_process(struct json *json, const struct summary *summary,
                          const struct process_summary *row);

MUST_CHECK int comparison_write_text(const struct comparison *comparison, bool color,
                                     struct output output);
MUST_CHECK int comparison_write_json(const struct comparison *comparison, struct output output);

// Budgets that were kept or broken; the caller reports the others. A budget is not shown as kept
// if the input is damaged.
MUST_CHECK int check_write_text(const struct check *check, bool color, struct output output);
