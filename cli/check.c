#include "cli/message.h"
#include "cli/output_file.h"
#include "cli/read_history.h"
#include "cli/terminal.h"
#include "report/render.h"

#include <stdlib.h>
#include <unistd.h>

struct gate {
    struct check check;
    struct check baseline;
    LIST(const char *) inputs; // the operands, then the baseline's
    bool wants_json;
    const char *junit_path;
    bool wants_answer; // the text or the JSON, on standard output
    struct output_file answer;
    struct output_file junit;
};

static void gate_done(struct gate *gate)
{
    check_done(&gate->check);
    check_done(&gate->baseline);
    free(gate->inputs.items);
    output_file_done(&gate->answer);
    output_file_done(&gate->junit);
}

static int read_budgets(const struct arguments *arguments, struct gate *gate)
{
    size_t position = 0;
    for (const char *text; (text = arguments_next(arguments, "budget", &position));) {
        struct failure failure = {0};
        struct budget budget;
        if (budget_parse(text, &budget, &failure) < 0)
            return usage_error(arguments, "--budget %s: %s", text, failure.message);
        if (budget.base != BUDGET_ABSOLUTE && !arguments_has(arguments, "baseline"))
            return usage_error(arguments, "--budget %s: a value with + needs --baseline", text);
        if (check_add(&gate->check, &budget) < 0 || check_add(&gate->baseline, &budget) < 0)
            return message_errno(-ENOMEM);
    }
    if (gate->check.results.count == 0)
        return usage_error(arguments, "no --budget given");
    return EXIT_DONE;
}

static int list_inputs(const struct arguments *arguments, struct gate *gate)
{
    int result = 0;
    for (size_t i = 0; i < arguments->operands.count && result == 0; i++)
        result = LIST_PUSH(&gate->inputs, arguments->operands.items[i]);
    size_t position = 0;
    for (const char *path;
         result == 0 && (path = arguments_next(arguments, "baseline", &position));)
        result = LIST_PUSH(&gate->inputs, path);
    size_t pipes = 0;
    for (size_t i = 0; i < gate->inputs.count; i++)
        pipes += strcmp(gate->inputs.items[i], "-") == 0;
    if (pipes > 1)
        return usage_error(arguments, "only one INPUT can be standard input");
    return result < 0 ? message_errno(result) : EXIT_DONE;
}

static int prepare_outputs(const struct arguments *arguments, struct failure *failure,
                           struct gate *gate)
{
    gate->wants_json = arguments_has(arguments, "json");
    gate->junit_path = arguments_text(arguments, "junit");
    gate->wants_answer = !gate->junit_path || strcmp(gate->junit_path, "-") != 0;
    if (gate->wants_json && !gate->wants_answer)
        return usage_error(arguments, "--json and --junit - cannot share standard output");
    int status = output_file_prepare(&gate->answer, NULL, OUTPUT_TEXT, gate->inputs.items,
                                     gate->inputs.count, failure);
    if (status == EXIT_DONE && gate->junit_path)
        status = output_file_prepare(&gate->junit, gate->junit_path, OUTPUT_TEXT,
                                     gate->inputs.items, gate->inputs.count, failure);
    return status;
}

// Raises `*status` to what the reading calls for. False if there is nothing to judge.
static bool read_and_check(const struct arguments *arguments, const char *const *paths,
                           size_t count, struct check *check, int *status)
{
    int outcome = read_history(arguments, paths, count, check_sink(check), &check->history);
    *status = MAX(*status, outcome);
    if (outcome != EXIT_DONE && !history_is_usable(&check->history))
        return false;
    check_finish(check);
    return true;
}

static int write_all(struct gate *gate)
{
    int result = 0;
    if (gate->junit_path) {
        result = check_write_junit(&gate->check, output_file_output(&gate->junit));
        if (result == 0)
            result = output_file_close(&gate->junit);
    }
    if (result < 0 || !gate->wants_answer)
        return result;
    struct output output = output_file_output(&gate->answer);
    result = gate->wants_json
                 ? check_write_json(&gate->check, output)
                 : check_write_text(&gate->check, terminal_format(STDOUT_FILENO), output);
    return result < 0 ? result : output_file_close(&gate->answer);
}

