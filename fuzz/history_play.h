// Gives a scenario's frames to a consumer, as a recorder would.
#pragma once

#include "fuzz/history_builder.h"

struct playing {
    const char *boot_id; // NULL for none
    size_t first_frame;
    uint64_t shuffle_seed; // 0 leaves each frame's files in order
};

int scenario_play(const struct scenario *scenario, struct playing how, struct frame_consumer to);
int made_frame_play(const struct made_frame *made, uint64_t *shuffle_seed,
                    struct frame_consumer to);

// Appends a whole snapshot, in which a reader can seek to each key frame.
void scenario_write(const struct scenario *scenario, struct buffer *snapshot);
