#include "history/amount.h"
#include "report/render.h"
#include "report/screen.h"
#include "report/words.h"

#include <inttypes.h>

#define INDENT "        "
#define NAME_WIDTH 20

static void show_value(struct screen *screen, enum budget_unit unit, double value)
{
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

static void show_reading(struct screen *screen, const struct history *history,
                         const struct budget *budget, const struct measurement *reading)
{
    screen_print(screen, INDENT);
    if (budget->metric == BUDGET_KILLS) {
        screen_print(screen, "killed");
    } else {
        show_value(screen, budget->unit, reading->value);
        screen_print(screen, " in");
    }
    if (reading->pid) {
        screen_print(screen, " ");
        screen_text(screen, (struct slice){reading->name, reading->name_size}, NAME_WIDTH);
        screen_print(screen, " (pid %" PRId32 ")", reading->pid);
    } else {
        screen_print(screen, " an unknown process");
    }
    screen_print(screen, " at %s%s%s\n", words_for_moment(history, reading->ts_ns).text,
                 reading->remark ? ", " : "", reading->remark ? reading->remark : "");
}

static void show_tally(struct screen *screen, const struct history *history,
                       const struct budget_result *tally)
{
    const struct budget *budget = &tally->budget;
    bool is_broken = tally->outcome == OUTCOME_BROKEN;
    bool is_kills = budget->metric == BUDGET_KILLS;
    screen_styled(screen, is_broken ? STYLE_BAD : STYLE_GOOD, "%-8s", is_broken ? "BROKEN" : "ok");
    screen_text(screen, slice_of(budget->text), SIZE_MAX);
    if (is_kills) {
        screen_print(screen, ": %.0f killed", tally->total);
    } else if (is_broken) {
        screen_print(screen, ": over by ");
        show_value(screen, budget->unit, tally->worst[0].value - budget->limit);
    }
    screen_styled(screen, STYLE_FAINT, " (%" PRIu64 " process%s", tally->measured,
                  plural(tally->measured, "es"));
    if (tally->unmeasured > 0)
        screen_styled(screen, STYLE_FAINT, "; not recorded for %" PRIu64 " more",
                      tally->unmeasured);
    screen_styled(screen, STYLE_FAINT, "%s)\n",
                  history->lacks_end ? "; the recording lacks its end" : "");

    // The nearest miss of a budget that was kept shows how much room is left.
    for (size_t i = 0; i < tally->worst_count; i++)
        if (is_kills ? tally->worst[i].value > 0 : i == 0 || tally->worst[i].value > budget->limit)
            show_reading(screen, history, budget, &tally->worst[i]);
    if (tally->over > AUDIT_WORST)
        screen_print(screen, INDENT "and %" PRIu64 " more\n", tally->over - AUDIT_WORST);
}

int check_write_text(const struct check *check, bool color, struct output output)
{
    CLEANUP(screen_done) struct screen screen = {.color = color};
    for (size_t i = 0; i < check->tallies.count; i++) {
        const struct budget_result *tally = &check->tallies.items[i];
        if (tally->outcome == OUTCOME_BROKEN ||
            (tally->outcome == OUTCOME_KEPT && !check->history.is_damaged))
            show_tally(&screen, &check->history, tally);
    }
    return screen_write(&screen, output);
}
