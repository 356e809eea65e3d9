#include "history/amount.h"
#include "report/render.h"
#include "report/words.h"

#include <inttypes.h>

#define INDENT "        "

static void show_value(struct screen *screen, const struct budget *budget, double value)
{
    enum budget_unit unit = budget->metric.unit;
    if (unit == BUDGET_BYTES)
        screen_print(screen, "%s", SIZE_TEXT(amount_round(value)));
    else if (unit == BUDGET_NS)
        screen_print(screen, "%s", DURATION_TEXT(amount_round(value)));
    else if (unit == BUDGET_BYTES_PER_S)
        screen_print(screen, "%s", words_for_rate(value, true).text);
    else if (unit == BUDGET_PERCENT)
        screen_print(screen, "%.1f%%", value);
    else
        screen_print(screen, "%.0f", value);
}

static void show_whose(struct screen *screen, const struct measurement *figure)
{
    if (figure->of == MEASURED_TOGETHER)
        screen_print(screen, "them together");
    else if (figure->of == MEASURED_DESCENDANT)
        screen_print(screen, "the command or a descendant");
    else if (figure->label.pid == 0 && figure->label.name_size == 0)
        screen_print(screen, "an unknown process");
    else
        screen_text(screen, slice_of(shown_process(&figure->label).text), SIZE_MAX);
}

static void show_figure(struct screen *screen, const struct history *history,
                        const struct budget *budget, const struct measurement *figure)
{
    screen_print(screen, INDENT);
    if (budget->metric.kind == BUDGET_KILLS) {
        screen_print(screen, "killed ");
    } else {
        show_value(screen, budget, figure->value);
        screen_print(screen, " in ");
    }
    show_whose(screen, figure);
    if (figure->of != MEASURED_DESCENDANT)
        screen_print(screen, " at %s", words_for_moment(history, figure->ts_ns).text);
    screen_print(screen, "%s%s\n", figure->remark ? ", " : "",
                 figure->remark ? figure->remark : "");
}

static void show_coverage(struct screen *screen, const struct history *history,
                          const struct budget_result *result)
{
    bool of_cgroups = result->budget.metric.kind == BUDGET_CGROUP_PEAK;
    screen_styled(screen, STYLE_FAINT, " (%" PRIu64 " %s%s", result->measured,
                  of_cgroups ? "cgroup" : "process",
                  plural(result->measured, of_cgroups ? "s" : "es"));
    if (result->unmeasured > 0)
        screen_styled(screen, STYLE_FAINT, "; not recorded for %" PRIu64 " more",
                      result->unmeasured);
    screen_styled(screen, STYLE_FAINT, "%s%s)\n",
                  history->timeline.gaps.count > 0 ? "; the recording has gaps" : "",
                  history->lacks_end ? "; the recording lacks its end" : "");
}

static void show_decided(struct screen *screen, const struct history *history,
                         const struct budget_result *result)
{
    const struct budget *budget = &result->budget;
    bool is_kills = budget->metric.kind == BUDGET_KILLS;
    if (is_kills) {
        screen_print(screen, ": %.0f killed", result->kills);
    } else if (result->outcome == OUTCOME_BROKEN) {
        screen_print(screen, ": over by ");
        show_value(screen, budget, budget_result_figure(result) - result->limit);
    }
    show_coverage(screen, history, result);

    // The nearest miss of a budget that was kept shows how much room is left.
    for (size_t i = 0; i < result->worst_count; i++)
        if (is_kills ? result->worst[i].value > 0
                     : i == 0 || result->worst[i].value > result->limit)
            show_figure(screen, history, budget, &result->worst[i]);
    if (result->over > CHECK_WORST)
        screen_print(screen, INDENT "and %" PRIu64 " more\n", result->over - CHECK_WORST);
    if (result->baseline) {
        screen_print(screen, INDENT);
        show_value(screen, budget, budget_result_figure(result->baseline));
        screen_print(screen, " in the baseline, so the limit is ");
        show_value(screen, budget, result->limit);
        screen_print(screen, "\n");
    }
}

