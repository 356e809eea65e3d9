// The files that stand after the frames so far. Streams hold what came since the last key frame.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "frame/frame.h"

struct standing_file {
    enum file_kind kind;
    char *path;
    struct buffer bytes;
};

// Starts zeroed. Each value of a map is an idmap of struct standing_file.
struct file_tree {
    struct idmap standing;
    struct idmap pending;
};

void file_tree_done(struct file_tree *tree);

// As in struct frame_consumer.
MUST_CHECK int file_tree_add(struct file_tree *tree, const struct file_id *id, struct slice bytes);
MUST_CHECK int file_tree_commit(struct file_tree *tree, const struct frame *frame);
void file_tree_abort(struct file_tree *tree);

// Stops at the first error.
MUST_CHECK int file_tree_visit(const struct file_tree *tree,
                               int (*visit)(void *context, const struct standing_file *file),
                               void *context);

// NULL if it does not stand.
const struct standing_file *file_tree_find(const struct file_tree *tree, const struct file_id *id);
