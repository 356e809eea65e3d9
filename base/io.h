// Descriptors: the one place that handles EINTR and short transfers.
#pragma once

#include "base/buffer.h"

#include <errno.h>
#include <sys/types.h>

// Makes a call that gives a count, again for as long as a signal interrupts it.
#define UNINTERRUPTED(call)                                                                        \
    __extension__({                                                                                \
        ssize_t count_;                                                                            \
        while ((count_ = (call)) < 0 && errno == EINTR) {                                          \
        }                                                                                          \
        count_;                                                                                    \
    })

// Closes `*fd` unless it is negative, and sets it to -1.
void fd_close(int *fd);

// Hands a descriptor on from a variable that would close it.
static inline int fd_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

// One read. Gives the count or a negative errno.
MUST_CHECK ssize_t fd_read(int fd, void *data, size_t size);

// Replaces `buffer` with the rest of the file. -EFBIG past `max_bytes`.
MUST_CHECK int fd_read_all(int fd, size_t max_bytes, struct buffer *buffer);

// The same for `path` under `directory`, which may be AT_FDCWD.
MUST_CHECK int file_read_at(int directory, const char *path, size_t max_bytes,
                            struct buffer *buffer);

MUST_CHECK int fd_write_all(int fd, struct slice bytes);
