// Files that hold the paths of cgroups or mounts. Each function appends the file with aliases in
// their place, and leaves out what it does not understand.
#pragma once

#include "sampler/redact/aliases.h"

// /proc/PID/cgroup. One line is left, for the cgroup that accounts for memory.
MUST_CHECK int redact_cgroup_list(struct aliases *aliases, struct slice bytes, struct buffer *out);

MUST_CHECK int redact_cgroup_path(struct aliases *aliases, struct slice bytes, struct buffer *out);
MUST_CHECK int redact_tmpfs_use(struct aliases *aliases, struct slice bytes, struct buffer *out);
MUST_CHECK int redact_kernel_log(struct aliases *aliases, struct slice bytes, struct buffer *out);
