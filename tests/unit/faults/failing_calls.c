#include "tests/unit/faults/failing_calls.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static const char *armed_kind = "";
static unsigned long calls_left;
static bool *has_struck;

void fault_arm(const char *kind, unsigned long nth, bool *struck)
{
    armed_kind = kind;
    calls_left = nth;
    has_struck = struck;
}

static bool strikes(const char *kind, int error)
{
    if (calls_left == 0 || strcmp(kind, armed_kind) != 0 || --calls_left > 0)
        return false;
    *has_struck = true;
    errno = error;
    return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
#define WRAP(kind, error, failed, type, name, parameters, arguments)                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return strikes(kind, error) ? failed : __real_##name arguments;                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define ALLOCATION(...) WRAP("allocation", ENOMEM, NULL, __VA_ARGS__)
#define OPEN(failed, ...) WRAP("open", EIO, failed, __VA_ARGS__)
#define READ(failed, ...) WRAP("read", EIO, failed, __VA_ARGS__)
#define WRITE(...) WRAP("write", ENOSPC, -1, __VA_ARGS__)

// clang-format off
ALLOCATION(void *, malloc, (size_t size), (size))
ALLOCATION(void *, calloc, (size_t count, size_t size), (count, size))
ALLOCATION(void *, realloc, (void *old, size_t size), (old, size))
ALLOCATION(char *, strdup, (const char *text), (text))
ALLOCATION(DIR *, fdopendir, (int fd), (fd))
ALLOCATION(struct archive *, archive_read_new, (void), ())
ALLOCATION(struct archive *, archive_write_new, (void), ())
ALLOCATION(struct archive_entry *, archive_entry_new2, (struct archive *archive), (archive))
ALLOCATION(XXH3_state_t *, XXH3_createState, (void), ())

OPEN(NULL, DIR *, opendir, (const char *path), (path))
OPEN(-1, int, mkostemp64, (char *path, int flags), (path, flags))
OPEN(-1, int, mkdir, (const char *path, mode_t mode), (path, mode))
OPEN(-1, int, symlinkat, (const char *to, int folder, const char *path), (to, folder, path))
OPEN(-1, int, fchownat, (int folder, const char *path, uid_t user, gid_t group, int flags),
     (folder, path, user, group, flags))
OPEN(-1, int, unshare, (int flags), (flags))
OPEN(-1, int, mount,
     (const char *from, const char *to, const char *type, unsigned long flags, const void *data),
     (from, to, type, flags, data))
OPEN(-1, int, umount2, (const char *path, int flags), (path, flags))
OPEN(-1, pid_t, fork, (void), ())

READ(-1, ssize_t, read, (int fd, void *data, size_t size), (fd, data, size))
READ(-1, ssize_t, pread64, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
READ(-1, ssize_t, readlinkat, (int folder, const char *path, char *data, size_t size),
     (folder, path, data, size))
READ(-1, ssize_t, readlink, (const char *path, char *data, size_t size), (path, data, size))
READ(-1, ssize_t, getdents64, (int fd, void *data, size_t size), (fd, data, size))
READ(NULL, struct dirent *, readdir64, (DIR *folder), (folder))

WRITE(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size))
WRITE(int, fdatasync, (int fd), (fd))
WRITE(int, fsync, (int fd), (fd))
WRITE(int, ftruncate64, (int fd, off_t size), (fd, size))
// clang-format on

int __real_mkdirat(int folder, const char *path, mode_t mode);
int __wrap_mkdirat(int folder, const char *path, mode_t mode);

// Tracefs fills a new instance with files. Here a folder that the test prepared takes its place.
int __wrap_mkdirat(int folder, const char *path, mode_t mode)
{
    if (strikes("open", EIO))
        return -1;
    return renameat(folder, "prepared", folder, path) == 0 ? 0 : __real_mkdirat(folder, path, mode);
}

int __real_openat64(int folder, const char *path, int flags, ...);
int __wrap_openat64(int folder, const char *path, int flags, ...);
int __wrap_open64(const char *path, int flags, ...);

static int open_or_fail(int folder, const char *path, int flags, va_list rest)
{
    // NOLINTNEXTLINE(*valist.Uninitialized): it misses va_start in all but the first file of a run
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    return strikes("open", EIO) ? -1 : __real_openat64(folder, path, flags, mode);
}

int __wrap_openat64(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_or_fail(folder, path, flags, rest);
    va_end(rest);
    return fd;
}

int __wrap_open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_or_fail(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}
