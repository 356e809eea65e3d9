// A stretch of a recording that has no samples.
#pragma once

#include "frame/frame.h"

struct gap {
    uint64_t from_ns; // the last sample before it
    uint64_t to_ns;   // the first after it
    enum gap_cause cause;
};

// Finds gaps in the recorder's notes, and between segments. Starts zeroed.
struct gap_finder {
    bool has_sample;
    uint64_t sample_ns;
    uint64_t next_number;
    bool is_pending; // the next sample ends a gap
    enum gap_cause cause;
};

void gap_finder_take_manifest(struct gap_finder *finder, const struct manifest *before,
                              const struct manifest *now);

// Whether the frame ends a gap.
bool gap_finder_take_frame(struct gap_finder *finder, const struct manifest *manifest,
                           const struct frame *frame, struct gap *gap);
