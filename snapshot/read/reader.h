// Our snapshots among the inputs, joined in order of time and pulled a frame at a time.
#pragma once

#include "snapshot/read/entry_order.h"

// Starts zeroed but for `reading`, `spool` and `snapshots`, and must not move.
struct reader {
    struct read_context reading;
    struct spool *spool;
    struct snapshots snapshots;

    struct decoder decoder;
    struct entry_order entries;
    size_t next_snapshot;
    uint64_t seek_ns; // in the next snapshot
    int error;        // stays until the next seek
};

// Puts the snapshots in order, or says why they cannot be joined.
MUST_CHECK int reader_begin(struct reader *reader);
void reader_done(struct reader *reader);

// Gives one frame to `consumer` and returns 1, or 0 at the end. Before the first frame, before the
// first after a seek, and whenever another holds, the consumer gets the manifest.
MUST_CHECK int reader_next(struct reader *reader, const struct frame_consumer *consumer);

// The next frame will be a key frame at or before `ts_ns` in the boot of `boot`, or else that
// boot's first. With NULL, or a boot that begins no input, it is the first of all. It is a near one
// in a file that the recorder wrote and in a folder; other archives start over. A pipe stays where
// it is, and gives -ESPIPE if that is too late.
MUST_CHECK int reader_seek(struct reader *reader, const struct manifest *boot, uint64_t ts_ns);

// Before any reader_next: gives the first frame and the last few of each boot, some perhaps twice.
// Pipes, and what is damaged, are left out in silence.
MUST_CHECK int reader_skim(struct reader *reader, const struct frame_consumer *consumer);

// The manifest of each snapshot in order, then NULL.
const struct manifest *reader_manifest(const struct reader *reader, size_t index);
