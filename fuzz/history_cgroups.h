// The cgroups of a made-up machine, and the kernel's report of a kill in one.
#pragma once

#include "fuzz/history_model.h"

#define MODEL_LIMIT_KB 65536U

// Here and below, `uid` is MODEL_CGROUPS for /user itself.
static inline size_t model_cgroup_id(size_t uid)
{
    return MODEL_CGROUPS - uid + 1;
}

// /user, and in it one for each of the first uids. Those of the others have no files.
void model_print_cgroups(const struct model *model, struct made_files *files);

// Gives the counters that those files stand for, or false if they are too large to check.
bool model_cgroup_counters(const struct model *model, size_t uid, struct metric_values *counters);

// Whether a process of this uid, whatever it is, is in that very cgroup.
bool model_is_cgroup_of(struct slice path, uint64_t uid);

// Counts the kill. With a `log`, also appends the records of /dev/kmsg that tell of it.
void model_kill(struct model *model, const struct model_process *victim, uint64_t now_ns,
                struct buffer *log);
