// One frame of a snapshot to files.
#pragma once

#include "import/input.h"

// Writes `folder`/proc and `folder`/sys as they stood after `frame`. Neither may exist, and nothing
// is written unless that frame and those it builds on are whole.
MUST_CHECK int extract_frame(const char *const *paths, size_t count,
                             const struct input_options *options, uint64_t frame,
                             const char *folder, struct failure *failure, uint64_t *files_written);
