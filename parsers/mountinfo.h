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
/*@ requires readable(input);
    assigns *offset, *out, *error;
    ensures \result > 0 ==> \old(*offset) < *offset <= input.size && readable(out->options);
    ensures \result > 0 ==> readable(out->root) && readable(out->point); */
MUST_CHECK int mountinfo_next(struct slice input, size_t *offset, struct mount_line *out,
                              struct parse_error *error);

/*@ requires readable(mount->options) && readable(option);
    assigns \nothing; */
bool mount_has_option(const struct mount_line *mount, struct slice option);

// Undoes the escapes. `path` has room for `escaped.size` bytes; gives how many it now holds.
/*@ requires readable(escaped) && \valid(path + (0 .. escaped.size - 1));
    assigns path[0 .. escaped.size - 1];
    ensures \result <= escaped.size && \initialized(path + (0 .. \result - 1)); */
size_t mount_path_unescape(struct slice escaped, char *path);
