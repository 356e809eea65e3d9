// Where a recording goes: one snapshot, standard output, or rotating segments.
#pragma once

#include "base/failure.h"
#include "frame/frame.h"

struct store_options {
    const char *path; // "-" is standard output; compressed unless it ends in .tar
    bool force;       // replace a file that exists
    bool sync;        // fdatasync each frame
    // With either, segments are written and the oldest are deleted.
    uint64_t keep_ns;    // at least, while the disk has room
    uint64_t keep_bytes; // at most
};

struct store;

// `failure` must outlive the store: every later error is described there too.
MUST_CHECK int store_open(const struct store_options *options, struct failure *failure,
                          struct store **out);
void store_free(struct store *store);

// A frame is in the file when its commit returns.
struct frame_consumer store_consumer(struct store *store);

// Call before the first file of each key frame, with its start time: a segment may begin here.
MUST_CHECK int store_begin_key_frame(struct store *store, uint64_t start_ns);

// Marks the recording as ended in good order and closes the file.
MUST_CHECK int store_finish(struct store *store);

// Whether segments have been deleted early because the disk is nearly full.
bool store_is_short_of_room(const struct store *store);

uint64_t store_bytes_written(const struct store *store);
const char *store_current_path(const struct store *store);
