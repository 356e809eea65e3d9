// The engine's ftrace half: files of SCOPE_FTRACE in; events, derived counters and kills out.
#pragma once

#include "base/failure.h"
#include "engine/process_lookup.h"
#include "engine/sink.h"
#include "engine/stats.h"
#include "frame/demand.h"

struct tracing;

// Everything here outlives the tracing.
struct tracing_context {
    const struct manifest *manifest;
    const struct process_table *processes;
    const struct sink *sink;
    struct ftrace_totals *totals;
    struct failure *failure;
};

struct tracing *tracing_new(struct tracing_context context); // NULL when out of memory
void tracing_free(struct tracing *tracing);

// -EINVAL, with `error`, for a malformed file: that costs only the file.
MUST_CHECK int tracing_file(struct tracing *tracing, const struct file_id *id, struct slice bytes,
                            struct parse_error *error);

// After the sink has had `sample`, the frame's /proc part.
MUST_CHECK int tracing_commit(struct tracing *tracing, const struct frame_changes *sample);
void tracing_abort(struct tracing *tracing);
MUST_CHECK int tracing_finish(struct tracing *tracing);

// After a reboot: acts on the events that wait, and forgets every task.
MUST_CHECK int tracing_restart(struct tracing *tracing);

// Tells `sample` what the events will show.
void tracing_describe(const struct tracing *tracing, struct frame_changes *sample);

struct demands tracing_demands(const struct tracing *tracing);
