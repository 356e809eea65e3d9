// Finds the /proc roots and tracefs trees among the files of foreign inputs.
#pragma once

#include "import/classify.h"
#include "snapshot/read/opened_input.h"

struct found {
    struct classified is;
    const struct spooled *file;
};

// The files of one kind of tree under one root, in order of id.
struct tree {
    const struct opened_input *input;
    size_t part;
    enum tree_kind kind;
    struct slice root;
    const struct found *files;
    size_t count;
};

// For "%s: %.*s": the input's name and the root's.
#define TREE_NAME(tree)                                                                            \
    (tree)->input->name, (int)MAX((tree)->root.size, 1), (tree)->root.size ? (tree)->root.data : "."

// Starts zeroed. Trees are in order of input, part, kind and root.
struct tree_index {
    LIST(struct found) files;
    LIST(struct tree) trees;
};

MUST_CHECK int tree_index_take(struct tree_index *tree_index, const struct read_context *reading,
                               const struct spool *spool, const struct opened_input *inputs,
                               size_t count);
void tree_index_done(struct tree_index *tree_index);

// The tree of that kind whose root holds `proc`, or NULL.
const struct tree *tree_index_find_beside(const struct tree_index *tree_index,
                                          const struct tree *proc, enum tree_kind kind);

// Its first file of that kind that is not empty, or NULL.
const struct spooled *tree_file(const struct tree *tree, enum file_kind kind);

int file_id_compare(const struct file_id *a, const struct file_id *b);
