// Runs INPUTs through the engine, for every command that reads them.
#pragma once

#include "cli/arguments.h"
#include "engine/engine.h"

struct playback {
    const char *const *inputs;
    size_t input_count;
    struct sink sink;
    struct failure *failure; // shared with the sink's output, so that one message is given
    // Optional: called when the sink has had all of a frame.
    int (*frame_done)(void *context, const struct frame *frame);
    // Optional: called before a window's first frame. The whole recording began at `origin_ns`, and
    // `shift_ns` leads from that frame's boot to the same clock.
    void (*set_origin)(void *context, uint64_t origin_ns, int64_t shift_ns);
    void *context;
    const struct sink *second_sink;      // optional
    const struct frame_consumer *frames; // optional: gets the window's frames, but unfiltered
    bool takes_one_boot;

    struct engine_stats stats; // filled in, after a failure too
    bool lacks_end; // the same: a snapshot or a segment was cut short or is still being written
};

// Takes the input options, the window and the filters from `arguments`, shows progress, finishes
// the sink and warns of what could not be used. Returns an exit status, having said what is wrong.
// After damage the sink has had the frames before it, and stats.frames tells whether there were
// any.
MUST_CHECK int playback_run(const struct arguments *arguments, struct playback *playback);
