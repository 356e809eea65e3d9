// One moment to files.
#pragma once

#include "frame/file_tree.h"
#include "import/input.h"

// Writes proc/ and the other top folders into `folder`, which must have none of them yet.
MUST_CHECK int extract_tree(const struct file_tree *tree, const char *folder,
                            struct failure *failure, uint64_t *files_written);

// The same for the tree as it stood after `frame`. Nothing is written unless that frame and those
// it builds on are whole.
MUST_CHECK int extract_frame(const char *const *paths, size_t count,
                             const struct input_options *options, uint64_t frame,
                             const char *folder, struct failure *failure, uint64_t *files_written);
