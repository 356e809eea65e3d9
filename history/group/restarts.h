// A restart is the same command, started after the one before it had ended. It counts for the name
// if that was the only such process, and for the cgroups around both if it led its cgroup. After a
// kill it counts for all.
#pragma once

#include "history/process.h"

struct history;

void restarts_note_end(struct process_history *process);

// For a process that was born during the recording, whenever it has a new name or cgroup.
MUST_CHECK int restarts_note_arrival(struct history *history, struct process_history *process);

// Who was killed is known only some time later, so this adds those up.
MUST_CHECK int restarts_settle(struct history *history);
