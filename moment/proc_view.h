// A moment as the whole of a /proc: the recorded files, and those that tools need beside them, made
// from what was recorded. docs/commands.md lists them.
#pragma once

#include "moment/moment.h"

#include <sys/types.h>

struct proc_entry {
    const char *path; // within /proc
    enum {
        PROC_FILE,
        PROC_LINK,
        PROC_OWNER
    } type;
    struct slice bytes; // of a link, its target, with a NUL after it
    uid_t uid;          // of PROC_OWNER, which names a task's folder after a file in it
    gid_t gid;
};

// No path comes twice, and none leads through a link. `page_bytes` is the reader's, for what counts
// pages. Stops at the first error.
MUST_CHECK int proc_view_visit(const struct moment *moment, uint64_t page_bytes,
                               int (*visit)(void *context, const struct proc_entry *entry),
                               void *context);
