// What a process holds in open memfd, tmpfs and deleted files.
#pragma once

#include "engine/process_state.h"

// Sets the three metrics, and each descriptor's `has_size`. A file that is open twice counts once.
MUST_CHECK int open_files_set_metrics(struct metric_values *metrics, struct process_state *state,
                                      const struct manifest *manifest);
