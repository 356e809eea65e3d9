#include "cli/message.h"
#include "cli/output_file.h"
#include "cli/read_history.h"
#include "report/render.h"

#include <inttypes.h>
#include <unistd.h>

static int read_budgets(const struct arguments *arguments, struct check *check)
{
    size_t position = 0;
    for (const char *text; (text = arguments_next(arguments, "budget", &position));) {
        struct failure failure = {0};
        struct budget budget;
        if (budget_parse(text, &budget, &failure) < 0)
            return usage_error(arguments, "--budget %s: %s", text, failure.message);
        if (check_add(check, &budget) < 0)
            return message_errno(-ENOMEM);
    }
    if (check->tallies.count == 0)
        return usage_error(arguments, "no --budget given");
    return EXIT_DONE;
}

// A script goes by its interpreter's name, which few people expect.
static void say_no_match(const struct budget *budget, const struct history *history)
{
    struct top_list largest = {0};
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *profile = history->processes.list.items[i];
        if (profile->subject.name.size > 0)
            top_list_offer(&largest, profile, process_metric(profile, METRIC_RSS)->peak);
    }
    if (largest.count == 0) {
        message_error("%s: no process matches '%s'", budget->text, budget->glob);
        return;
    }
    const struct process_history *profile = largest.places[0].item;
    message_error("%s: no process matches '%s'; the largest is named '%.*s'", budget->text,
                  budget->glob, (int)profile->subject.name.size, profile->subject.name.data);
}

// Says why a budget could not be checked. Returns the exit status that it calls for.
static int judge(const struct budget_result *tally, const struct history *history)
{
    const struct budget *budget = &tally->budget;
    const struct budget_metric_info *metric = &budget_metric_table[budget->metric];
    if (tally->outcome == OUTCOME_KEPT || tally->outcome == OUTCOME_BROKEN)
        return tally->outcome == OUTCOME_KEPT ? EXIT_DONE : EXIT_NO;

    if (tally->outcome == OUTCOME_NO_MATCH)
        say_no_match(budget, history);
    else if (tally->has_gap)
        message_error("%s: %s not recorded for %.*s (pid %" PRId32 "); %s", budget->text,
                      metric->name, (int)tally->gap.name_size, tally->gap.name, tally->gap.pid,
                      metric->remedy);
    else
        message_error("%s: %s not recorded; %s", budget->text, metric->name, metric->remedy);
    return EXIT_USAGE;
}

static int run(const struct arguments *arguments)
{
    struct failure failure = {0};
    CLEANUP(check_done) struct check check = {0};
    CLEANUP(output_file_done) struct output_file file = OUTPUT_FILE_INIT;
    const char *const *paths = arguments->operands.items;
    size_t count = arguments->operands.count;
    int status = read_budgets(arguments, &check);
    if (status == EXIT_DONE)
        status = output_file_prepare(&file, NULL, OUTPUT_TEXT, paths, count, &failure);
    if (status != EXIT_DONE)
        return status;

    status = read_history(arguments, paths, count, check_sink(&check), &check.history);
    if (status != EXIT_DONE && !history_is_usable(&check.history))
        return status;

    check_finish(&check);
    int result =
        check_write_text(&check, terminal_wants_color(STDOUT_FILENO), output_file_output(&file));
    if (result == 0)
        result = output_file_close(&file);
    if (result < 0)
        return message_failure(&failure, result);
    for (size_t i = 0; i < check.tallies.count; i++) {
        int outcome = judge(&check.tallies.items[i], &check.history);
        status = MAX(status, outcome);
    }
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "Fail if a process went over a budget",
    .usage = "INPUT... --budget 'GLOB:METRIC<=VALUE'...",
    .details = "Each process that GLOB matches is held to the budget on its own. Metrics:\n"
               "  rss, pss, swap   the peak: 200M; rss includes peaks between samples\n"
               "  fds, threads     the peak: 100\n"
               "  cpu              time used in the recording: 30s, or 50% of one CPU\n"
               "  growth           of RSS and swap: 100k/s, 5M/h\n"
               "  kills            OOM and low-memory kills, of all matches together: 0\n"
               "Exit status: 0 all were kept; 1 one is broken; 2 one matches no process or its\n"
               "metric was not recorded; 3 the input is damaged. A recording that lacks its end\n"
               "is judged as far as it goes, so in CI let the status of record count too.\n",
    .examples =
        "proctape check run.tar.zst --budget 'server*:rss<=200M'\n"
        "proctape check run.tar.zst --budget 'worker:growth<=1M/min' --budget '*:kills<=0'\n",
    .options =
        (const struct option_spec[]){
            {"budget", 'b', "BUDGET", "GLOB:METRIC<=VALUE; may be repeated"},
            {0},
        },
    .reads_input = true,
    .run = run,
};
