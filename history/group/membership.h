// Puts processes in their groups, and keeps the groups' totals in step with them.
#pragma once

#include "history/process.h"

struct history;

// Once every process of the frame has its metrics. `history->changed` has those that changed.
MUST_CHECK int membership_update_changed(struct history *history, const struct idmap *living,
                                         uint64_t ts_ns);

// It is no longer in /proc, not even as a zombie.
MUST_CHECK int membership_leave(struct history *history, struct process_history *process);

// Its groups held at least what it did at a peak between two samples.
MUST_CHECK int membership_pass_on_peak(const struct process_history *process);

// It is about to be forgotten.
void membership_release(struct process_history *process);
