// Adds the figures of a recording to a budget's result.
#pragma once

#include "report/check/check.h"

void measure_process(const struct history *history, struct budget_result *result,
                     const struct process_history *process);
void measure_group(const struct history *history, struct budget_result *result,
                   const struct group *group);

// After the last process: totals, kills of unknown processes, and COMMAND's resource usage.
void measure_rest(const struct history *history, struct budget_result *result);

static inline bool budget_is_for_all(const struct budget *budget)
{
    return strcmp(budget->glob, "*") == 0;
}
