#include "sampler/sources/mount_table.h"

#include "base/input_limits.h"
#include "base/io.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

void mount_table_open(struct mount_table *table)
{
    *table = (struct mount_table){.fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC),
                                  .is_stale = true};
    mount_table_refresh(table);
}

void mount_table_done(struct mount_table *table)
{
    fd_close(&table->fd);
    buffer_done(&table->text);
}

void mount_table_refresh(struct mount_table *table)
{
    struct pollfd change = {table->fd, POLLPRI, 0};
    table->is_stale |= poll(&change, 1, 0) > 0;
    if (!table->is_stale || table->fd < 0)
        return;
    int result = lseek(table->fd, 0, SEEK_SET) < 0
                     ? -errno
                     : fd_read_all(table->fd, LIMIT_MOUNTINFO_BYTES, &table->text);
    table->is_stale = result < 0;
    table->was_over_limit |= result == -EFBIG;
    if (table->is_stale)
        table->text.size = 0;
    else
        table->version++;
}

bool mount_lines_next(struct slice text, size_t *offset, struct mount_line *mount)
{
    struct parse_error error;
    return mountinfo_next(text, offset, mount, &error) > 0;
}

int mount_path_assign(struct buffer *path, struct slice escaped)
{
    path->size = 0;
    int result = buffer_reserve(path, escaped.size + 1);
    if (result == 0) {
        path->size = mount_path_unescape(escaped, path->data);
        path->data[path->size] = '\0';
    }
    return result;
}

bool mount_is_tmpfs(const struct mount_line *mount)
{
    return slice_equals(mount->type, SLICE("tmpfs")) ||
           slice_equals(mount->type, SLICE("devtmpfs")) ||
           slice_equals(mount->type, SLICE("rootfs"));
}
