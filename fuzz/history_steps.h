// What the steps of a script act on.
#pragma once

#include "fuzz/history_builder.h"
#include "fuzz/history_ftrace.h"

struct builder {
    struct scenario *scenario;
    struct model model;
    struct made_files overlay; // files that the script wrote or removed itself
    struct made_files sent;
    struct model sent_model;
    LIST(struct frame_note) notes;
    victim_list logged_kills; // for the next frame
    struct tracer tracer;
    uint64_t now_ns;
    uint64_t births;
    uint64_t next_number;
    bool needs_key;
};

static inline struct model_process *process_of(struct builder *builder, uint64_t pid)
{
    return &builder->model.processes[(pid - 1) % MODEL_PROCESSES];
}

void steps_run(struct builder *builder, struct slice script);

// The step that makes a frame. "KIND LAG" is key, delta, complete, extra, on-demand or aborted, and
// the watermark's lag in microseconds.
void step_sample(struct builder *builder, struct slice line);
