#include "base/io.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/message.h"
#include "cli/suggest.h"
#include "export/parsed/parsed.h"
#include "parsers/error_text.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int refuse_kind(const struct arguments *arguments, const char *name)
{
    CLEANUP(buffer_done) struct buffer names = {0};
    struct suggestion suggestion = suggestion_for(name);
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        const char *known = parsed_kind_name(kind);
        if (!known)
            continue;
        suggestion_consider(&suggestion, known);
        if (buffer_printf(&names, "%s%s", names.size ? ", " : "", known) < 0)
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

static int parse_file(const struct file_kind_info *kind, const char *kind_name, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    size_t limit = (size_t)kind->max_bytes;
    CLEANUP(buffer_done) struct buffer input = {0};
    int result = is_stdin ? fd_read_all(STDIN_FILENO, limit, &input)
                          : file_read_at(AT_FDCWD, path, limit, &input);
    if (result == -EFBIG)
        message_error("%s: larger than the limit of %s for %s", name,
                      quantity_format_size((int64_t)limit).text, kind_name);
    else if (result < 0)
        message_error("cannot read %s: %s", name, strerror(-result));
    if (result < 0)
        return EXIT_IO;

    CLEANUP(buffer_done) struct buffer line = {0};
    struct parse_error error = {0};
    result = parsed_print(kind, buffer_slice(&input), &line, &error);
    if (result == -EINVAL && error.field)
        message_error("%s: malformed %s: bad or missing %s at byte %zu%s", name, kind_name,
                      error.field, error.offset, likely_cause(buffer_slice(&input), error));
    else if (result < 0)
        message_error("%s: %s", name, strerror(-result));
    else if ((result = fd_write_all(STDOUT_FILENO, buffer_slice(&line))) < 0)
        message_error("cannot write standard output: %s", strerror(-result));
    return result < 0 ? EXIT_IO : EXIT_DONE;
}

static int list_kinds(void)
{
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        const char *name = parsed_kind_name(kind);
        if (!name)
            continue;
        printf("%-31s ", name);
        for (const char *at = file_kinds[kind].pattern; *at; at++) {
            if (*at != '%')
                putchar(*at);
            else
                fputs(*++at == 'p' ? "PID" : *at == 'e' ? "GROUP/EVENT" : "N", stdout);
        }
        putchar('\n');
    }
    return fflush(stdout) == 0 ? EXIT_DONE : message_errno(-errno);
}

static int run_parse(const struct arguments *arguments)
{
    if (arguments_has(arguments, "kinds"))
        return list_kinds();
    if (arguments->operands.count != 2)
        return usage_error(arguments, "give one KIND and one FILE");
    const struct file_kind_info *kind = parsed_kind_find(arguments->operands.items[0]);
    return kind ? parse_file(kind, arguments->operands.items[0], arguments->operands.items[1])
                : refuse_kind(arguments, arguments->operands.items[0]);
}

const struct command parse_command = {
    .name = "parse",
    .summary = "Print what one /proc, sysfs or tracefs file holds, as JSON",
    .usage = "KIND FILE",
    .details = "KIND is mostly the file's own name, such as status, smaps, meminfo or\n"
               "memory.stat. The machine's /proc/stat is cpu_times. --kinds lists them all.\n"
               "FILE may be - for standard input. What the file does not hold is left out.\n",
    .examples = "proctape parse status /proc/self/status\n"
                "adb shell cat /proc/1/smaps | proctape parse smaps -\n",
    .options =
        (const struct option_spec[]){
            {"kinds", 0, NULL, "list each KIND, with its path in a snapshot"}, {0}},
    .run = run_parse,
};
