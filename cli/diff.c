#include "cli/message.h"
#include "cli/output_file.h"
#include "cli/read_history.h"
#include "cli/terminal.h"
#include "report/render.h"

#include <unistd.h>

#define MAX_INPUTS 2
#define SEGMENT_DIGITS 6

// One operand, or several that are segments of one recording.
struct input {
    const char *const *paths;
    size_t count;
};

// The X of X.NNNNNN.tar or X.NNNNNN.tar.zst; empty for any other name.
static struct slice recording_of(const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        size_t digits = strspn(dot + 1, "0123456789");
        const char *rest = dot + 1 + digits;
        if (digits == SEGMENT_DIGITS && (!strcmp(rest, ".tar") || !strcmp(rest, ".tar.zst")))
            return (struct slice){slice_of(path).data, (size_t)(dot - path)};
    }
    return SLICE("");
}

// Returns how many inputs there are, which may be more than it stores.
static size_t group_operands(const struct arguments *arguments, struct input inputs[MAX_INPUTS])
{
    const char *const *paths = arguments->operands.items;
    size_t count = 0;
    for (size_t first = 0, end = 0; first < arguments->operands.count; first = end, count++) {
        struct slice recording = recording_of(paths[end++]);
        while (recording.size > 0 && end < arguments->operands.count &&
               slice_equals(recording, recording_of(paths[end])))
            end++;
        if (count < MAX_INPUTS)
            inputs[count] = (struct input){&paths[first], end - first};
    }
    return count;
}

static int write_comparison(const struct arguments *arguments, const struct history *before,
                            const struct history *after, struct output_file *file)
{
    CLEANUP(comparison_done) struct comparison comparison = {0};
    struct output output = output_file_output(file);
    int result = comparison_build(&comparison, before, after);
    if (result == 0)
        result = arguments_has(arguments, "json")
                     ? comparison_write_json(&comparison, output)
                     : comparison_write_text(&comparison, terminal_format(STDOUT_FILENO), output);
    return result < 0 ? result : output_file_close(file);
}

static int run(const struct arguments *arguments)
{
    const char *const *paths = arguments->operands.items;
    struct input inputs[MAX_INPUTS];
    size_t count = group_operands(arguments, inputs);
    if (count > MAX_INPUTS)
        return usage_error(arguments, "diff takes one INPUT or two, not %zu", count);
    if (count == 2 && strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return usage_error(arguments, "only one INPUT can be standard input");

    struct failure failure = {0};
    CLEANUP(output_file_done) struct output_file file = OUTPUT_FILE_INIT;
    int status =
        output_file_prepare(&file, NULL, OUTPUT_TEXT, paths, arguments->operands.count, &failure);
    if (status != EXIT_DONE)
        return status;

    CLEANUP(history_done) struct history first = {0};
    CLEANUP(history_done) struct history second = {0};
    struct history *histories[] = {&first, &second};
    for (size_t i = 0; i < count; i++) {
        int outcome = read_history(arguments, inputs[i].paths, inputs[i].count,
                                   history_sink(histories[i]), histories[i]);
        if (outcome != EXIT_DONE && !history_is_usable(histories[i]))
            return outcome;
        status = MAX(status, outcome);
    }
    if (count == 1 && first.span.samples == 1)
        message_warning("%s has one sample, so its start is its end; give a second INPUT",
                        paths[0]);
    int result = write_comparison(arguments, &first, count == 2 ? &second : &first, &file);
    return result < 0 ? message_failure(&failure, result) : status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Show what appeared, vanished, grew and shrank",
    .usage = "INPUT [INPUT] [--json]",
    .details = "One INPUT: compares its start with its end.\n"
               "Two: compares their ends, and matches processes by name and arguments.\n"
               "The segments of a recording made with --keep are one INPUT.\n",
    .examples = "proctape diff run.tar.zst\n"
                "proctape diff before.tar.zst after.tar.zst --json\n",
    .options =
        (const struct option_spec[]){
            {"json", 0, NULL, "give the differences as JSON"},
            {0},
        },
    .reads_input = true,
    .run = run,
};
