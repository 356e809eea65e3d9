// The files that stood at one sample.
#pragma once

#include "engine/sink.h"
#include "frame/file_tree.h"

// Starts zeroed, and must not move.
struct moment {
    struct manifest manifest;
    struct frame frame; // without its notes
    struct file_tree tree;
    bool is_narrowed;
    struct idmap shown; // by pid, if it is narrowed
};

void moment_done(struct moment *moment);

// Each frame brings the moment up to its time.
struct frame_consumer moment_consumer(struct moment *moment);

// Leaves out the processes that this sink is not told of. It must have each frame first.
struct sink moment_narrowing_sink(struct moment *moment);
