#include "cli/exec/namespaces.h"
#include "cli/exec/proc_mount.h"
#include "cli/exec/supervisor.h"
#include "cli/message.h"
#include "cli/read_moment.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static int find_proc_file(void *context, const struct standing_file *file)
{
    *(bool *)context |= slice_starts_with(slice_of(file->path), SLICE(PROC_FOLDER));
    return 0;
}

static bool has_proc_files(const struct moment *moment)
{
    bool found = false;
    return file_tree_visit(&moment->tree, find_proc_file, &found) == 0 && found;
}

static bool has_file(const struct moment *moment, enum file_kind kind)
{
    return file_tree_find(&moment->tree, &(struct file_id){.kind = kind}) != NULL;
}

static void say_what_will_be_wrong(const struct moment *moment, const struct proc_mount *proc)
{
    const struct manifest *manifest = &moment->manifest;
    if (!has_file(moment, FILE_MEMINFO))
        message_warning("meminfo was not recorded, and free, top and 'ps aux' need it");
    if (!has_file(moment, FILE_LOADAVG))
        message_info("the load average was not recorded, and reads as 0");
    if (manifest->page_bytes != (uint64_t)sysconf(_SC_PAGESIZE) ||
        manifest->ticks_per_s != (uint64_t)sysconf(_SC_CLK_TCK))
        message_warning("the recorded machine has pages of %" PRIu64 " bytes and %" PRIu64
                        " ticks a second, unlike this one: figures from stat files are off",
                        manifest->page_bytes, manifest->ticks_per_s);
    if (proc->lacks_owners)
        message_info("without root, every process's folder is yours, so top, 'ps -ef' and busybox "
                     "name you as its user; 'ps aux' reads the recorded one");
    if (isatty(STDERR_FILENO))
        message_info("/proc is %s", moment_text_of(moment).text);
}

static int prepare(void *context)
{
    const struct moment *moment = context;
    struct proc_mount proc = {0};
    int result = proc_mount_make(&proc, moment);
    if (result < 0) {
        message_error("cannot mount the recorded /proc: %s%s", strerror(-result),
                      result == -EPERM || result == -EACCES ? "; " EXTRACT_ADVICE : "");
        return EXIT_IO;
    }
    say_what_will_be_wrong(moment, &proc);
    return EXIT_DONE;
}

static int run_command(const struct arguments *arguments, struct moment *moment)
{
    size_t first = arguments->operands_before_dashes;
    size_t count = arguments->operands.count - first;
    const char **command = calloc(count + 1, sizeof *command);
    if (!command)
        return message_errno(-ENOMEM);
    memcpy(command, &arguments->operands.items[first], count * sizeof *command);
    int status = supervisor_run(command, prepare, moment);
    free(command);
    return status;
}

static int run(const struct arguments *arguments)
{
    size_t inputs = arguments->operands_before_dashes;
    if (inputs == 0)
        return usage_error(arguments, "no INPUT given");
    if (inputs == arguments->operands.count)
        return usage_error(arguments, "no COMMAND given; it comes last, after --");
    if (!arguments_has(arguments, "at"))
        return usage_error(arguments, "say which moment with --at TIME; -0s is the last");

    CLEANUP(moment_done) struct moment moment = {0};
    int status = read_moment(arguments, inputs, &moment);
    if (status != EXIT_DONE)
        return status;
    if (!has_proc_files(&moment)) {
        message_error("%s has no files of /proc at that time; report and top can read it",
                      arguments->operands.items[0]);
        return EXIT_IO;
    }

    struct failure failure = {0};
    int result = namespaces_enter(moment.frame.start_ns, &failure);
    status = result < 0 ? message_failure(&failure, result) : run_command(arguments, &moment);
    // With its init gone, this process can start no other, which a sanitizer would do at exit.
    _exit(status);
}

const struct command exec_command = {
    .name = "exec",
    .summary = "Run a program with a recorded moment as its /proc",
    .usage = "INPUT... --at TIME -- COMMAND...",
    .details = "It takes root, or user namespaces. COMMAND cannot signal the machine's processes,\n"
               "and what it leaves running is ended. The exit status is COMMAND's.\n",
    .examples = "proctape exec run.tar.zst --at kill -- ps aux --sort=-rss\n"
                "proctape exec run.*.tar.zst --at 03:12 -- free -h\n",
    .reads_input = true,
    .reads_one_moment = true,
    .run = run,
};
