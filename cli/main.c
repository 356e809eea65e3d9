#include "cli/arguments.h"
#include "cli/message.h"
#include "cli/suggest.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#ifdef WITHOUT_SAMPLER
static const struct command *const commands[] = {
    &replay_command, &report_command,  &diff_command,
    &check_command,  &extract_command, &parse_command,
};
#else
static const struct command *const commands[] = {
    &record_command, &replay_command,  &report_command, &top_command,   &diff_command,
    &check_command,  &extract_command, &exec_command,   &parse_command,
};
#endif

static void print_overview(FILE *out)
{
    fputs("proctape: a flight recorder for Linux processes\n\n"
          "Usage: proctape COMMAND [OPTION]...\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  proctape record -s run.tar.zst --duration 1m\n"
          "  proctape report run.tar.zst\n"
          "  proctape exec run.tar.zst --at kill -- ps aux\n"
          "  proctape replay run.tar.zst -o run.pftrace\n\n"
          "'proctape COMMAND --help' gives a command's options; 'proctape --version' the version.\n"
          "Exit status: 0 done, 1 the answer is no, 2 wrong usage, 3 an input or output failed.\n",
          out);
}

static void print_help(const struct command *command)
{
    printf("Usage: proctape %s %s\n\n%s\n\nOptions:\n", command->name, command->usage,
           command->summary);
    const struct option_spec *spec;
    for (size_t i = 0; (spec = command_option(command, i)); i++) {
        char letter[] = {'-', spec->letter, ',', '\0'};
        char form[64];
        snprintf(form, sizeof form, "--%s %s", spec->name, spec->value ? spec->value : "");
        printf("  %-3s %-25s %s\n", spec->letter ? letter : "", form, spec->help);
    }
    if (command->details)
        printf("\n%s", command->details);
    printf("\nExamples:\n");
    for (const char *line = command->examples; *line;) {
        size_t size = strcspn(line, "\n");
        printf("  %.*s\n", (int)size, line);
        line += size + (line[size] == '\n');
    }
}

static int finish_printing(void)
{
    if (fflush(stdout) == 0)
        return EXIT_DONE;
    message_error("cannot write standard output: %s", strerror(errno));
    return EXIT_IO;
}

static const struct command *find_command(const char *name)
{
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
        suggestion_consider(&suggestion, commands[i]->name);
    }
    if (suggestion.best)
        message_error("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        message_error("unknown command '%s' (see 'proctape --help')", name);
    return NULL;
}

static void ignore_signal(int number)
{
    (void)number;
}

// Or a file of ours would take the number, and messages would land in it. Each is opened the wrong
// way round, so that using it still fails.
static void fill_closed_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        int mode = fd == STDIN_FILENO ? O_WRONLY : O_RDONLY;
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", mode | O_CLOEXEC) < 0)
            return;
    }
}

int main(int argc, char **argv)
{
    fill_closed_standard_descriptors();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("proctape " PROCTAPE_VERSION_STRING);
        return finish_printing();
    }
    bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (help && argc == 2) {
        print_overview(stdout);
        return finish_printing();
    }
    const struct command *command = find_command(argv[help ? 2 : 1]);
    if (!command)
        return EXIT_USAGE;

    CLEANUP(arguments_done) struct arguments arguments = {0};
    int status = help ? EXIT_DONE : arguments_parse(command, argc - 1, argv + 1, &arguments);
    if (status != EXIT_DONE)
        return status;
    if (help || arguments_has(&arguments, "help")) {
        print_help(command);
        return finish_printing();
    }
    if (command->reads_input && !command->input_is_optional && arguments.operands.count == 0)
        return usage_error(&arguments, "no INPUT given");

    // A file size limit is then an error from write. So is a closed pipe for the recorder, which
    // has a snapshot to finish; the others end by the signal, as filters do. Unlike SIG_IGN, a
    // handler is not passed on to a COMMAND.
    if (strcmp(command->name, "record") == 0)
        signal(SIGPIPE, ignore_signal);
    signal(SIGXFSZ, ignore_signal);
    message_set_quiet(arguments_has(&arguments, "quiet"));
    status = command->run(&arguments);
    message_progress_end();
    return status;
}
