// Two system calls whose wrappers differ between glibc and musl.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

// Fills `entries` with struct dirent, as much as fits. Gives the bytes, or -1 and errno.
static inline ssize_t folder_read_entries(int fd, void *entries, size_t size)
{
#ifdef __GLIBC__
    return getdents64(fd, entries, size);
#else
    return getdents(fd, entries, size);
#endif
}

#ifndef STATX_TYPE // musl before 1.2.5
#include <linux/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline int statx(int folder, const char *path, int flags, unsigned mask, struct statx *out)
{
    return (int)syscall(SYS_statx, folder, path, flags, mask, out);
}
#endif
