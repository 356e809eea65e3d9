// /proc/PID/mountinfo.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

// The paths keep their octal escapes, so they hold no blank and no newline.
struct mount_line {
    uint32_t major;
    uint32_t minor;
    struct slice root; // the folder of the file system that is mounted
    struct slice point;
    struct slice type;
    struct slice options; // the file system's own
};

// `*offset` starts at 0.
MUST_CHECK int mountinfo_next(struct slice input, size_t *offset, struct mount_line *out,
                              struct parse_error *error);

bool mount_has_option(const struct mount_line *mount, struct slice option);

// Undoes the escapes. `path` has room for `escaped.size` bytes; gives how many it now holds.
size_t mount_path_unescape(struct slice escaped, char *path);
