// The cgroups of a made-up machine, and the kernel's report of a kill in one.
#pragma once

#include "fuzz/history_model.h"

// /user, and in it one for each of the first uids. Those of the others have no files.
void model_print_cgroups(const struct model *model, struct made_files *files);

// Counts the kill. With a `log`, also appends the records of /dev/kmsg that tell of it.
void model_kill(struct model *model, const struct model_process *victim, uint64_t now_ns,
                struct buffer *log);
