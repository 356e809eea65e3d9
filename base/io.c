#include "base/io.h"

#include <fcntl.h>
#include <unistd.h>

#define READ_STEP_BYTES 4096

void fd_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

ssize_t fd_read(int fd, void *data, size_t size)
{
    ssize_t count = UNINTERRUPTED(read(fd, data, size));
    return count < 0 ? -errno : count;
}

int fd_read_all(int fd, size_t max_bytes, struct buffer *buffer)
{
    buffer->size = 0;
    while (buffer->size <= max_bytes) {
        int result = buffer_reserve(buffer, READ_STEP_BYTES);
        if (result < 0)
            return result;
        ssize_t count = fd_read(fd, buffer->data + buffer->size, buffer->capacity - buffer->size);
        if (count <= 0)
            return (int)count;
        buffer->size += (size_t)count;
    }
    return -EFBIG;
}

int file_read_at(int directory, const char *path, size_t max_bytes, struct buffer *buffer)
{
    CLEANUP(fd_close) int fd = openat(directory, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return fd < 0 ? -errno : fd_read_all(fd, max_bytes, buffer);
}

int fd_write_all(int fd, struct slice bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = UNINTERRUPTED(write(fd, bytes.data + done, bytes.size - done));
        if (count < 0)
            return -errno;
        done += (size_t)count;
    }
    return 0;
}
