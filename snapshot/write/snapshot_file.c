#include "snapshot/write/snapshot_file.h"

#include "base/io.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define PRIVATE_MODE 0600
#define OPEN_FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)

const char *tape_name(const struct tape *tape)
{
    return tape->path ? tape->path : "standard output";
}

static int cannot_write(const struct tape *tape, int error)
{
    return failure_set_errno(tape->failure, error, "cannot write %s", tape_name(tape));
}

// A file system without locks is no reason not to record.
static bool is_refused_lock(int fd, int kind)
{
    return flock(fd, kind | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

bool tape_is_locked(int fd)
{
    return is_refused_lock(fd, LOCK_SH);
}

static int lock(const struct tape *tape)
{
    if (!is_refused_lock(tape->fd, LOCK_EX))
        return 0;
    return failure_set(tape->failure, -EBUSY, "another proctape is recording to %s", tape->path);
}

static int open_existing(struct tape *tape, bool force)
{
    struct stat status;
    if (stat(tape->path, &status) < 0)
        return cannot_write(tape, -errno);
    tape->holds_old_bytes = S_ISREG(status.st_mode);
    if (!force && (tape->holds_old_bytes || S_ISBLK(status.st_mode)))
        return failure_set(tape->failure, -EEXIST, "%s exists; use --force to overwrite it",
                           tape->path);
    tape->fd = open(tape->path, OPEN_FLAGS);
    if (tape->fd < 0)
        return cannot_write(tape, -errno);
    return tape->holds_old_bytes ? lock(tape) : 0;
}

int tape_create(struct tape *tape, const char *path, struct failure *failure)
{
    *tape = (struct tape){.path = strdup(path), .failure = failure, .fd = -1};
    if (!tape->path)
        return -ENOMEM;
    tape->fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, PRIVATE_MODE);
    if (tape->fd < 0)
        return errno == EEXIST ? -EEXIST : cannot_write(tape, -errno);
    tape->disposable = true;
    return lock(tape);
}

int tape_open(struct tape *tape, const char *path, bool force, struct failure *failure)
{
    if (strcmp(path, "-") != 0) {
        int result = tape_create(tape, path, failure);
        return result == -EEXIST ? open_existing(tape, force) : result;
    }
    // A copy, since a command that is recorded may have its output sent elsewhere.
    *tape = (struct tape){.failure = failure, .fd = -1};
    tape->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return tape->fd < 0 ? cannot_write(tape, -errno) : 0;
}

void tape_done(struct tape *tape)
{
    if (tape->disposable)
        unlink(tape->path);
    fd_close(&tape->fd);
    free(tape->path);
    *tape = TAPE_INIT;
}

static int drop_old_bytes(struct tape *tape)
{
    // FAT has no modes, and says so with EPERM.
    if ((fchmod(tape->fd, PRIVATE_MODE) < 0 && errno != EPERM) || ftruncate(tape->fd, 0) < 0)
        return -errno;
    struct stat status;
    tape->disposable = lstat(tape->path, &status) == 0 && S_ISREG(status.st_mode);
    tape->holds_old_bytes = false;
    return 0;
}

static int write_bytes(void *context, struct slice bytes)
{
    struct tape *tape = context;
    int result = tape->holds_old_bytes ? drop_old_bytes(tape) : 0;
    if (result == 0)
        result = fd_write_all(tape->fd, bytes);
    if (result < 0)
        return cannot_write(tape, result);
    tape->bytes += bytes.size;
    return 0;
}

struct output tape_output(struct tape *tape)
{
    return (struct output){write_bytes, tape};
}

void tape_keep(struct tape *tape)
{
    tape->disposable = false;
}

bool tape_free_bytes(const struct tape *tape, uint64_t *bytes)
{
    struct statvfs disk;
    return fstatvfs(tape->fd, &disk) == 0 && disk.f_blocks > 0 &&
           !__builtin_mul_overflow(disk.f_bavail, disk.f_frsize, bytes);
}

// EINVAL is the answer of a pipe, and of a file system that has nothing to sync.
static int sync_result(int result)
{
    return result < 0 && errno != EINVAL ? -errno : 0;
}

static int sync_folder_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    CLEANUP(fd_close) int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder < 0 ? -errno : sync_result(fsync(folder));
}

int tape_sync(struct tape *tape)
{
    int result = sync_result(fdatasync(tape->fd));
    if (result == 0 && tape->path && !tape->entry_synced)
        result = sync_folder_of(tape->path);
    tape->entry_synced = true;
    return result < 0 ? failure_set_errno(tape->failure, result, "cannot sync %s", tape_name(tape))
                      : 0;
}

int tape_close(struct tape *tape)
{
    int result = close(tape->fd);
    tape->fd = -1;
    return result < 0 ? cannot_write(tape, -errno) : 0;
}
