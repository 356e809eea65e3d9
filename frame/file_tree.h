// The files that stand after the frames so far. Streams hold what came since the last key frame.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "frame/frame.h"

struct standing_file {
    struct file_id id;
    char *path;
    struct buffer bytes;
    bool is_note; // a count of entries or a failed read stands here, and no file; it is not visited
    struct frame_note note;
    uint64_t unsampled_ns; // when it was read, if only extra frames have brought it; else 0
};

// Starts zeroed. Each value of a map is an idmap of struct standing_file.
struct file_tree {
    struct idmap standing;
    struct idmap pending;
    // As in the engine from trace level 1: a file stands on while the machine is too short of
    // memory or descriptors to read it, and while its process is stuck.
    bool outlasts_trouble;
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

// Drops the files of every process whose pid is not in the map.
void file_tree_keep_processes(struct file_tree *tree, const struct idmap *pids);

void file_tree_drop_streams(struct file_tree *tree);

// Starts zeroed.
struct frame_notes {
    LIST(struct frame_note) list;
};

void frame_notes_done(struct frame_notes *notes);

// Gives each file to `consumer`, and adds the notes that stand to `notes` unless that is NULL.
// Together they make a key frame.
MUST_CHECK int file_tree_give(const struct file_tree *tree, const struct frame_consumer *consumer,
                              struct frame_notes *notes);

// The same for the files of the frame that has not been committed.
MUST_CHECK int file_tree_give_pending(const struct file_tree *tree,
                                      const struct frame_consumer *consumer);

// Adds a NOTE_READ_AT for each process that only extra frames have brought.
MUST_CHECK int file_tree_note_unsampled(const struct file_tree *tree, struct frame_notes *notes);
