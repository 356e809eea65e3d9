// Which processes are asked for: those that meet any one of the conditions, as in `record`.
#pragma once

#include "base/buffer.h"

// Starts zeroed. The text is borrowed.
struct filter {
    LIST(int32_t) pids;
    LIST(const char *) names;   // globs
    LIST(const char *) cgroups; // each with all below it
    struct buffer words;        // as in a manifest's `selection`; has a NUL
};

void filter_done(struct filter *filter);

MUST_CHECK int filter_add_pid(struct filter *filter, int32_t pid);
MUST_CHECK int filter_add_name(struct filter *filter, const char *glob);
MUST_CHECK int filter_add_cgroup(struct filter *filter, const char *path);

static inline bool filter_is_empty(const struct filter *filter)
{
    return filter->words.size == 0;
}

bool filter_has_pid(const struct filter *filter, int32_t pid);

// What is unknown is empty, and matches nothing.
bool filter_has_name(const struct filter *filter, struct slice name, struct slice arguments);
bool filter_has_cgroup(const struct filter *filter, struct slice path);

// Whether `path` is `ancestor` or lies below it. Either may lack its first slash.
bool cgroup_path_is_under(struct slice path, struct slice ancestor);
