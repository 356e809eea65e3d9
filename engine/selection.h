// What a recording's selection says of a task that only ftrace brought to notice. The manifest has
// it in words: "pid 7,9, name nginx*, cgroup /a, command make".
#pragma once

#include "base/slice.h"
#include "frame/manifest.h"

// Whether a selected process's children are selected too.
bool selection_follows_forks(const struct manifest *manifest);

// Whether a pid, name or cgroup word takes the task. What is unknown of it is empty.
bool selection_names_task(const struct manifest *manifest, int32_t pid, int32_t ppid,
                          struct slice name, struct slice arguments, struct slice cgroup);
