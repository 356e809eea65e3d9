// Where a recording goes: one snapshot, standard output, or rotating segments.
#pragma once

#include "base/failure.h"
#include "frame/frame.h"

struct snapshot_output_options {
    const char *path; // "-" is standard output; compressed unless it ends in .tar
    bool force;       // replace a file that exists
    bool sync;        // fdatasync each frame
    // With either, segments are written and the oldest are deleted.
    uint64_t keep_ns;    // at least, while the disk has room
    uint64_t keep_bytes; // at most
};

struct snapshot_output;

// `failure` must outlive the store: every later error is described there too.
MUST_CHECK int snapshot_output_open(const struct snapshot_output_options *options,
                                    struct failure *failure, struct snapshot_output **out);
void snapshot_output_free(struct snapshot_output *store);

// A frame is in the file when its commit returns.
struct frame_consumer snapshot_output_consumer(struct snapshot_output *store);

// Call before the first file of each key frame, with its start time: a segment may begin here.
MUST_CHECK int snapshot_output_begin_key_frame(struct snapshot_output *store, uint64_t start_ns);

// Marks the recording as ended in good order and closes the file.
MUST_CHECK int snapshot_output_finish(struct snapshot_output *store);

// Whether segments have been deleted early because the disk is nearly full.
bool snapshot_output_is_short_of_room(const struct snapshot_output *store);

uint64_t snapshot_output_bytes_written(const struct snapshot_output *store);
const char *snapshot_output_current_path(const struct snapshot_output *store);
