// The machine's files under measured/: the use of tmpfs mounts, and COMMAND's outcome.
#pragma once

#include "engine/file_set.h"
#include "engine/subjects.h"
#include "frame/frame.h"
#include "parsers/parse_error.h"

struct mount_list {
    LIST(struct mount) mounts; // in order of path
    struct buffer paths;
};

// Starts zeroed.
struct measured {
    struct file_set files;
    uint64_t arrived_kinds; // in the open frame
    struct mount_list arrived;
    struct mount_list shown;
    struct command_outcome command;
};

static inline bool measured_has_kind(enum file_kind kind)
{
    return kind == FILE_TMPFS_USE || kind == FILE_COMMAND_OUTCOME;
}

void measured_done(struct measured *measured);
MUST_CHECK int measured_file(struct measured *measured, enum file_kind kind, struct slice bytes,
                             struct parse_error *error);

// What it gives lasts until the next frame's files.
void measured_commit(struct measured *measured, const struct frame *frame,
                     struct mount_view *mounts, const struct command_outcome **command);
void measured_abort(struct measured *measured);
