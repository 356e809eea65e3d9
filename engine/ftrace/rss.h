// Gives each rss_stat event to the process whose address space (mm) it describes. An event names
// the mm only by an id, which is reused as soon as the mm is freed. docs/ftrace.md has the rules.
#pragma once

#include "engine/ftrace/task_table.h"
#include "engine/ftrace/timeline.h"

MUST_CHECK int rss_track_change(struct task_table *task_table, struct task running,
                                const struct moment *moment);
MUST_CHECK int rss_track_fork(struct task_table *task_table, struct task parent, struct task child,
                              const struct moment *moment);

// The task has renamed itself, which is also how an exec shows.
MUST_CHECK int rss_track_rename(struct task_table *task_table, struct task task, uint64_t ts_ns);
MUST_CHECK int rss_track_exit(struct task_table *task_table, struct task task,
                              const struct moment *moment);

// What the process holds, or held before its teardown. False if nothing is known.
bool rss_resident_bytes(const struct task_table *task_table, const struct tracked_process *process,
                        int64_t *bytes);
