// Where live frames go: through the engine to the trace and the plan's sink, and to the snapshot.
#pragma once

#include "cli/output_file.h"
#include "cli/record/kill_watch.h"
#include "cli/record/plan.h"
#include "cli/trace_checksum.h"
#include "engine/engine.h"
#include "engine/sink_tee.h"
#include "frame/tee.h"
#include "proto/perfetto.h"

// Starts zeroed, but for `trace`, which is the plan's.
struct destinations {
    struct frame_tee tee;
    struct engine *engine; // runs without a trace too: it counts bad files and makes demands
    struct sink_tee sinks;
    struct sink_tee watchers;         // the plan's sink, and that of `kill_watch`
    struct snapshot_output *snapshot; // NULL without one
    struct frame_consumer to_snapshot;
    struct kill_watch kill_watch;

    struct perfetto *perfetto; // NULL without a trace
    struct output_file trace;
    struct trace_checksum checksum;
    bool outlasts_trace; // on a full disk, segments go on without it
    int trace_error;     // which it was then given up for

    uint64_t busy_ns; // in all calls so far
};

MUST_CHECK int destinations_open(struct destinations *to, const struct plan *plan,
                                 struct failure *failure);
void destinations_done(struct destinations *to);

// May be taken before they are open.
struct frame_consumer destinations_consumer(struct destinations *to);

MUST_CHECK int destinations_finish(struct destinations *to);
