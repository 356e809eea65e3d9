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

const char *snapshot_file_name(const struct snapshot_file *file)
{
    return file->path ? file->path : "standard output";
}

static int cannot_write(const struct snapshot_file *file, int error)
{
    return failure_set_errno(file->failure, error, "cannot write %s", snapshot_file_name(file));
}

// A file system without locks is no reason not to record.
static bool is_refused_lock(int fd, int kind)
{
    return flock(fd, kind | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

bool snapshot_file_is_locked(int fd)
{
    return is_refused_lock(fd, LOCK_SH);
}

static int lock(const struct snapshot_file *file)
{
    if (!is_refused_lock(file->fd, LOCK_EX))
        return 0;
    return failure_set(file->failure, -EBUSY, "another proctape is recording to %s", file->path);
}

static int open_existing(struct snapshot_file *file, bool force)
{
    struct stat status;
    if (stat(file->path, &status) < 0)
        return cannot_write(file, -errno);
    file->holds_old_bytes = S_ISREG(status.st_mode);
    if (!force && (file->holds_old_bytes || S_ISBLK(status.st_mode)))
        return failure_set(file->failure, -EEXIST, "%s exists; use --force to overwrite it",
                           file->path);
    file->fd = open(file->path, OPEN_FLAGS);
    if (file->fd < 0)
        return cannot_write(file, -errno);
    return file->holds_old_bytes ? lock(file) : 0;
}

int snapshot_file_create(struct snapshot_file *file, const char *path, struct failure *failure)
{
    *file = (struct snapshot_file){.path = strdup(path), .failure = failure, .fd = -1};
    if (!file->path)
        return -ENOMEM;
    file->fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, PRIVATE_MODE);
    if (file->fd < 0)
        return -errno;
    file->disposable = true;
    return lock(file);
}

int snapshot_file_open(struct snapshot_file *file, const char *path, bool force,
                       struct failure *failure)
{
    if (strcmp(path, "-") != 0) {
        int result = snapshot_file_create(file, path, failure);
        if (result == -EEXIST)
            return open_existing(file, force);
        return result < 0 && file->path ? cannot_write(file, result) : result;
    }
    // A copy, since a command that is recorded may have its output sent elsewhere.
    *file = (struct snapshot_file){.failure = failure, .fd = -1};
    file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return file->fd < 0 ? cannot_write(file, -errno) : 0;
}

void snapshot_file_done(struct snapshot_file *file)
{
    if (file->disposable)
        unlink(file->path);
    fd_close(&file->fd);
    free(file->path);
    buffer_done(&file->backlog);
    *file = SNAPSHOT_FILE_INIT;
}

static int drop_old_bytes(struct snapshot_file *file)
{
    // FAT has no modes, and says so with EPERM.
    if ((fchmod(file->fd, PRIVATE_MODE) < 0 && errno != EPERM) || ftruncate(file->fd, 0) < 0)
        return -errno;
    struct stat status;
    file->disposable = lstat(file->path, &status) == 0 && S_ISREG(status.st_mode);
    file->holds_old_bytes = false;
    return 0;
}

// Leaves in `bytes` what there is no room for.
static int write_what_fits(struct snapshot_file *file, struct slice *bytes)
{
    while (bytes->size > 0) {
        ssize_t count = UNINTERRUPTED(write(file->fd, bytes->data, bytes->size));
        if (count < 0) {
            file->backlog_error = -errno;
            return file->waits_for_room && is_out_of_room(-errno) ? 0 : -errno;
        }
        *bytes = (struct slice){bytes->data + count, bytes->size - (size_t)count};
    }
    return 0;
}

static int write_bytes(void *context, struct slice bytes)
{
    struct snapshot_file *file = context;
    struct slice rest = bytes;
    int result = file->holds_old_bytes ? drop_old_bytes(file) : 0;
    if (result == 0 && file->backlog.size == 0)
        result = write_what_fits(file, &rest);
    if (result == 0)
        result = buffer_append(&file->backlog, rest);
    if (result < 0)
        return cannot_write(file, result);
    file->bytes += bytes.size;
    return 0;
}

int snapshot_file_retry(struct snapshot_file *file)
{
    struct slice rest = buffer_slice(&file->backlog);
    int result = write_what_fits(file, &rest);
    file->backlog.size = rest.size;
    if (rest.size > 0)
        memmove(file->backlog.data, rest.data, rest.size);
    else
        buffer_done(&file->backlog);
    return result < 0 ? cannot_write(file, result) : 0;
}

struct output snapshot_file_output(struct snapshot_file *file)
{
    return (struct output){write_bytes, file};
}

void snapshot_file_keep(struct snapshot_file *file)
{
    file->disposable = false;
}

bool snapshot_file_free_bytes(const struct snapshot_file *file, uint64_t *bytes)
{
    struct statvfs disk;
    return fstatvfs(file->fd, &disk) == 0 && disk.f_blocks > 0 &&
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

int snapshot_file_sync(struct snapshot_file *file)
{
    int result = sync_result(fdatasync(file->fd));
    if (file->waits_for_room && is_out_of_room(result))
        return 0;
    if (result == 0 && file->path && !file->entry_synced)
        result = sync_folder_of(file->path);
    file->entry_synced = true;
    return result < 0 ? failure_set_errno(file->failure, result, "cannot sync %s",
                                          snapshot_file_name(file))
                      : 0;
}

int snapshot_file_close(struct snapshot_file *file)
{
    int result = close(file->fd);
    file->fd = -1;
    return result < 0 ? cannot_write(file, -errno) : 0;
}
