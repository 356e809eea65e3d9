// Where a recording goes: one snapshot, standard output, or rotating segments.
#pragma once

#include "base/failure.h"
#include "frame/frame.h"

struct snapshot_output_options {
    const char *path; // "-" is standard output; compressed unless it ends in .tar
    bool force;       // replace a file that exists
    bool sync;        // fdatasync each frame
    // With any of these, segments are written and the oldest are deleted.
    uint64_t keep_ns;    // at least, while the disk has room
    uint64_t keep_bytes; // at most, besides what crashed runs left
    uint64_t max_bytes;  // at most, in all
};

static inline bool snapshot_output_rotates(const struct snapshot_output_options *options)
{
    return options->keep_ns > 0 || options->keep_bytes > 0 || options->max_bytes > 0;
}

struct snapshot_output;

// `failure` must outlive it: every later error is described there too.
MUST_CHECK int snapshot_output_open(const struct snapshot_output_options *options,
                                    struct failure *failure, struct snapshot_output **out);
void snapshot_output_free(struct snapshot_output *output);

// A frame is in the file when its commit returns, unless segments have met a full disk. Its rest
// then waits in memory, and no other should be given until snapshot_output_retry has written that.
struct frame_consumer snapshot_output_consumer(struct snapshot_output *output);

bool snapshot_output_is_waiting(const struct snapshot_output *output);
MUST_CHECK int snapshot_output_retry(struct snapshot_output *output);

// The present segment holds a kill, and is to outlive its turn.
void snapshot_output_note_kill(struct snapshot_output *output);

// Call before the first file of each key frame, with its start time: a segment may begin here.
MUST_CHECK int snapshot_output_begin_key_frame(struct snapshot_output *output, uint64_t start_ns);

// Marks the recording as ended in good order and closes the file.
MUST_CHECK int snapshot_output_finish(struct snapshot_output *output);

// Whether segments have been deleted early because the disk is nearly full.
bool snapshot_output_is_short_of_room(const struct snapshot_output *output);

uint64_t snapshot_output_bytes_written(const struct snapshot_output *output);
const char *snapshot_output_current_path(const struct snapshot_output *output);
