// Builds valid frames from a script, as the sampler would from a kernel on which it happened.
// corpora/history/ has examples; the steps are the table in history_steps.c.
#pragma once

#include "frame/frame.h"
#include "fuzz/history_model.h"

#define SCENARIO_MAX_FRAMES 24

typedef LIST(struct model_process) victim_list; // as they were when they were killed

struct made_frame {
    struct frame frame;
    bool is_aborted;
    struct made_files files;
    LIST(struct frame_note) notes;
    victim_list logged_kills;
    struct model model; // what the /proc files up to here stand for
};

// So far from the start of a frame.
struct window_end {
    uint64_t frame; // counts round and round
    int64_t offset_ns;
};

struct scenario {
    struct manifest manifest;
    bool is_compressed;
    struct made_frame frames[SCENARIO_MAX_FRAMES];
    size_t frame_count;
    uint64_t kills;            // in all
    uint64_t unchecked_scopes; // a bit for each file_scope where the script went behind the model
    bool unchecked_kinds[FILE_KIND_COUNT]; // the same by kind
    struct window_end window[2];
    struct builder *builder;
};

static inline bool scenario_models(const struct scenario *scenario, enum file_scope scope)
{
    return !(scenario->unchecked_scopes & BIT(scope));
}

// Borrows from `script`.
struct scenario *scenario_new(struct slice script);
void scenario_free(struct scenario *scenario);
