// A small disk, and system calls that fail, by way of the linker's --wrap.
#include "tests/unit/scenes/input/play.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define NAMED(error)                                                                               \
    {                                                                                              \
        error, #error                                                                              \
    }

static const struct {
    int error;
    const char *name;
} errors[] = {NAMED(E2BIG),   NAMED(EACCES), NAMED(EBADMSG), NAMED(EBUSY),  NAMED(ECANCELED),
              NAMED(EEXIST),  NAMED(EFBIG),  NAMED(EINVAL),  NAMED(EIO),    NAMED(EMFILE),
              NAMED(ENFILE),  NAMED(ENOENT), NAMED(ENOLCK),  NAMED(ENOMEM), NAMED(ENOSPC),
              NAMED(ENOTSUP), NAMED(EPERM),  NAMED(ESPIPE),  NAMED(ESRCH),  NAMED(EISDIR)};

static struct {
    const char *call;
    const char *path; // the end of it, for open
    int error;
    int64_t spared; // calls that pass first
    int64_t times;
} fault;
static int64_t disk_bytes; // 0 for the real disk
static int64_t quota_bytes;

const char *errno_name(int error)
{
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].error == error)
            return errors[i].name;
    return "another error";
}

void forget_faults(void)
{
    fault.call = NULL;
    disk_bytes = quota_bytes = 0;
}

// fail CALL ERROR
static void play_fail(void)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(errors) && !slice_equals(word_text(1), slice_of(errors[i].name)))
        i++;
    assert_slice_equal(word_text(1), slice_of(errors[i].name));
    fault.call = scene_string(word_text(0));
    fault.path = scene_string(given_text("of", SLICE("")));
    fault.error = errors[i].error;
    fault.spared = given_number("after", 0);
    fault.times = given_number("times", INT64_MAX);
}

// The room for the files in the scene's folder. A quota is a limit that statvfs does not show.
static void play_disk(void)
{
    disk_bytes = given_number("size", disk_bytes);
    quota_bytes = given_number("quota", 0);
}

const struct verb fault_verbs[] = {{"fail", play_fail}, {"disk", play_disk}, {0}};

static bool fails(const char *call, const char *path)
{
    if (!fault.call || strcmp(fault.call, call) != 0 ||
        !slice_ends_with(slice_of(path), slice_of(fault.path)) || fault.spared-- > 0 ||
        fault.times-- <= 0)
        return false;
    errno = fault.error;
    return true;
}

static int64_t room_under(int64_t limit)
{
    DIR *folder = opendir(".");
    struct stat status;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (stat(entry->d_name, &status) == 0 && S_ISREG(status.st_mode))
            limit -= status.st_size;
    if (folder)
        closedir(folder);
    return MAX(limit, 0);
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, bugprone-macro-parentheses)
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(int, open64, const char *path, int flags, mode_t mode)
{
    return fails("open", path) ? -1 : __real_open64(path, flags, mode);
}

WRAP(ssize_t, read, int fd, void *data, size_t size)
{
    return fails("read", "") ? -1 : __real_read(fd, data, size);
}

WRAP(ssize_t, pread64, int fd, void *data, size_t size, off_t offset)
{
    return fails("pread", "") ? -1 : __real_pread64(fd, data, size, offset);
}

WRAP(ssize_t, write, int fd, const void *data, size_t size)
{
    if (fails("write", ""))
        return -1;
    int64_t limit = quota_bytes ? quota_bytes : disk_bytes;
    size_t room = limit ? (size_t)room_under(limit) : size;
    errno = ENOSPC;
    return room == 0 && size > 0 ? -1 : __real_write(fd, data, MIN(size, room));
}

WRAP(int, fstatvfs64, int fd, struct statvfs *status)
{
    (void)fd;
    int64_t size = disk_bytes ? disk_bytes : (int64_t)GIB;
    *status = (struct statvfs){
        .f_frsize = 1, .f_blocks = (fsblkcnt_t)size, .f_bavail = (fsblkcnt_t)room_under(size)};
    return fails("statvfs", "") ? -1 : 0;
}

// No scene waits for a real disk.
WRAP(int, fdatasync, int fd)
{
    (void)fd;
    return fails("fdatasync", "") ? -1 : 0;
}

WRAP(int, fsync, int fd)
{
    (void)fd;
    return fails("fsync", "") ? -1 : 0;
}

WRAP(int, fchmod, int fd, mode_t mode)
{
    return fails("fchmod", "") ? -1 : __real_fchmod(fd, mode);
}

WRAP(int, flock, int fd, int operation)
{
    return fails("flock", "") ? -1 : __real_flock(fd, operation);
}

WRAP(int, unlink, const char *path)
{
    return fails("unlink", path) ? -1 : __real_unlink(path);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl*, bugprone-macro-parentheses)
