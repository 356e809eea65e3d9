#include "cli/arguments.h"

#include "base/quantity.h"
#include "cli/message.h"
#include "cli/suggest.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_OPTIONS 48
#define FIRST_LONG_CODE 256
#define OPERAND_CODE 1
#define MAX_DURATION_NS (NS_PER_S * 86400 * 365 * 100)

static const struct option_spec input_options[] = {
    {"from", 0, "TIME", "begin here: 90s, -10m, 03:12, '2026-12-26 03:12', kill-5m, peak"},
    {"to", 0, "TIME", "end here"},
    {"at", 0, "TIME", "only the last sample at or before TIME: 90s, -10m, 03:12, kill, peak"},
    {"pid", 0, "PID", "only this process; may be repeated"},
    {"name", 0, "GLOB", "only processes of this name; may be repeated"},
    {"cgroup", 0, "PATH", "only processes in or below this cgroup; may be repeated"},
    {"clock-ticks", 0, "HZ", "tick rate of a foreign input that does not state it (100)"},
    {"page-size", 0, "SIZE", "page size of a foreign input that does not state it (4096)"},
    {"interval", 0, "DURATION", "time between the samples of an input that has no times"},
};

static const struct option_spec common_options[] = {
    {"quiet", 'q', NULL, "print only warnings and errors"},
    {"help", 'h', NULL, "show this help"},
};

bool command_has_own_option(const struct command *command, const char *name)
{
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++)
        if (strcmp(spec->name, name) == 0)
            return true;
    return false;
}

static bool takes_input_option(const struct command *command, const char *name)
{
    bool is_span = strcmp(name, "from") == 0 || strcmp(name, "to") == 0;
    return !command_has_own_option(command, name) && !(is_span && command->reads_one_moment);
}

const struct option_spec *command_option(const struct command *command, size_t index)
{
    size_t own = 0;
    while (command->options && command->options[own].name)
        own++;
    if (index < own)
        return &command->options[index];
    index -= own;
    for (size_t i = 0; command->reads_input && i < COUNT_OF(input_options); i++)
        if (takes_input_option(command, input_options[i].name) && index-- == 0)
            return &input_options[i];
    return index < COUNT_OF(common_options) ? &common_options[index] : NULL;
}

int usage_error(const struct arguments *arguments, const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    message_error("%s (see 'proctape %s --help')", text, arguments->command->name);
    return EXIT_USAGE;
}

static int unknown_word(const struct arguments *arguments, const char *word)
{
    struct suggestion suggestion = suggestion_for(word + strspn(word, "-"));
    const struct option_spec *spec;
    for (size_t i = 0; (spec = command_option(arguments->command, i)); i++)
        suggestion_consider(&suggestion, spec->name);
    if (suggestion.best)
        return usage_error(arguments, "unknown option %s; did you mean --%s?", word,
                           suggestion.best);
    return usage_error(arguments, "unknown option %s", word);
}

static int unknown_option(const struct arguments *arguments, const char *word)
{
    if (optopt > 0 && optopt < FIRST_LONG_CODE)
        return usage_error(arguments, "unknown option -%c", optopt);
    if (optopt >= FIRST_LONG_CODE)
        return usage_error(arguments, "%s: this option takes no value", word);
    return unknown_word(arguments, word);
}

static const struct option_spec *spec_of_code(const struct command *command, int code)
{
    if (code >= FIRST_LONG_CODE)
        return command_option(command, (size_t)(code - FIRST_LONG_CODE));
    size_t index = 0;
    while (command_option(command, index)->letter != code)
        index++;
    return command_option(command, index);
}

// musl's getopt_long takes a lone "-" for the end of the options.
static int next_code(int argc, char **argv, const char *letters, const struct option *long_options)
{
    if (optind >= argc || strcmp(argv[optind], "-") != 0)
        return getopt_long(argc, argv, letters, long_options, NULL);
    optarg = argv[optind++];
    return OPERAND_CODE;
}

