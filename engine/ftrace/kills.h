// Kills, as events tell of them.
#pragma once

#include "engine/ftrace/task_table.h"
#include "engine/ftrace/timeline.h"

// For a moment of a kill's or a signal's role, whose subject is a thread of `victim`.
MUST_CHECK int kills_track(struct task_table *task_table, struct tracked_process *victim,
                           const struct moment *moment);