// A script goes by its interpreter's name, which few people expect.
static void show_no_match(struct screen *screen, const struct history *history,
                          const struct budget *budget)
{
    bool of_cgroups = budget->metric.kind == BUDGET_CGROUP_PEAK;
    struct top_list largest = {0};
    for (size_t i = 0; !of_cgroups && i < history->processes.list.count; i++) {
        const struct subject *process = &history->processes.list.items[i]->subject;
        if (process->name.size > 0)
            top_list_offer(&largest, process, subject_peak(process, METRIC_RSS));
    }
    for (size_t i = 0; of_cgroups && i < history->groups.list.count; i++) {
        const struct subject *group = &history->groups.list.items[i]->subject;
        top_list_offer(&largest, group, subject_peak(group, budget->metric.row));
    }
    screen_print(screen, "no %s matches '", of_cgroups ? "cgroup" : "process");
    screen_text(screen, slice_of(budget->glob), SIZE_MAX);
    if (largest.count > 0) {
        const struct subject *subject = largest.places[0].item;
        screen_print(screen, "'; the largest is named '");
        screen_text(screen, buffer_slice(&subject->name), SIZE_MAX);
    }
    screen_print(screen, "'");
}

static void show_unseen_peak(struct screen *screen, const struct budget_result *result)
{
    bool is_ours = result->unseen.value > result->surely_below;
    const struct measurement *unseen = is_ours ? &result->unseen : &result->baseline->unseen;
    screen_print(screen, "%s", is_ours ? "" : "in the baseline, ");
    if (unseen->of == MEASURED_TOGETHER)
        screen_print(screen, "together they");
    else
        show_whose(screen, unseen);
    bool is_cpu = result->budget.metric.kind == BUDGET_CPU;
    screen_print(screen, is_cpu                              ? " may have used "
                         : unseen->of == MEASURED_DESCENDANT ? " peaked at "
                                                             : " may have peaked at ");
    show_value(screen, &result->budget, unseen->value);
    screen_print(screen, ", which no sample saw; record with a shorter --interval%s",
                 unseen->of == MEASURED_DESCENDANT && !is_cpu ? " or with --ftrace memory" : "");
}

static void show_undecided(struct screen *screen, const struct history *history,
                           const struct budget_result *result)
{
    const struct budget_metric *metric = &result->budget.metric;
    screen_print(screen, ": ");
    if (result->outcome == OUTCOME_NO_MATCH) {
        show_no_match(screen, history, &result->budget);
    } else if (result->outcome == OUTCOME_UNSEEN_PEAK) {
        show_unseen_peak(screen, result);
    } else if (result->outcome == OUTCOME_DAMAGED) {
        screen_print(screen, "the input is damaged");
    } else if (result->outcome == OUTCOME_NO_BASELINE) {
        enum outcome outcome = result->baseline->outcome;
        screen_print(screen, "the baseline %s",
                     outcome == OUTCOME_NO_MATCH  ? "has nothing that matches"
                     : outcome == OUTCOME_DAMAGED ? "is damaged"
                                                  : "lacks that figure");
    } else {
        screen_print(screen, "%s not recorded%s", metric->name, result->has_lacking ? " for " : "");
        if (result->has_lacking)
            show_whose(screen, &result->lacking);
        screen_print(screen, "; %s", metric->remedy);
    }
    screen_print(screen, "\n");
}

void check_describe(struct screen *screen, const struct check *check,
                    const struct budget_result *result)
{
    screen_text(screen, slice_of(result->budget.text), SIZE_MAX);
    if (outcome_is_decided(result->outcome))
        show_decided(screen, &check->history, result);
    else
        show_undecided(screen, &check->history, result);
}

int check_write_text(const struct check *check, struct text_format format, struct output output)
{
    CLEANUP(screen_done) struct screen screen = {.format = format};
    for (size_t i = 0; i < check->results.count; i++) {
        const struct budget_result *result = check->results.items[i];
        if (!outcome_is_decided(result->outcome))
            continue;
        bool is_broken = result->outcome == OUTCOME_BROKEN;
        screen_styled(&screen, is_broken ? STYLE_BAD : STYLE_GOOD, "%-8s",
                      is_broken ? "BROKEN" : "ok");
        check_describe(&screen, check, result);
    }
    return screen_write(&screen, output);
}
