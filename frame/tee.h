// Gives each frame to several consumers, in the order in which they were added.
#pragma once

#include "frame/frame.h"

#define FRAME_TEE_MOST 4

// Starts zeroed. The first error stops a call, and later consumers do not get it.
struct frame_tee {
    struct frame_consumer consumers[FRAME_TEE_MOST];
    size_t count;
};

void frame_tee_add(struct frame_tee *tee, struct frame_consumer consumer);
struct frame_consumer frame_tee_consumer(struct frame_tee *tee);