// Says why a budget is undecided. Returns the exit status that it calls for.
static int judge(const struct check *check, const struct budget_result *result)
{
    if (outcome_is_decided(result->outcome))
        return result->outcome == OUTCOME_KEPT ? EXIT_DONE : EXIT_NO;
    CLEANUP(screen_done) struct screen line = {0};
    check_describe(&line, check, result);
    if (line.error < 0)
        return message_errno(line.error);
    if (result->outcome != OUTCOME_DAMAGED) // which has been said
        message_error("%.*s", (int)line.text.size - 1, line.text.data);
    return EXIT_USAGE;
}

static int run(const struct arguments *arguments)
{
    struct failure failure = {0};
    CLEANUP(gate_done) struct gate gate = {.answer = OUTPUT_FILE_INIT, .junit = OUTPUT_FILE_INIT};
    int status = read_budgets(arguments, &gate);
    if (status == EXIT_DONE)
        status = list_inputs(arguments, &gate);
    if (status == EXIT_DONE)
        status = prepare_outputs(arguments, &failure, &gate);
    if (status != EXIT_DONE)
        return status;

    size_t count = arguments->operands.count;
    if (gate.inputs.count > count) {
        if (!read_and_check(arguments, gate.inputs.items + count, gate.inputs.count - count,
                            &gate.baseline, &status))
            return status;
        check_set_baseline(&gate.check, &gate.baseline);
    }
    if (!read_and_check(arguments, gate.inputs.items, count, &gate.check, &status))
        return status;
    int result = write_all(&gate);
    if (result < 0)
        return message_failure(&failure, result);
    for (size_t i = 0; i < gate.check.results.count; i++) {
        int outcome = judge(&gate.check, gate.check.results.items[i]);
        status = MAX(status, outcome);
    }
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "Fail if a process or a cgroup went over a budget",
    .usage = "INPUT... --budget 'GLOB:METRIC<=VALUE'... [--baseline INPUT]...",
    .details = "Each process that GLOB matches is held to the budget on its own. Metrics:\n"
               "  rss, pss, swap   the peak: 200M; rss includes peaks between samples\n"
               "  hugetlb, page_tables   likewise\n"
               "  fds, threads     the peak: 100\n"
               "  cpu              time used in the recording: 30s, or 50% of one CPU\n"
               "  growth           of RSS and swap: 100k/s, 5M/h\n"
               "  kills            kills for memory, of all matches together: 0\n"
               "  total            the peak of all matches together, shared pages once: 2G\n"
               "  memory           GLOB is a cgroup: its peak less inactive page cache: 1G\n"
               "A VALUE such as +10% or +20M is against the same figure in the baseline.\n"
               "Exit status: 0 all were kept; 1 one is broken; 2 one is undecided: it matches\n"
               "nothing, or its figure was not seen; 3 the input is damaged. A recording that\n"
               "lacks its end is judged as far as it goes, so in CI let record's status count.\n",
    .examples =
        "proctape check run.tar.zst --budget 'server*:rss<=200M'\n"
        "proctape check run.tar.zst --budget 'worker:growth<=1M/min' --budget '*:kills<=0'\n"
        "proctape check new.tar.zst --baseline main.tar.zst --budget '*:total<=+10%'\n",
    .options =
        (const struct option_spec[]){
            {"budget", 'b', "BUDGET", "GLOB:METRIC<=VALUE; may be repeated"},
            {"baseline", 0, "INPUT", "the run to compare with; repeat it for its segments"},
            {"json", 0, NULL, "give the results as JSON"},
            {"junit", 0, "FILE", "also write them as JUnit XML"},
            {0},
        },
    .reads_input = true,
    .run = run,
};
