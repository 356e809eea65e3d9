#include "base/quantity.h"
#include "cli/message.h"
#include "cli/terminal.h"
#include "cli/top/display.h"
#include "cli/top/source.h"
#include "moment/time_spec.h"
#include "report/top/layout.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_LINES 24
#define LEAST_LINES 10

static const char *const grouping_words[ROW_MACHINE] = {
    [ROW_PROCESS] = "none", [ROW_CGROUP] = "cgroup", [ROW_NAME] = "name", [ROW_TREE] = "tree"};

// Leaves `*index` alone if the option is absent. On a bad value it says so and gives false.
static bool read_word(const struct arguments *arguments, const char *name, const char *const *words,
                      size_t count, size_t *index)
{
    const char *given = arguments_text(arguments, name);
    char choices[256] = "";
    for (size_t i = 0; given && i < count; i++) {
        if (strcmp(given, words[i]) == 0) {
            *index = i;
            return true;
        }
        size_t size = strlen(choices);
        snprintf(choices + size, sizeof choices - size, "%s%s", i ? ", " : "", words[i]);
    }
    if (given)
        usage_error(arguments, "--%s takes one of: %s", name, choices);
    return !given;
}

static bool read_listing(const struct arguments *arguments, struct listing_options *options)
{
    const char *column_words[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        column_words[i] = column_table[i].word;
    size_t sort = options->sort;
    size_t grouping = options->grouping;
    bool is_valid = read_word(arguments, "sort", column_words, COLUMN_COUNT, &sort) &&
                    read_word(arguments, "group", grouping_words, ROW_MACHINE, &grouping);
    options->sort = (enum column)sort;
    options->grouping = (enum row_kind)grouping;
    options->opens_all = arguments_has(arguments, "all");
    return is_valid;
}

// Before a long input is read.
static int check_options(const struct arguments *arguments)
{
    static const char *const live_only[] = {"proc-root", "no-kernel-log"};
    static const char *const recorded_only[] = {"at", "from", "to"};
    bool is_live = arguments->operands.count == 0;
    for (size_t i = 0; i < COUNT_OF(live_only); i++)
        if (!is_live && arguments_has(arguments, live_only[i]))
            return usage_error(arguments, "--%s is for a live view, without an INPUT",
                               live_only[i]);
    for (size_t i = 0; i < COUNT_OF(recorded_only); i++)
        if (is_live && arguments_has(arguments, recorded_only[i]))
            return usage_error(arguments, "--%s needs an INPUT", recorded_only[i]);
    struct failure failure = {0};
    struct time_spec spec;
    const char *at = arguments_text(arguments, "at");
    return at && time_spec_parse(at, &spec, &failure) < 0
               ? usage_error(arguments, "--at: %s", failure.message)
               : EXIT_DONE;
}

static size_t batch_lines(void)
{
    struct winsize size = {.ws_row = DEFAULT_LINES};
    uint64_t lines;
    const char *wanted = getenv("LINES");
    if (wanted && quantity_parse_count(wanted, &lines) == 0 && lines > 0)
        size.ws_row = (unsigned short)MIN(lines, USHRT_MAX);
    else if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_row == 0)
        size.ws_row = DEFAULT_LINES;
    return MAX(size.ws_row, LEAST_LINES);
}

static int print_screen(struct top_source *source, const struct arguments *arguments)
{
    CLEANUP(output_file_done) struct output_file file = OUTPUT_FILE_INIT;
    int status = output_file_prepare(&file, NULL, OUTPUT_TEXT, arguments->operands.items,
                                     arguments->operands.count, &source->failure);
    if (status != EXIT_DONE)
        return status;
    // Use of the CPU lies between two samples.
    int result = 0;
    while (result == 0 && source->top.is_live && source->journal.last.number < 2) {
        poll(NULL, 0, top_source_wait_ms(source));
        result = top_source_update(source);
    }
    CLEANUP(canvas_done)
    struct canvas canvas = {
        .columns = screen_columns(&(struct screen){.format = terminal_format(STDOUT_FILENO)}),
        .lines = arguments_has(arguments, "all") ? SIZE_MAX : batch_lines()};
    source->top.is_batch = true;
    if (result == 0)
        result = top_draw(&source->top, &canvas);
    if (result == 0)
        result = screen_write(&canvas.screen, output_file_output(&file));
    if (result == 0)
        result = output_file_close(&file);
    return result < 0 ? message_failure(&source->failure, result) : EXIT_DONE;
}

