// The answers as text and as JSON. docs/reports.md describes both.
#pragma once

#include "export/json.h"
#include "report/check/check.h"
#include "report/diff/comparison.h"
#include "report/screen.h"
#include "report/summary/summary.h"

MUST_CHECK int summary_write_text(const struct summary *summary, struct text_format format,
                                  struct output output);
MUST_CHECK int summary_write_json(const struct summary *summary, struct output output);

// The parts of that JSON, for the page: two of its members, and the members of one group or
// process.
void summary_json_recording_and_machine(struct json *json, const struct summary *summary);
void summary_json_group(struct json *json, const struct summary *summary,
                        const struct group *group);
void summary_json_process(struct json *json, const struct summary *summary,
                          const struct process_summary *row);

MUST_CHECK int comparison_write_text(const struct comparison *comparison, struct text_format format,
                                     struct output output);
MUST_CHECK int comparison_write_json(const struct comparison *comparison, struct output output);

// Budgets that were kept or broken; the caller reports the others. A budget is not shown as kept
// if the input is damaged.
MUST_CHECK int check_write_text(const struct check *check, struct text_format format,
                                struct output output);
MUST_CHECK int check_write_json(const struct check *check, struct output output);
MUST_CHECK int check_write_junit(const struct check *check, struct output output);

// The lines that say how a budget fared, or the one that says why it is undecided.
void check_describe(struct screen *screen, const struct check *check,
                    const struct budget_result *result);
