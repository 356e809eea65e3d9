// Builds valid frames from a script, as the sampler would from a kernel on which it happened.
// corpora/history/ has examples; the steps are the table in history_steps.c.
#pragma once

#include "frame/frame.h"
#include "fuzz/history_model.h"

#define SCENARIO_MAX_FRAMES 24

struct made_frame {
    struct frame frame;
    bool is_aborted;
    struct made_files files;
    LIST(struct frame_note) notes;
    struct model model; // what the /proc files up to here stand for
};

struct scenario {
    struct manifest manifest;
    bool is_compressed;
    struct made_frame frames[SCENARIO_MAX_FRAMES];
    size_t frame_count;
    struct builder *builder;
};

// Borrows from `script`.
struct scenario *scenario_new(struct slice script);
void scenario_free(struct scenario *scenario);
