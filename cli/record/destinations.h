// Where live frames go: through the engine to the trace, and to the snapshot.
#pragma once

#include "cli/output_file.h"
#include "cli/record/plan.h"
#include "cli/trace_checksum.h"
#include "engine/engine.h"
#include "proto/perfetto.h"

struct destinations {
    struct engine *engine; // runs without a trace too: it counts bad files and makes demands
    struct frame_consumer to_engine;
    struct snapshot_output *store; // NULL without a snapshot
    struct frame_consumer to_store;
    struct perfetto *perfetto; // NULL without a trace
    struct output_file trace;
    struct trace_checksum checksum;
};

// Returns an exit status, having said what is wrong.
MUST_CHECK int destinations_open(struct destinations *to, const struct plan *plan,
                                 struct failure *failure);
void destinations_done(struct destinations *to);

// May be taken before they are open.
struct frame_consumer destinations_consumer(struct destinations *to);

MUST_CHECK int destinations_finish(struct destinations *to);
