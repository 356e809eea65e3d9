// Plays the engine's part: made-up processes in, a sink's calls out.
#pragma once

#include "engine/sink.h"

#define STAGE_START_NS (1000 * NS_PER_S)

struct stage {
    struct sink sink;
    uint64_t now_ns; // of the next sample
    uint64_t interval_ns;
    struct idmap processes;
    LIST(struct process_key) gone;
    struct machine_counter machine[3];
};

void stage_init(struct stage *stage, struct sink sink, uint64_t interval_ns);

// A process that is added before the first sample is older than the recording.
struct process *stage_add(struct stage *stage, int32_t pid, const char *name);
void stage_rename(struct process *process, const char *name);
void stage_set(struct process *process, enum metric counter, uint64_t value);
void stage_set_anon(struct process *process, uint64_t bytes); // and RSS, which is all anon
void stage_remove(struct stage *stage, struct process *process);
void stage_set_used(struct stage *stage, uint64_t bytes); // of 1 GiB
void stage_count_oom_kill(struct stage *stage);

void stage_sample(struct stage *stage);
void stage_trace_anon(struct stage *stage, struct derived_counter counter);

// Finishes the sink, and frees the stage.
void stage_finish(struct stage *stage);
