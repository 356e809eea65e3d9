// Cgroups, tmpfs mounts and COMMAND, as sinks see them.
#pragma once

#include "base/buffer.h"
#include "engine/metrics.h"

struct cgroup {
    uint32_t id;        // stays while it lives; a path that is made again gets another
    struct buffer path; // spelled as in a process's `cgroup`
    bool is_v1;
    bool is_newborn; // new, and made during the recording: its running totals began at 0
    bool is_new;     // not known before this frame, key frames notwithstanding
    bool announce;   // new, or a key frame
    struct metric_values counters; // the METRIC_CGROUP_ rows, through metric_get
};

// The metrics that are absent because they are not set, not because they are unknown.
#define CGROUP_LIMIT_SLOTS                                                                         \
    (BIT(metric_slot(METRIC_CGROUP_MAX)) | BIT(metric_slot(METRIC_CGROUP_HIGH)) |                  \
     BIT(metric_slot(METRIC_CGROUP_SWAP_MAX)))

// Each list is in order of id. Flags hold only in `changed`.
struct cgroup_changes {
    const struct cgroup *const *gone; // as they last were; before `changed`, which may reuse a path
    size_t gone_count;
    const struct cgroup *const *changed; // on a key frame, all
    size_t changed_count;
    const struct cgroup *const *all;
    size_t count;
};

struct mount {
    struct slice path;
    bool announce; // new, or a key frame
    bool changed;  // announced, or with another figure
    int64_t used_bytes;
    int64_t size_bytes; // 0 if it has no limit
};

// Its figures as the METRIC_MOUNT_ rows.
struct metric_values mount_values(const struct mount *mount);

// Every tmpfs that is known, changed or not.
struct mount_view {
    const struct mount *all;
    size_t count;
};

// The signal that ended a process, by Linux's wait status; 0 if it exited.
static inline int32_t wait_status_signal(int32_t wait_status)
{
    return wait_status & 0x7f;
}

// What waiting for COMMAND gave.
struct command_outcome {
    int32_t pid;
    int32_t wait_status;         // as Linux encodes it
    bool was_signalled_by_us;    // the recorder sent or passed on a signal
    int64_t max_rss_bytes;       // the peak of one process among it and those that it waited for
    int64_t inherited_rss_bytes; // what that figure can owe to the time before exec
    int64_t user_ns;
    int64_t kernel_ns;
};
