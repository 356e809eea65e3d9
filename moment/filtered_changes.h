// A frame's changes, reduced to the processes that a filter lets through and to their cgroups. A
// process that has matched once stays in, whatever it is called later.
#pragma once

#include "engine/sink.h"
#include "moment/filter.h"

// Starts zeroed but for `filter`.
struct filtered_changes {
    const struct filter *filter;
    bool has_matched;
    struct idmap processes; // shallow copies of the engine's
    struct idmap cgroups;   // the same
    struct idmap tasks;     // bool by tid: whether it is let through. Events outlive a process.

    LIST(struct process_key) gone;
    LIST(const struct process *) changed;
    LIST(const struct process *) moved; // newly in, or into another cgroup
    LIST(const struct cgroup *) gone_cgroups;
    LIST(const struct cgroup *) changed_cgroups;
    LIST(const struct cgroup *) all_cgroups;
};

void filtered_changes_done(struct filtered_changes *filtered);

// After a reboot.
void filtered_changes_forget(struct filtered_changes *filtered);

// `changes` is edited in place, and is valid until the next call.
MUST_CHECK int filtered_changes_apply(struct filtered_changes *filtered,
                                      struct frame_changes *changes);

// Whether a task that an event names is let through. `pid` is 0 and `name` empty if unknown; the
// name counts only where no sample has shown the task.
bool filtered_changes_has_task(struct filtered_changes *filtered, int32_t tid, int32_t pid,
                               struct slice name);

// For a thread that only events have shown.
MUST_CHECK int filtered_changes_note_task(struct filtered_changes *filtered, int32_t tid,
                                          bool is_in);
