// Any INPUT to frames: our snapshots and their segments, anybody's archive or folder of /proc or
// tracefs files, and text traces.
#pragma once

#include "archive/source.h"
#include "base/failure.h"
#include "frame/frame.h"

struct input_options {
    // For foreign input. 0 takes the value from the input, else 100 and 4096.
    uint64_t ticks_per_s;
    uint64_t page_bytes;
    bool snapshots_only;
    // Each may be NULL. `total_bytes` is 0 when it is unknown.
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);
    void *context;
    bool *lacks_end; // may be NULL; set if a snapshot or a segment lacks its end
};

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
