#include "report/check/check.h"

#include "report/check/measure.h"

#include <stdlib.h>

void check_done(struct check *check)
{
    history_done(&check->history);
    for (size_t i = 0; i < check->results.count; i++)
        free(check->results.items[i]);
    free(check->results.items);
}

int check_add(struct check *check, const struct budget *budget)
{
    struct budget_result *result = NULL;
    if (LIST_PUSH(&check->results, result) < 0)
        return -ENOMEM;
    result = check->results.items[check->results.count - 1] = malloc(sizeof *result);
    if (!result)
        return -ENOMEM;
    *result = (struct budget_result){.budget = *budget,
                                     .limit = budget->limit,
                                     .surely_below = budget->limit,
                                     .largest_other = -1};
    if (budget->metric.kind != BUDGET_TOTAL)
        return 0;
    result->together = history_add_glob(&check->history, result->budget.glob);
    return result->together ? 0 : -ENOMEM;
}

double budget_result_figure(const struct budget_result *result)
{
    if (result->budget.metric.kind == BUDGET_KILLS)
        return result->kills;
    return result->worst_count > 0 ? result->worst[0].value : 0;
}

void check_set_baseline(struct check *check, const struct check *baseline)
{
    assert(check->results.count == baseline->results.count);
    for (size_t i = 0; i < check->results.count; i++) {
        struct budget_result *result = check->results.items[i];
        if (result->budget.base == BUDGET_ABSOLUTE)
            continue;
        result->baseline = baseline->results.items[i];
        double figure = budget_result_figure(result->baseline);
        result->surely_below = budget_limit(&result->budget, figure);
        result->limit = budget_limit(&result->budget, MAX(figure, result->baseline->unseen.value));
    }
}

static void take_process(void *context, const struct process_history *process)
{
    struct check *check = context;
    for (size_t i = 0; i < check->results.count; i++)
        measure_process(&check->history, check->results.items[i], process);
}

static void take_group(void *context, const struct group *group)
{
    struct check *check = context;
    for (size_t i = 0; i < check->results.count; i++)
        measure_group(&check->history, check->results.items[i], group);
}

struct sink check_sink(struct check *check)
{
    check->history.processes.on_evict = take_process;
    check->history.groups.on_evict = take_group;
    check->history.processes.context = check->history.groups.context = check;
    return history_sink(&check->history);
}

// Whoever the victims were, "*" matches them.
static bool knows_victims(const struct history *history, const struct budget_result *result)
{
    const struct kill_log *log = &history->kills;
    bool has_unknown = log->nameless > 0 || (log->unlisted > 0 && history->manifest.foreign);
    return history_sees_kills(history) && log->unattributed == 0 &&
           (budget_is_for_all(&result->budget) || !has_unknown);
}

// Whether it has its figure, whatever the limit.
static enum outcome coverage_of(const struct history *history, const struct budget_result *result)
{
    bool is_kills = result->budget.metric.kind == BUDGET_KILLS;
    if (history->is_damaged)
        return OUTCOME_DAMAGED;
    if (is_kills && budget_is_for_all(&result->budget) && knows_victims(history, result))
        return OUTCOME_KEPT;
    if (result->matched == 0 && result->worst_count == 0)
        return OUTCOME_NO_MATCH;
    if (result->worst_count == 0 || result->has_lacking ||
        (is_kills && !knows_victims(history, result)))
        return OUTCOME_NOT_RECORDED;
    return OUTCOME_KEPT;
}

static enum outcome outcome_of(const struct history *history, const struct budget_result *result)
{
    enum outcome coverage = coverage_of(history, result);
    double figure = budget_result_figure(result);
    if (result->budget.base != BUDGET_ABSOLUTE && !result->baseline) // it is the baseline
        return coverage;
    if (result->baseline && result->baseline->outcome != OUTCOME_KEPT)
        return OUTCOME_NO_BASELINE;
    if (figure > result->limit)
        return OUTCOME_BROKEN;
    if (coverage == OUTCOME_KEPT && MAX(figure, result->unseen.value) > result->surely_below)
        return OUTCOME_UNSEEN_PEAK;
    return coverage;
}

void check_finish(struct check *check)
{
    const struct history *history = &check->history;
    for (size_t i = 0; i < history->processes.list.count; i++)
        take_process(check, history->processes.list.items[i]);
    for (size_t i = 0; i < history->groups.list.count; i++)
        take_group(check, history->groups.list.items[i]);
    for (size_t i = 0; i < check->results.count; i++) {
        measure_rest(history, check->results.items[i]);
        check->results.items[i]->outcome = outcome_of(history, check->results.items[i]);
    }
}
