#include "base/io.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/message.h"
#include "cli/suggest.h"
#include "export/parsed/parsed.h"
#include "parsers/error_text.h"

#include <fcntl.h>
#include <unistd.h>

static int refuse_kind(const struct arguments *arguments, const char *name)
{
    CLEANUP(buffer_done) struct buffer names = {0};
    struct suggestion suggestion = suggestion_for(name);
    const struct parsed_kind *kind;
    for (size_t i = 0; (kind = parsed_kind_at(i)); i++) {
        suggestion_consider(&suggestion, kind->name);
        if (buffer_printf(&names, "%s%s", i ? ", " : "", kind->name) < 0)
            return message_errno(-ENOMEM);
    }
    if (suggestion.best)
        return usage_error(arguments, "unknown KIND '%s'; did you mean '%s'? The kinds are %s",
                           name, suggestion.best, names.data);
    return usage_error(arguments, "unknown KIND '%s'; the kinds are %s", name, names.data);
}

static const char *likely_cause(struct slice input, struct parse_error error)
{
    if (input.size == 0)
        return "; the file is empty";
    if (text_is_utf16(input))
        return "; the file " UTF16_ADVICE;
    if (is_error_text(input))
        return "; the file holds an error message from the program that captured it";
    if (error.offset == 0 && slice_starts_with(input, SLICE("cpu ")))
        return "; the machine's /proc/stat is of the kind cpu_times";
    if (slice_ends_with(input, SLICE("\r")) && !memchr(input.data, '\n', input.size))
        return "; its lines end in CR alone";
    if (!slice_ends_with(input, SLICE("\n")) &&
        !memchr(input.data + error.offset, '\n', input.size - error.offset))
        return "; the file ends in that line, without a newline, so it may have been cut short";
    return "";
}

static int parse_file(const struct parsed_kind *kind, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    size_t limit = (size_t)file_kinds[kind->file].max_bytes;
    CLEANUP(buffer_done) struct buffer input = {0};
    int result = is_stdin ? fd_read_all(STDIN_FILENO, limit, &input)
                          : file_read_at(AT_FDCWD, path, limit, &input);
    if (result == -EFBIG)
        message_error("%s: larger than the limit of %s for %s", name,
                      quantity_format_size((int64_t)limit).text, kind->name);
    else if (result < 0)
        message_error("cannot read %s: %s", name, strerror(-result));
    if (result < 0)
        return EXIT_IO;

    CLEANUP(buffer_done) struct buffer line = {0};
    struct parse_error error = {0};
    result = parsed_print(kind, buffer_slice(&input), &line, &error);
    if (result == -EINVAL && error.field)
        message_error("%s: malformed %s: bad or missing %s at byte %zu%s", name, kind->name,
                      error.field, error.offset, likely_cause(buffer_slice(&input), error));
    else if (result < 0)
        message_error("%s: %s", name, strerror(-result));
    else if ((result = fd_write_all(STDOUT_FILENO, buffer_slice(&line))) < 0)
        message_error("cannot write standard output: %s", strerror(-result));
    return result < 0 ? EXIT_IO : EXIT_DONE;
}

static int run_parse(const struct arguments *arguments)
{
    if (arguments->operands.count != 2)
        return usage_error(arguments, "give one KIND and one FILE");
    const struct parsed_kind *kind = parsed_kind_find(arguments->operands.items[0]);
    return kind ? parse_file(kind, arguments->operands.items[1])
                : refuse_kind(arguments, arguments->operands.items[0]);
}

const struct command parse_command = {
    .name = "parse",
    .summary = "Print what one /proc, sysfs or tracefs file holds, as JSON",
    .usage = "KIND FILE",
    .details = "KIND is one of:\n"
               "  a process   stat status statm cmdline comm oom_score_adj oom_score cgroup\n"
               "              smaps smaps_rollup time_in_state fdinfo\n"
               "  the machine meminfo vmstat cpu_times (/proc/stat) pressure uptime\n"
               "              frequencies (scaling_available_frequencies)\n"
               "  tracefs     format header_page stats\n"
               "FILE may be - for standard input. What the file does not hold is left out.\n",
    .examples = "proctape parse status /proc/self/status\n"
                "adb shell cat /proc/1/smaps | proctape parse smaps -\n",
    .options = (const struct option_spec[]){{0}},
    .run = run_parse,
};
