// Tracks of our own, for what Perfetto's messages have no field for. A track's id comes from what
// it is about, never from a count, so that a trace may start at any key frame.
#pragma once

#include "proto/encoder.h"

// The tracks at the top, beside the processes'. Traces hold these numbers.
enum top_track {
    TOP_CGROUPS = 2,
    TOP_MOUNTS,
    TOP_MACHINE,
    TOP_KILLS,
    TOP_GAPS,
};

uint64_t track_of_top(enum top_track top);
uint64_t track_of_path(enum top_track top, struct slice path);
uint64_t track_of_process(struct process_key key);

// A track that holds slices or other tracks. `parent` is 0 at the top, and `path` may be empty.
MUST_CHECK int track_describe(struct encoder *encoder, uint64_t uuid, uint64_t parent,
                              struct slice name, struct slice path);

struct track_subject {
    uint64_t uuid;
    struct slice path; // begins its counters' names, since Perfetto 47 shows no parent of a counter
};

// A metric's value on its track under `subject`, which is described if it is the `first`.
MUST_CHECK int track_write_metric(struct encoder *encoder, struct track_subject subject,
                                  enum metric metric, int64_t value, bool first);

// What is to be exported of `values`, but for the metrics that Perfetto has fields for.
MUST_CHECK int track_write_values(struct encoder *encoder, struct track_subject subject,
                                  const struct metric_values *values, enum metric part);
