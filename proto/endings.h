// Perfetto draws a counter's last value to the end of the trace, so each gauge gets a 0 when its
// subject goes. This remembers which ones are above 0.
#pragma once

#include "engine/ftrace/batch.h"
#include "proto/encoder.h"

// Starts zeroed.
struct endings {
    struct idmap processes; // by pid
    struct idmap cgroups;   // by track
    struct idmap mounts;    // by track
};

// Leaves it empty.
void endings_clear(struct endings *endings);

// Before the sample's own packets.
MUST_CHECK int endings_take_sample(struct endings *endings, struct encoder *encoder);
MUST_CHECK int endings_take_events(struct endings *endings, struct encoder *encoder,
                                   const struct ftrace_batch *batch);
