// Frames to the bytes of one snapshot. After an error, every later call gives it again.
#pragma once

#include "base/output.h"
#include "snapshot/format/entries.h"

struct writer;

// Nothing reaches `output` before the first file or commit.
MUST_CHECK int writer_new(struct output output, bool compress, const struct manifest *manifest,
                          const struct placement *placement, struct writer **out);

// Before the first file: takes now the memory that compression would take gradually.
MUST_CHECK int writer_warm_up(struct writer *writer);

// After writer_finish: begins another snapshot, to the same output and in the same memory.
MUST_CHECK int writer_restart(struct writer *writer, const struct manifest *manifest,
                              const struct placement *placement);

// Writes nothing, so without writer_finish the snapshot lacks its end.
void writer_free(struct writer *writer);

// Before the first file of a key frame: a zstd frame begins here, which a reader can seek to.
MUST_CHECK int writer_begin_key_frame(struct writer *writer);

MUST_CHECK int writer_file(struct writer *writer, const struct file_id *id, struct slice bytes);

// The writer numbers frames itself. The frame is in the output when this returns.
MUST_CHECK int writer_commit(struct writer *writer, const struct frame *frame);
void writer_abort(struct writer *writer);

// The end will say so.
void writer_note_kill(struct writer *writer);

// The end is a zstd frame of its own, so that it can be read without the rest.
MUST_CHECK int writer_finish(struct writer *writer, bool continued);

uint64_t writer_next_frame(const struct writer *writer);
