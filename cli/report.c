#include "cli/message.h"
#include "cli/output_file.h"
#include "cli/read_history.h"
#include "cli/terminal.h"
#include "report/html/page.h"
#include "report/journal/keeper.h"
#include "report/render.h"

#include <unistd.h>

struct destinations {
    bool wants_answer; // the text or the JSON, on standard output
    bool wants_json;
    bool wants_page;
    struct output_file answer;
    struct output_file page;
};

static void destinations_done(struct destinations *to)
{
    output_file_done(&to->answer);
    output_file_done(&to->page);
}

static int prepare(const struct arguments *arguments, struct failure *failure,
                   struct destinations *to)
{
    const char *page_path = arguments_text(arguments, "html");
    to->wants_page = page_path != NULL;
    to->wants_json = arguments_has(arguments, "json");
    to->wants_answer = !page_path || strcmp(page_path, "-") != 0;
    if (to->wants_json && !to->wants_answer)
        return usage_error(arguments, "--json and --html - cannot share standard output");

    const char *const *inputs = arguments->operands.items;
    size_t count = arguments->operands.count;
    int status = output_file_prepare(&to->answer, NULL, OUTPUT_TEXT, inputs, count, failure);
    if (status == EXIT_DONE && page_path)
        status = output_file_prepare(&to->page, page_path, OUTPUT_TEXT, inputs, count, failure);
    return status;
}

static int write_all(const struct summary *summary, const struct journal *journal,
                     struct destinations *to)
{
    int result = 0;
    if (to->wants_page) {
        result = page_write(summary, journal, output_file_output(&to->page));
        if (result == 0)
            result = output_file_close(&to->page);
    }
    if (result < 0 || !to->wants_answer)
        return result;
    struct output output = output_file_output(&to->answer);
    result = to->wants_json ? summary_write_json(summary, output)
                            : summary_write_text(summary, terminal_format(STDOUT_FILENO), output);
    return result < 0 ? result : output_file_close(&to->answer);
}

static int run(const struct arguments *arguments)
{
    struct failure failure = {0};
    CLEANUP(destinations_done)
    struct destinations to = {.answer = OUTPUT_FILE_INIT, .page = OUTPUT_FILE_INIT};
    int status = prepare(arguments, &failure, &to);
    if (status != EXIT_DONE)
        return status;

    CLEANUP(history_done) struct history history = {0};
    CLEANUP(journal_done) struct journal journal = JOURNAL_INIT(&failure);
    struct journal_keeper keeper = {.history = &history, .journal = &journal};
    status = read_history(arguments, arguments->operands.items, arguments->operands.count,
                          to.wants_page ? journal_keeper_sink(&keeper) : history_sink(&history),
                          &history);
    if (status != EXIT_DONE && (!history_is_usable(&history) || journal.error < 0))
        return status;

    CLEANUP(summary_done)
    struct summary summary = {.inputs = arguments->operands.items,
                              .input_count = arguments->operands.count};
    int result = summary_build(&summary, &history);
    if (result == 0)
        result = write_all(&summary, &journal, &to);
    return result < 0 ? message_failure(&failure, result) : status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Say who was killed, at whose limit, and what took the memory",
    .usage = "INPUT... [--json] [--html FILE]",
    .details = "The findings come first, each with the command to run next. Tables follow.\n"
               "A leak is growth that is steady, is not given back, and lasts to the end.\n"
               "It takes 10 samples to tell. Times count from the start of the recording.\n",
    .examples = "proctape report run.tar.zst\n"
                "sudo dmesg | proctape report -\n"
                "proctape report run.tar.zst --html run.html\n"
                "proctape report run.tar.zst --json | jq '.processes[] | select(.leak)'\n",
    .options =
        (const struct option_spec[]){
            {"json", 0, NULL, "give the report as JSON"},
            {"html", 0, "FILE", "also write it as one page with charts"},
            {0},
        },
    .reads_input = true,
    .run = run,
};
