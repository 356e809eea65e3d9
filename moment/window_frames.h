// Passes on only the frames of a window. The first is made a key frame of the files that stand
// then, so whatever follows sees a recording that began there.
#pragma once

#include "frame/file_tree.h"
#include "moment/window.h"

// What stops the producer when the window is over.
#define WINDOW_OVER (-ECANCELED)

// Starts zeroed but for the first three.
struct window_frames {
    struct window *window;
    struct frame_consumer next;
    struct failure *failure;

    bool has_opened;
    bool is_over;

    struct manifest manifest;
    bool owes_manifest;
    bool is_passing;
    bool gave_key;
    bool gave_events; // of a frame before the window
    uint64_t frames_given;
    uint64_t watermark_ns;
    struct file_tree tree;
};

void window_frames_done(struct window_frames *frames);
struct frame_consumer window_frames_consumer(struct window_frames *frames);
