// Any INPUT to frames: our snapshots and their segments, anybody's archive or folder of /proc or
// tracefs files, and text traces.
#pragma once

#include "snapshot/read/read_context.h"

// "-" is standard input. A snapshot that only lacks its end is a warning. On damage, the consumer
// has had every frame before it. `failure` names the file and the cause, unless it was the
// consumer that failed. A foreign zip's dates are read in the process's time zone.
MUST_CHECK int input_read(const char *const *paths, size_t count,
                          const struct input_options *options,
                          const struct frame_consumer *consumer, struct failure *failure);

// The same for one input that is no file. `name` is for messages.
MUST_CHECK int input_read_source(struct source source, const char *name,
                                 const struct input_options *options,
                                 const struct frame_consumer *consumer, struct failure *failure);

// Whether `folder` is a folder that, as an input, would read the existing file at `path`.
bool input_folder_reads(const char *folder, const char *path);
