#include "cli/record/child.h"

#include "base/io.h"
#include "cli/command.h"
#include "cli/message.h"
#include "sampler/host.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_NS (2 * NS_PER_S)
#define OUTCOME_WAIT_NS (500 * NS_PER_MS) // the snapshot is not closed meanwhile
#define EXEC_RSS_KB 1024                  // what a copy of us can still touch on its way to exec

static _Noreturn void become(const char *const *command, bool divert_output,
                             const struct waiter *waiter, int error_fd)
{
    waiter_restore_signals(waiter);
    // ru_maxrss outlasts exec.
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    struct slice peak = {(const char *)&usage.ru_maxrss, sizeof usage.ru_maxrss};
    if (fd_write_all(error_fd, peak) >= 0 &&
        (!divert_output || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0))
        execvp(command[0], (char *const *)command);
    int error = errno;
    _exit(fd_write_all(error_fd, (struct slice){(const char *)&error, sizeof error}) < 0
              ? EXIT_CANNOT_RUN
              : EXIT_NOT_FOUND);
}

int child_start(const char *const *command, bool divert_output, const struct waiter *waiter,
                struct child *child)
{
    // Descendants that lose their parent become our children, and so can still be recognised.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return message_errno(-errno);
    child->pid = fork();
    if (child->pid == 0)
        become(command, divert_output, waiter, ends[1]);
    int error = child->pid < 0 ? errno : 0;
    fd_close(&ends[1]);
    long peak_kb = 0;
    if (error == 0 && fd_read(ends[0], &peak_kb, sizeof peak_kb) > 0)
        child->outcome.values[OUTCOME_INHERITED_RSS_KB] = peak_kb + EXEC_RSS_KB;
    // The pipe closes at exec, so the first sample sees the program and not a copy of us.
    if (error == 0 && fd_read(ends[0], &error, sizeof error) > 0)
        waitpid(child->pid, NULL, 0);
    fd_close(&ends[0]);
    if (error == 0)
        return EXIT_DONE;
    message_error("cannot run %s: %s", command[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int64_t microseconds_of(struct timeval time)
{
    return (int64_t)time.tv_sec * (int64_t)(NS_PER_S / NS_PER_US) + time.tv_usec;
}

static void add_usage(struct wait_outcome *outcome, const struct rusage *usage)
{
    int64_t *values = outcome->values;
    values[OUTCOME_MAX_RSS_KB] = MAX(values[OUTCOME_MAX_RSS_KB], (int64_t)usage->ru_maxrss);
    values[OUTCOME_USER_US] += microseconds_of(usage->ru_utime);
    values[OUTCOME_SYSTEM_US] += microseconds_of(usage->ru_stime);
}

// Gives the wait status, or -1 if there is none to take.
static int reap(struct child *child, pid_t pid)
{
    int status;
    struct rusage usage;
    if (wait4(pid, &status, WNOHANG, &usage) <= 0)
        return -1;
    add_usage(&child->outcome, &usage);
    return status;
}

bool child_has_ended(struct child *child)
{
    while (!child->has_ended) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid == 0)
            return false;
        child->has_ended = info.si_pid == child->pid;
        if (!child->has_ended)
            reap(child, info.si_pid);
    }
    return true;
}

// The child's zombie hides those of the orphans that ended after it.
static void take_outcome(struct child *child)
{
    int status = child->outcome.values[OUTCOME_PID] ? -1 : reap(child, child->pid);
    if (status < 0)
        return;
    child->outcome.values[OUTCOME_PID] = child->pid;
    child->outcome.values[OUTCOME_WAIT_STATUS] = status;
    while (reap(child, -1) >= 0)
        continue;
    waiter_set_child(0); // its pid is free for another
}

bool child_stop(struct child *child, struct waiter *waiter, struct wakening cause)
{
    if (child->stopped_ns == 0) {
        child->stopped_ns = host_boottime_ns();
        child->outlived_us = !child_has_ended(child);
        bool was_told = cause.from_terminal && getpgid(child->pid) == getpgrp();
        child->outcome.values[OUTCOME_SIGNALLED] = child->outlived_us || cause.stop_signal;
        if (child->outlived_us && !was_told)
            kill(child->pid, cause.stop_signal ? cause.stop_signal : SIGTERM);
    }
    uint64_t until_ns = child->stopped_ns + OUTCOME_WAIT_NS;
    for (struct wakening wakening; !child_has_ended(child);)
        if (host_boottime_ns() >= until_ns || waiter_wait(waiter, until_ns, -1, -1, &wakening) < 0)
            return false;
    take_outcome(child);
    return true;
}

// Gives the signal that ended the wait first, or 0 once the child has ended.
static int wait_for_end(struct child *child, struct waiter *waiter)
{
    uint64_t patience_ns = child->stopped_ns + PATIENCE_NS;
    for (struct wakening wakening; !child_has_ended(child);) {
        if (waiter_wait(waiter, patience_ns, -1, -1, &wakening) < 0) {
            waitid(P_PID, (id_t)child->pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
            break;
        }
        if (patience_ns == 0 && wakening.stop_signal)
            return wakening.stop_signal;
        if (patience_ns != 0 && host_boottime_ns() >= patience_ns) {
            message_info("waiting for the command, pid %d, to end; another signal leaves it",
                         (int)child->pid);
            patience_ns = 0;
        }
    }
    take_outcome(child);
    return 0;
}

int child_finish(struct child *child, struct waiter *waiter, struct wakening cause)
{
    int impatience = child_stop(child, waiter, cause) ? 0 : wait_for_end(child, waiter);
    if (impatience)
        return EXIT_SIGNAL_BASE + impatience;

    int status = (int)child->outcome.values[OUTCOME_WAIT_STATUS];
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    // The recording was as long as asked, and it was we who ended the command.
    if (child->outlived_us && !cause.stop_signal && WTERMSIG(status) == SIGTERM)
        return EXIT_DONE;
    message_info("the command was ended by signal %d (%s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    return EXIT_SIGNAL_BASE + WTERMSIG(status);
}
