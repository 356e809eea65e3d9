// The three entries that a snapshot adds to the kernel's files: manifest, frame and end.
// Printing replaces `text`. Parsing gives -EINVAL for text that is damaged.
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

// Where a snapshot belongs in its recording.
struct placement {
    uint64_t recording_ns; // the recording's start; with the boot id, this names it
    uint64_t segment;      // 0 unless it is one of a rotating series
    uint64_t start_ns;
    uint64_t first_frame;
};

struct manifest_entry {
    uint64_t format;
    struct placement placement;
    struct manifest manifest;
};

MUST_CHECK int manifest_entry_print(const struct manifest *manifest,
                                    const struct placement *placement, struct buffer *text);

// -ENOTSUP, with only `format` filled in, if that is newer than ours.
MUST_CHECK int manifest_entry_parse(struct slice text, struct manifest_entry *entry);

// The key that keeps two snapshots from being joined, or NULL.
const char *manifest_difference(const struct manifest *a, const struct manifest *b);

// Whether they agree in everything, even in what may change between segments.
bool manifest_is_same(const struct manifest *a, const struct manifest *b);

struct frame_entry {
    struct frame frame;
    bool aborted; // the recorder gave the frame up, and its files are void
    uint64_t recording_ns;
    uint64_t files_checksum;
};

struct note_list {
    LIST(struct frame_note) notes;
};

MUST_CHECK int frame_entry_print(const struct frame_entry *entry, struct buffer *text);

// The frame's notes are kept in `storage` and point into `text`.
MUST_CHECK int frame_entry_parse(struct slice text, struct note_list *storage,
                                 struct frame_entry *entry);

// A frame's files_checksum is the sum of these, so the order of its files does not matter.
uint64_t frame_file_checksum(struct slice path, struct slice bytes);

struct end_entry {
    uint64_t next_frame;
    uint64_t last_start_ns;
    bool continued; // by another segment
    bool holds_kill;
};

MUST_CHECK int end_entry_print(const struct end_entry *entry, struct buffer *text);
MUST_CHECK int end_entry_parse(struct slice text, struct end_entry *entry);
