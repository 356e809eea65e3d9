// What `record` was asked to do.
#pragma once

#include "cli/arguments.h"
#include "cli/output_file.h"
#include "engine/sink.h"
#include "sampler/sources/sources.h"
#include "sampler/tracefs/tracefs.h"
#include "snapshot/write/snapshot_output.h"

struct plan {
    struct manifest manifest; // the options; the machine is filled in later
    struct sampler_options sampler;
    struct sources_options sources;
    struct tracefs_options tracefs;          // no `events` without --ftrace
    struct snapshot_output_options snapshot; // no `path` without a snapshot
    const char *trace_path;                  // NULL without a live trace
    struct output_file trace;                // prepared, and not yet open
    struct sink sink;                        // also gets what the engine makes of the frames
    uint64_t count;                          // 0 for no limit
    uint64_t duration_ns;                    // likewise
    uint64_t max_held;
    bool on_demand;

    LIST(const char *) command; // ends in NULL; empty without a COMMAND
    LIST(int32_t) pids;
    LIST(const char *) names;
    LIST(const char *) cgroups;
    char dated_name[64];
};

extern const struct option_spec record_options[];

// What `record` does without options, but with no file to write and no kernel log to read.
void plan_set_defaults(struct plan *plan);

// Only --pid, --name, --cgroup and COMMAND. Returns an exit status, having said what is wrong.
MUST_CHECK int plan_read_selection(const struct arguments *arguments, struct plan *plan);

// Returns an exit status, having said what is wrong. The trace's later errors go to `failure`.
MUST_CHECK int plan_read(const struct arguments *arguments, struct plan *plan,
                         struct failure *failure);
void plan_done(struct plan *plan);
