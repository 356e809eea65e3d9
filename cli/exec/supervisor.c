#include "cli/exec/supervisor.h"

#include "cli/command.h"
#include "cli/message.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int relayed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

struct signal_state {
    sigset_t awaited;
    sigset_t original_mask;
    struct sigaction original_child_action;
};

static void block_signals(struct signal_state *state)
{
    sigemptyset(&state->awaited);
    sigaddset(&state->awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++)
        sigaddset(&state->awaited, relayed_signals[i]);
    sigprocmask(SIG_BLOCK, &state->awaited, &state->original_mask);
    // If it were ignored, the status would be thrown away.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &state->original_child_action);
}

// A terminal signals COMMAND itself. The init passes on only what comes from outside its namespace,
// since a signal for a recorded pid 1 is not meant for COMMAND.
static int wait_and_relay(pid_t child, const struct signal_state *state, bool is_init)
{
    for (;;) {
        int status;
        pid_t ended = waitpid(is_init ? -1 : child, &status, WNOHANG);
        if (ended == child)
            return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
        if (ended < 0)
            return message_errno(-errno);
        siginfo_t info;
        if (ended > 0 || sigwaitinfo(&state->awaited, &info) < 0 || info.si_signo == SIGCHLD)
            continue;
        if (info.si_code != SI_KERNEL && (!is_init || info.si_pid == 0))
            kill(child, info.si_signo);
    }
}

static _Noreturn void become(const char *const *command, const struct signal_state *state)
{
    sigaction(SIGCHLD, &state->original_child_action, NULL);
    sigprocmask(SIG_SETMASK, &state->original_mask, NULL);
    execvp(command[0], (char *const *)command);
    int error = errno;
    message_error("cannot run %s: %s", command[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int cannot_fork(const char *const *command)
{
    message_error("cannot start a process for %s: %s", command[0], strerror(errno));
    return EXIT_IO;
}

static int run_init(const char *const *command, const struct signal_state *state)
{
    pid_t child = fork();
    if (child == 0)
        become(command, state);
    return child < 0 ? cannot_fork(command) : wait_and_relay(child, state, true);
}

int supervisor_run(const char *const *command, int (*prepare)(void *context), void *context)
{
    struct signal_state state;
    block_signals(&state);
    pid_t init = fork();
    if (init == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        int status = prepare(context);
        _exit(status == EXIT_DONE ? run_init(command, &state) : status);
    }
    return init < 0 ? cannot_fork(command) : wait_and_relay(init, &state, false);
}
