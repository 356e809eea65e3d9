// A command is a table: its options drive both parsing and --help.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_NO = 1, // the answer is no
    EXIT_USAGE = 2,
    EXIT_IO = 3, // an input or output failed

    // Of a COMMAND, as in a shell.
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

struct option_spec {
    const char *name;  // NULL ends the table
    char letter;       // 0 for none
    const char *value; // what it takes, as --help shows it; NULL for a flag
    const char *help;
};

struct arguments;

struct command {
    const char *name;
    const char *summary;
    const char *usage;    // what follows "proctape NAME"
    const char *details;  // lines for --help after the options; may be NULL
    const char *examples; // a command a line
    const struct option_spec *options;
    bool reads_input; // takes INPUT operands, and so the options in playback.h
    bool input_is_optional;
    bool reads_one_moment; // so it has --at, but no --from or --to
    int (*run)(const struct arguments *arguments);
};

extern const struct command record_command;
extern const struct command replay_command;
extern const struct command report_command;
extern const struct command top_command;
extern const struct command diff_command;
extern const struct command check_command;
extern const struct command extract_command;
extern const struct command exec_command;
extern const struct command parse_command;
