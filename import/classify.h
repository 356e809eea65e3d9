// What a path in anybody's archive may be, whatever stands before it.
#pragma once

#include "archive/path.h"
#include "frame/file_id.h"

#define CAPTURE_SETTINGS_NAME "getconf.txt"

enum tree_kind {
    TREE_PROC,
    TREE_CPUFREQ,
    TREE_CGROUP, // `id.event` is the folder under sys/fs/cgroup, with a slash at each end
    TREE_TRACEFS,
    TREE_LOOSE_TRACE, // one text trace, such as boot.trace; `root` is its whole path
    TREE_LOG,         // one log that may tell of kills; `root` is its whole path
    TREE_SETTINGS,    // of the capture script; `id` means nothing
};

struct classified {
    enum tree_kind tree;
    struct slice root; // where that tree begins: empty, or with a final slash
    struct file_id id;
};

// The slices point into `path`.
bool classify_path(struct slice path, struct classified *out);

// Whether it is a compressed file that may hold files which classify_path knows.
bool classify_is_packed(struct slice path);

bool classify_is_named_proc(struct slice root);
bool classify_is_named_like_a_log(struct slice path);
