#include "moment/new_file.h"

#include "base/io.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int new_folders_at(int base, const char *path, mode_t mode)
{
    char copy[PATH_MAX];
    if ((size_t)snprintf(copy, sizeof copy, "%s", path) >= sizeof copy)
        return -ENAMETOOLONG;
    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdirat(base, copy, mode) < 0 && errno != EEXIST)
            return -errno;
        *slash = '/';
    }
    return 0;
}

static mode_t folder_mode(mode_t file_mode)
{
    return file_mode | (file_mode & 0444) >> 2;
}

int new_file_at(int base, const char *path, struct slice bytes, mode_t mode)
{
    int result = new_folders_at(base, path, folder_mode(mode));
    if (result < 0)
        return result;
    int fd = openat(base, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return -errno;
    result = fd_write_all(fd, bytes);
    return close(fd) < 0 && result == 0 ? -errno : result;
}

int new_link_at(int base, const char *path, const char *target, mode_t mode)
{
    int result = new_folders_at(base, path, folder_mode(mode));
    return result == 0 && symlinkat(target, base, path) < 0 ? -errno : result;
}
