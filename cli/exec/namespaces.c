#include "cli/exec/namespaces.h"

#include "base/io.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <time.h>
#include <unistd.h>

#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

static int write_setting(const char *path, const char *text)
{
    CLEANUP(fd_close) int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd_write_all(fd, slice_of(text));
}

static int map_to_itself(const char *path, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "%u %u 1\n", id, id);
    return write_setting(path, line);
}

// COMMAND stays the same user, and the capabilities that we gain end at its exec.
static int unshare_as_user(int flags)
{
    uid_t uid = geteuid();
    gid_t gid = getegid();
    if (unshare(CLONE_NEWUSER | flags) < 0)
        return -errno;
    int result = write_setting("/proc/self/setgroups", "deny");
    if (result == 0)
        result = map_to_itself("/proc/self/uid_map", uid);
    return result < 0 ? result : map_to_itself("/proc/self/gid_map", gid);
}

// Recorded pids may be other processes' by now. In a PID namespace, pkill cannot reach those.
static int enter_private_namespaces(void)
{
    const int flags = CLONE_NEWNS | CLONE_NEWPID;
    int result = unshare(flags) < 0 ? -errno : 0;
    if (result == -EPERM)
        result = unshare_as_user(flags);
    return result == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ? -errno : result;
}

static int refuse(int error, struct failure *failure)
{
    if (error == -ENOMEM)
        return error;
    return failure_set(
        failure, error,
        "cannot make a private mount namespace (%s): that takes root outside a "
        "container, or user namespaces, which this system does not allow; " EXTRACT_ADVICE,
        error == -ENOSPC ? "the limit in /proc/sys/user is reached" : strerror(-error));
}

// Some tools ask the clock for the uptime. Before Linux 5.6 they get today's, which is no failure.
static void set_uptime(uint64_t uptime_ns)
{
    struct timespec now;
    if (clock_gettime(CLOCK_BOOTTIME, &now) < 0 || unshare(CLONE_NEWTIME) < 0)
        return;
    char line[64];
    snprintf(line, sizeof line, "%d %" PRId64 " 0\n", CLOCK_BOOTTIME,
             (int64_t)(uptime_ns / NS_PER_S) - now.tv_sec);
    write_setting("/proc/self/timens_offsets", line);
}

int namespaces_enter(uint64_t uptime_ns, struct failure *failure)
{
    int result = enter_private_namespaces();
    if (result < 0)
        return refuse(result, failure);
    set_uptime(uptime_ns);
    return 0;
}
