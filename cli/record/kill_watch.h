// A sink that tells a rotating snapshot when the present segment has come to hold a kill.
#pragma once

#include "engine/sink.h"
#include "snapshot/write/snapshot_output.h"

// Starts zeroed, but for `snapshot`.
struct kill_watch {
    struct snapshot_output *snapshot;
    bool has_selection;
    bool has_counted;
    int64_t machine_kills;
    int64_t cgroup_kills;
};

struct sink kill_watch_sink(struct kill_watch *watch);
