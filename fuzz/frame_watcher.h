// Stands before the engine, and holds a reader to what frame.h promises.
#pragma once

#include "frame/file_tree.h"

// The caller sets `engine`, and zeroes the rest.
struct frame_watcher {
    struct frame_consumer engine;
    struct file_tree tree;
    bool has_manifest;
    bool needs_key;
    bool has_files;
};

struct frame_consumer frame_watcher_consumer(struct frame_watcher *watcher);

// Checks what stands at the end, and frees it.
void frame_watcher_finish(struct frame_watcher *watcher);
