// Our own mounts, read again when the kernel says that they have changed.
#pragma once

#include "base/buffer.h"
#include "parsers/mountinfo.h"

struct mount_table {
    int fd;
    bool is_stale;
    bool was_over_limit;
    uint64_t version; // counts readings
    struct buffer text;
};

// The table is empty if it cannot be read.
void mount_table_open(struct mount_table *table);
void mount_table_done(struct mount_table *table);
void mount_table_refresh(struct mount_table *table);

// The next line of any mountinfo that is understood. `*offset` starts at 0.
bool mount_lines_next(struct slice text, size_t *offset, struct mount_line *mount);

// Replaces `path` by the unescaped one, with a NUL after it, outside `size`.
MUST_CHECK int mount_path_assign(struct buffer *path, struct slice escaped);

bool mount_is_tmpfs(const struct mount_line *mount);