int arguments_parse(const struct command *command, int argc, char **argv, struct arguments *out)
{
    struct option long_options[MAX_OPTIONS + 1] = {0};
    char letters[2 * MAX_OPTIONS + 3] = "-:"; // operands in order; ':' for a missing value
    size_t letter_count = 2;
    const struct option_spec *spec;
    for (int i = 0; i < MAX_OPTIONS && (spec = command_option(command, (size_t)i)); i++) {
        long_options[i] =
            (struct option){spec->name, spec->value != NULL, NULL, FIRST_LONG_CODE + i};
        if (spec->letter)
            letters[letter_count++] = spec->letter;
        if (spec->letter && spec->value)
            letters[letter_count++] = ':';
    }

    *out = (struct arguments){.command = command};
    optind = 1;
    int result = 0;
    for (int code; result == 0 && (code = next_code(argc, argv, letters, long_options)) >= 0;) {
        if (code == '?')
            return unknown_option(out, argv[optind - 1]);
        if (code == ':')
            return usage_error(out, "%s needs a value", argv[optind - 1]);
        if (code == OPERAND_CODE) {
            result = LIST_PUSH(&out->operands, optarg);
            continue;
        }
        spec = spec_of_code(command, code);
        bool took_next_word = spec->value && optarg == argv[optind - 1];
        const char *word = argv[optind - 1 - took_next_word];
        if (took_next_word && strncmp(optarg, "--", 2) == 0)
            return usage_error(out, "%s needs a value", word);
        // A script that abbreviated an option would break when one with the same start is added.
        if (code >= FIRST_LONG_CODE && strcspn(word + 2, "=") != strlen(spec->name))
            return unknown_word(out, word);
        result = LIST_PUSH(&out->options, (struct given_option){spec, optarg});
    }
    out->operands_before_dashes = out->operands.count;
    while (result == 0 && optind < argc)
        result = LIST_PUSH(&out->operands, argv[optind++]);
    return result < 0 ? message_errno(result) : EXIT_DONE;
}

void arguments_done(struct arguments *arguments)
{
    free(arguments->options.items);
    free(arguments->operands.items);
}

const char *arguments_next(const struct arguments *arguments, const char *name, size_t *position)
{
    while (*position < arguments->options.count) {
        const struct given_option *option = &arguments->options.items[(*position)++];
        if (strcmp(option->spec->name, name) == 0)
            return option->spec->value ? option->value : "";
    }
    return NULL;
}

const char *arguments_text(const struct arguments *arguments, const char *name)
{
    const char *last = NULL;
    size_t position = 0;
    for (const char *value; (value = arguments_next(arguments, name, &position));)
        last = value;
    return last;
}

bool arguments_has(const struct arguments *arguments, const char *name)
{
    return arguments_text(arguments, name) != NULL;
}

static bool read_quantity(const char *text, int (*parse)(const char *, uint64_t *), uint64_t least,
                          uint64_t most, uint64_t *out)
{
    uint64_t value;
    if (!text)
        return true;
    if (parse(text, &value) < 0 || value < least || value > most)
        return false;
    *out = value;
    return true;
}

bool arguments_count(const struct arguments *arguments, const char *name, uint64_t least,
                     uint64_t most, uint64_t *out)
{
    const char *text = arguments_text(arguments, name);
    if (read_quantity(text, quantity_parse_count, least, most, out))
        return true;
    usage_error(arguments, "--%s %s: expected a whole number from %" PRIu64 " to %" PRIu64, name,
                text, least, most);
    return false;
}

bool arguments_duration(const struct arguments *arguments, const char *name, uint64_t least_ns,
                        uint64_t *out)
{
    const char *text = arguments_text(arguments, name);
    if (read_quantity(text, quantity_parse_duration, least_ns, MAX_DURATION_NS, out))
        return true;
    usage_error(arguments, "--%s %s: expected a duration of %s or more, such as 100ms, 5s or 1h30m",
                name, text, quantity_format_duration(least_ns).text);
    return false;
}

bool arguments_size(const struct arguments *arguments, const char *name, uint64_t least,
                    uint64_t most, uint64_t *out)
{
    const char *text = arguments_text(arguments, name);
    if (read_quantity(text, quantity_parse_size, least, most, out))
        return true;
    usage_error(arguments, "--%s %s: expected a size from %s to %s, such as 64k or 8M", name, text,
                quantity_format_size((int64_t)least).text,
                quantity_format_size((int64_t)most).text);
    return false;
}
