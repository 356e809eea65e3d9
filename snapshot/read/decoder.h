// The entries of our snapshots to checked frames. Snapshots that follow each other are joined.
#pragma once

#include "frame/boot.h"
#include "snapshot/format/entries.h"
#include "snapshot/format/layout.h"
#include "snapshot/read/read_context.h"

// The entry does not fit yet, and nothing was done with it: others may be still to come.
#define DECODER_OUT_OF_TURN 1

// Starts zeroed but for `reading`.
struct decoder {
    const struct read_context *reading;
    struct note_list notes;
    struct manifest_entry opening; // of the present snapshot
    const char *name;
    bool begun;
    bool ended;
    bool sorted;
    bool needs_key;
    bool boot_has_frames;
    bool has_gap; // before the next frame
    enum gap_cause gap_cause;
    uint64_t frames_given; // of any snapshot
    uint64_t last_start_ns;
    uint64_t next_frame;

    struct {
        bool has_files;
        uint64_t bytes;
        uint64_t known_checksum;
        uint64_t unknown_checksum;
    } open_frame;
};

void decoder_done(struct decoder *decoder);

// After an error: the consumer is told, if it has had any of the frame's files.
void decoder_abort_open_frame(struct decoder *decoder);

// Parses a manifest and describes what is wrong with it.
MUST_CHECK int decoder_parse_manifest(const char *name, struct slice text,
                                      struct manifest_entry *entry, struct failure *failure);

// `name` is for messages, and is borrowed until the next snapshot has begun.
MUST_CHECK int decoder_begin_snapshot(struct decoder *decoder, const char *name,
                                      const struct manifest_entry *opening);

// Right after that, where the frames before this key frame are passed over.
void decoder_skip_to(struct decoder *decoder, uint64_t frame);

// Any entry but a manifest.
MUST_CHECK int decoder_take(struct decoder *decoder, const struct entry_name *entry,
                            struct slice bytes);

// Promises that the rest comes in order. From here on, an entry out of turn is damage.
void decoder_expect_order(struct decoder *decoder);

// Warns if the end is missing.
void decoder_end_snapshot(struct decoder *decoder);
