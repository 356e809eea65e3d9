// The folders under sys/fs/cgroup beside a /proc root, as the numbered cgroups of a frame.
#pragma once

#include "import/import.h"

// Gives each folder a number, which is the same in every sample.
MUST_CHECK int cgroup_trees_number(struct tree_index *tree_index);

// `tree` may be NULL.
MUST_CHECK int cgroup_tree_give(struct import *import, const struct tree *tree);
