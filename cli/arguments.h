// A command's parsed command line. Options are looked up by their long name.
#pragma once

#include "base/buffer.h"
#include "cli/command.h"

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

struct arguments {
    const struct command *command;
    LIST(struct given_option) options;
    LIST(const char *) operands;
    size_t operands_before_dashes; // all of them if there is no "--"
};

// The command's options, then those it shares with others; NULL after the last.
const struct option_spec *command_option(const struct command *command, size_t index);

// Such an option replaces a shared one of that name.
bool command_has_own_option(const struct command *command, const char *name);

// `argv[0]` is the command's name. Returns an exit status, having said what is wrong.
MUST_CHECK int arguments_parse(const struct command *command, int argc, char **argv,
                               struct arguments *out);
void arguments_done(struct arguments *arguments);

bool arguments_has(const struct arguments *arguments, const char *name);

// The last value given, or NULL.
const char *arguments_text(const struct arguments *arguments, const char *name);

// Each value of a repeated option, then NULL. `*position` starts at 0.
const char *arguments_next(const struct arguments *arguments, const char *name, size_t *position);

// These leave `*out` alone if the option is absent. On a bad value they say so and give false.
bool arguments_count(const struct arguments *arguments, const char *name, uint64_t least,
                     uint64_t most, uint64_t *out);
bool arguments_duration(const struct arguments *arguments, const char *name, uint64_t least_ns,
                        uint64_t *out);
bool arguments_size(const struct arguments *arguments, const char *name, uint64_t least,
                    uint64_t most, uint64_t *out);

// Says what is wrong and where help is. Returns EXIT_USAGE.
PRINTF_LIKE(2, 3) int usage_error(const struct arguments *arguments, const char *format, ...);
