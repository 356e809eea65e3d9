// Made-up processes: the figures that /proc files are printed from, and that a replay must give.
#pragma once

#include "engine/metrics.h"
#include "frame/manifest.h"
#include "fuzz/history_files.h"

#define MODEL_PROCESSES 6 // their pids count from 1
#define MODEL_THREADS 3   // the first is the main thread
#define MODEL_DESCRIPTORS 4
#define MODEL_POLICIES 2
#define MODEL_FREQUENCIES (2 * MODEL_POLICIES)
#define MODEL_CGROUPS 2 // with files; a process is in that of its uid
#define MODEL_NAME_SIZE 16

// Up to this a figure fits every counter, in every unit.
#define MODEL_MAX_CHECKED (1ULL << 32)

enum figure {
    FIGURE_VIRT_KB,
    FIGURE_ANON_KB,
    FIGURE_FILE_KB,
    FIGURE_SHMEM_KB,
    FIGURE_SWAP_KB,
    FIGURE_USER_TICKS,
    FIGURE_KERNEL_TICKS,
    FIGURE_MINOR_FAULTS,
    FIGURE_MAJOR_FAULTS,
    FIGURE_OOM_SCORE_ADJ,
    FIGURE_PSS_KB,
    FIGURE_MAPPINGS,
    FIGURE_PPID,
    FIGURE_UID,
    FIGURE_COUNT
};

enum model_state {
    MODEL_ABSENT,
    MODEL_RUNNING,
    MODEL_KTHREAD,
    MODEL_ZOMBIE, // with other threads, only its leader is dead
};

enum model_descriptor_kind {
    MODEL_CLOSED,
    MODEL_FILE,
    MODEL_DRM,
    MODEL_DMABUF,
    MODEL_DESCRIPTOR_KINDS
};

struct model_thread {
    uint64_t start_ticks; // 0 if there is none
    uint64_t ticks[MODEL_FREQUENCIES];
};

struct model_descriptor {
    enum model_descriptor_kind kind;
    uint32_t object; // descriptors with the same one are duplicates
};

struct model_process {
    enum model_state state;
    int32_t pid;
    bool is_unchecked; // the script went behind the model's back
    bool is_fork;
    unsigned execs;
    uint16_t wait_status; // of a zombie
    char name[MODEL_NAME_SIZE];
    uint64_t figures[FIGURE_COUNT];
    struct model_thread threads[MODEL_THREADS];
    struct model_descriptor descriptors[MODEL_DESCRIPTORS];
};

struct model {
    struct model_process processes[MODEL_PROCESSES];
    uint64_t kills;
    uint64_t cgroup_kills[MODEL_CGROUPS];
    uint64_t log_records;
};

static inline int32_t model_tid(int32_t pid, size_t thread)
{
    return thread == 0 ? pid : 10 * pid + (int32_t)thread;
}

static inline uint64_t model_start_ns(const struct model_process *process,
                                      const struct manifest *manifest)
{
    return process->threads[0].start_ticks * NS_PER_S / manifest->ticks_per_s;
}

static inline uint32_t model_policy(size_t frequency)
{
    return (uint32_t)(frequency / 2 * 2);
}

static inline uint32_t model_khz(size_t frequency)
{
    return (uint32_t)(300000 + frequency % 2 * 600000 + frequency / 2 * 100000);
}

// Adds the files that a kernel would show for the processes and their machine.
void model_print(const struct model *model, const struct manifest *manifest,
                 struct made_files *files);

// Gives the counters that those files stand for. `*decided` has a bit for each counter that the
// model knows to be present or absent.
struct metric_values model_counters(const struct model_process *process,
                                    const struct manifest *manifest, uint64_t *decided);

size_t model_descriptor_count(const struct model_process *process);
