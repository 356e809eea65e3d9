// Plays the engine's part: made-up processes in, a sink's calls out.
#pragma once

#include "engine/sink.h"

#define STAGE_START_NS (1000 * NS_PER_S)
#define STAGE_MACHINE_COUNTERS 32
#define STAGE_CGROUPS 40
#define STAGE_MOUNTS 520

struct stage {
    struct sink sink;
    uint64_t now_ns; // of the next sample
    uint64_t interval_ns;
    struct idmap processes;
    LIST(struct process_key) gone;
    struct machine_counter machine[STAGE_MACHINE_COUNTERS];
    size_t machine_count;
    struct cgroup cgroups[STAGE_CGROUPS];
    size_t cgroup_count;
    struct cgroup gone_cgroups[STAGE_CGROUPS];
    size_t gone_cgroup_count;
    uint32_t last_cgroup_id;
    struct mount mounts[STAGE_MOUNTS];
    size_t mount_count;
    uint32_t kill_sources;
    uint64_t realtime_ns; // of the next sample; 0 if unknown

    // These two are for the next frame alone.
    bool is_extra;
    const struct command_outcome *command;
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
void stage_set_machine(struct stage *stage, enum metric metric, int64_t value);

// Each adds what it does not find. The mount's path is borrowed.
struct cgroup *stage_cgroup(struct stage *stage, const char *path);
void stage_set_cgroup(struct stage *stage, const char *path, enum metric metric, int64_t value);
void stage_set_mount(struct stage *stage, const char *path, int64_t used_bytes);
void stage_remove_cgroup(struct stage *stage, const char *path);

void stage_set_parent(struct process *process, int32_t ppid);
void stage_move(struct process *process, const char *cgroup);

// The next sample comes this much later than it was due.
void stage_gap(struct stage *stage, uint64_t length_ns, enum gap_cause cause);

void stage_sample(struct stage *stage);
void stage_trace_anon(struct stage *stage, struct derived_counter counter);

// Finishes the sink, and frees the stage.
void stage_finish(struct stage *stage);
