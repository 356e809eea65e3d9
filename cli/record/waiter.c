#include "cli/record/waiter.h"

#include "base/io.h"
#include "cli/command.h"

#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define STOP_WITHIN_S 5

static const int noted_signals[WAITER_SIGNALS] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGCONT};

static volatile sig_atomic_t stop_signal;
static volatile sig_atomic_t stop_is_from_terminal;
static volatile sig_atomic_t child_changed;
static volatile sig_atomic_t was_continued;
static volatile sig_atomic_t is_stopping;
static volatile sig_atomic_t last_stop_signal;
static volatile sig_atomic_t child_pid;

static void note_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGCHLD) {
        child_changed = true;
        return;
    }
    if (number == SIGCONT) {
        was_continued = true;
        return;
    }
    stop_signal = last_stop_signal = number;
    stop_is_from_terminal = number == SIGINT && info->si_code == SI_KERNEL;
    if (!is_stopping)
        alarm(STOP_WITHIN_S);
    is_stopping = true;
}

static void give_up(int number)
{
    static const char text[] = "proctape: gave up on an output that is blocked\n";
    struct pollfd errors = {STDERR_FILENO, POLLOUT, 0}; // it may be the same stalled pipe
    (void)number;
    if (child_pid > 0)
        kill(child_pid, last_stop_signal);
    if (poll(&errors, 1, 0) > 0)
        (void)!write(STDERR_FILENO, text, sizeof text - 1);
    _exit(EXIT_IO);
}

int waiter_init(struct waiter *waiter)
{
    sigemptyset(&waiter->signals);
    for (size_t i = 0; i < WAITER_SIGNALS; i++) {
        int number = noted_signals[i];
        struct sigaction action = {.sa_sigaction = note_signal,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
        sigaction(number, NULL, &waiter->original_actions[i]);
        if (number == SIGHUP && waiter->original_actions[i].sa_handler == SIG_IGN)
            continue; // as under nohup
        sigaction(number, &action, NULL);
        sigaddset(&waiter->signals, number);
    }
    signal(SIGALRM, give_up);
    sigprocmask(SIG_UNBLOCK, &waiter->signals, &waiter->original_mask);
    waiter->timer_fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
    return waiter->timer_fd < 0 ? -errno : 0;
}

void waiter_set_child(pid_t pid)
{
    child_pid = pid;
}

void waiter_stopped(void)
{
    is_stopping = true;
    alarm(0);
}

void waiter_done(struct waiter *waiter)
{
    fd_close(&waiter->timer_fd);
}

void waiter_restore_signals(const struct waiter *waiter)
{
    for (size_t i = 0; i < WAITER_SIGNALS; i++)
        sigaction(noted_signals[i], &waiter->original_actions[i], NULL);
    sigprocmask(SIG_SETMASK, &waiter->original_mask, NULL);
}

int waiter_wait(struct waiter *waiter, uint64_t until_ns, int ftrace_fd, int sources_fd,
                struct wakening *out)
{
    struct itimerspec when = {
        .it_value = {(time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S)}};
    if (timerfd_settime(waiter->timer_fd, TFD_TIMER_ABSTIME, &when, NULL) < 0)
        return -errno;

    // Blocked, so that no signal slips in between the look at the flags and the sleep.
    sigset_t awake;
    sigprocmask(SIG_BLOCK, &waiter->signals, &awake);
    struct pollfd sources[] = {
        {waiter->timer_fd, POLLIN, 0}, {ftrace_fd, POLLIN, 0}, {sources_fd, POLLIN, 0}};
    int result = 0;
    if (!stop_signal && !child_changed && ppoll(sources, COUNT_OF(sources), NULL, &awake) < 0 &&
        errno != EINTR)
        result = -errno;
    *out = (struct wakening){stop_signal,   stop_is_from_terminal,   child_changed,
                             was_continued, sources[1].revents != 0, sources[2].revents != 0};
    stop_signal = 0;
    child_changed = was_continued = false;
    sigprocmask(SIG_SETMASK, &awake, NULL);
    return result;
}
