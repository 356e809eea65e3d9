#include "sampler/tracefs/instance.h"

#include "parsers/cursor.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PREFIX "proctape-"
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static int fail_to(struct failure *failure, int error, const char *action, const char *name)
{
    if (error == -EACCES || error == -EPERM || error == -EROFS)
        return failure_set(failure, error,
                           "no permission to %s %s: run as root where tracefs is writable, or "
                           "record without --ftrace",
                           action, name);
    return failure_set_errno(failure, error, "cannot %s %s", action, name);
}

static int open_tracefs(struct instance *instance, const char *sys_root, struct failure *failure)
{
    static const char *const places[] = {"kernel/tracing", "kernel/debug/tracing"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", sys_root, places[i]);
        instance->root = open(path, FOLDER_FLAGS);
        if (instance->root >= 0)
            instance->instances = openat(instance->root, "instances", FOLDER_FLAGS);
        if (instance->instances >= 0)
            return 0;
        // Only root can look inside debugfs, so a refusal there says nothing about tracefs.
        if (errno != ENOENT && errno != ENOTDIR && (i == 0 || errno != EACCES))
            return fail_to(failure, -errno, "open", path);
        fd_close(&instance->root);
    }
    return failure_set(failure, -ENOENT,
                       "no tracefs at %s/kernel/tracing: as root, run `mount -t tracefs tracefs "
                       "%s/kernel/tracing`, or record without --ftrace",
                       sys_root, sys_root);
}

static int find_own_pid(const struct proc_root *root, const char *proc_path, int32_t *pid,
                        struct failure *failure)
{
    if (!root->first_namespace)
        return failure_set(failure, -EXDEV,
                           "%s belongs to a PID namespace, but ftrace reports the host's pids: run "
                           "on the host, share its pids (docker run --pid=host), or give its /proc "
                           "with --proc-root",
                           proc_path);
    *pid = root->self_pid ? root->self_pid : getpid();
    return 0;
}

bool instance_remove_trigger(int folder)
{
    CLEANUP(fd_close) int fd = openat(folder, RSS_STAT_TRIGGER, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return fd >= 0;
}

// A histogram trigger pins its instance.
static void remove_locked(int instances, int folder, const char *name)
{
    instance_remove_trigger(folder);
    unlinkat(instances, name, AT_REMOVEDIR);
}

static void remove_if_abandoned(int instances, const char *name)
{
    CLEANUP(fd_close) int folder = openat(instances, name, FOLDER_FLAGS);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
        remove_locked(instances, folder, name);
}

static void remove_leftovers(int instances)
{
    int fd = openat(instances, ".", FOLDER_FLAGS);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder) {
        fd_close(&fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct cursor name = cursor_of(slice_of(entry->d_name));
        uint64_t pid;
        if (cursor_literal(&name, SLICE(NAME_PREFIX)) && cursor_unsigned(&name, INT32_MAX, &pid) &&
            cursor_at_end(&name))
            remove_if_abandoned(instances, entry->d_name);
    }
    closedir(folder);
}

static int create(struct instance *instance, struct failure *failure)
{
    char name[sizeof instance->name];
    snprintf(name, sizeof name, NAME_PREFIX "%d", instance->pid);
    if (mkdirat(instance->instances, name, 0700) < 0)
        return fail_to(failure, -errno, "make the tracefs instance", name);
    memcpy(instance->name, name, sizeof name);

    instance->folder = openat(instance->instances, name, FOLDER_FLAGS);
    if (instance->folder >= 0 && flock(instance->folder, LOCK_EX) == 0)
        instance->free_buffer = openat(instance->folder, "free_buffer", O_WRONLY | O_CLOEXEC);
    int result = instance->free_buffer < 0 ? -errno : instance_write(instance, "tracing_on", "0");
    if (result == 0)
        result = instance_write(instance, "options/disable_on_free", "1");
    return result < 0 ? fail_to(failure, result, "set up the tracefs instance", name) : 0;
}

int instance_open(struct instance *instance, const char *sys_root, const struct proc_root *root,
                  const char *proc_path, struct failure *failure)
{
    int result = open_tracefs(instance, sys_root, failure);
    if (result == 0)
        result = find_own_pid(root, proc_path, &instance->pid, failure);
    if (result < 0)
        return result;

    // Until it is locked, a new instance looks like a leftover to another recorder.
    flock(instance->instances, LOCK_EX);
    remove_leftovers(instance->instances);
    result = create(instance, failure);
    flock(instance->instances, LOCK_UN);
    return result;
}

void instance_done(struct instance *instance)
{
    fd_close(&instance->free_buffer);
    if (instance->name[0])
        remove_locked(instance->instances, instance->folder, instance->name);
    fd_close(&instance->folder);
    fd_close(&instance->instances);
    fd_close(&instance->root);
}

bool instance_has(const struct instance *instance, const char *path)
{
    return faccessat(instance->folder, path, F_OK, 0) == 0;
}

int instance_write(const struct instance *instance, const char *path, const char *text)
{
    CLEANUP(fd_close) int fd = openat(instance->folder, path, O_WRONLY | O_CLOEXEC);
    return fd < 0 ? -errno : fd_write_all(fd, slice_of(text));
}
