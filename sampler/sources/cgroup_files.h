// Reads the memory files of the cgroups that a tree follows, and sends those that changed.
#pragma once

#include "sampler/sources/cgroup_tree.h"
#include "sampler/sources/source_frame.h"

// For a sample. With `exact`, a cgroup is read in full even if its usage stands still.
void cgroup_files_take(struct cgroup_tree *tree, bool exact, struct source_frame *frame);

// Between samples: only the cgroups that have counted a kill, with their ancestors, before they can
// be removed. With `look_at_all`, not only those of which inotify has told.
void cgroup_files_take_kills(struct cgroup_tree *tree, bool look_at_all,
                             struct source_frame *frame);