static int interact(struct top_source *source)
{
    CLEANUP(canvas_done) struct canvas canvas = {0};
    int result = display_open(&source->failure);
    canvas.has_utf8 = display_has_utf8();
    while (result == 0 && !source->top.wants_exit) {
        display_size(&canvas.columns, &canvas.lines);
        result = top_draw(&source->top, &canvas);
        if (result == 0) {
            display_show(&canvas);
            result = top_press(&source->top, display_read_key(top_source_wait_ms(source)));
        }
        if (result == 0)
            result = top_source_update(source);
    }
    display_close();
    return result < 0 ? message_failure(&source->failure, result) : EXIT_DONE;
}

static int go_to_given_time(struct top_source *source, const char *text)
{
    struct top *top = &source->top;
    uint64_t ts_ns;
    int result = top->resolve_time(top->context, text, &ts_ns, &source->failure);
    if (result < 0 && result != -ENOMEM) {
        message_error("--at %s: %s", text, source->failure.message);
        return EXIT_USAGE;
    }
    if (result == 0)
        result = top_go_to_given_time(top, ts_ns);
    return result < 0 ? message_failure(&source->failure, result) : EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    CLEANUP(top_source_done) struct top_source source;
    top_source_init(&source);
    if (check_options(arguments) != EXIT_DONE || !read_listing(arguments, &source.top.options))
        return EXIT_USAGE;
    int read_status = arguments->operands.count > 0 ? top_source_read(&source, arguments)
                                                    : top_source_go_live(&source, arguments);
    if (!source.top.listing.has_column[COLUMN_NAME])
        return read_status;

    const char *at = arguments_text(arguments, "at");
    int status = at ? go_to_given_time(&source, at) : EXIT_DONE;
    bool is_batch = arguments_has(arguments, "batch") || !isatty(STDOUT_FILENO);
    if (status == EXIT_DONE)
        status = is_batch ? print_screen(&source, arguments) : interact(&source);
    return read_status != EXIT_DONE ? read_status : status;
}

const struct command top_command = {
    .name = "top",
    .summary = "Step through a recording's processes and groups, or watch them live",
    .usage = "[INPUT...] [--at TIME] [--batch]",
    .details = "Without an INPUT it samples this machine, and you can step back from there too.\n"
               "The key ? lists the keys. When its output is no terminal, it acts as --batch.\n",
    .examples = "proctape top\n"
                "proctape top run.tar.zst --at 03:12\n"
                "proctape top run.tar.zst --at kill --batch --group cgroup\n",
    .options =
        (const struct option_spec[]){
            {"at", 0, "TIME", "begin at this moment, not at the last"},
            {"batch", 'b', NULL, "print one screen and exit"},
            {"all", 0, NULL, "open every group; with --batch, print every row"},
            {"group", 0, "GROUPING", "list by cgroup, name or tree"},
            {"sort", 0, "COLUMN", "memory (the default), cpu, growth, swap, pid, ..."},
            {"interval", 'd', "DURATION",
             "the time between samples: live (1s), or of a log without times"},
            {"proc-root", 0, "DIR", "live: read this in place of /proc"},
            {"no-kernel-log", 0, NULL, "live: do not read the kernel's reports of kills"},
            {0},
        },
    .reads_input = true,
    .input_is_optional = true,
    .run = run,
};
