// Turns events into counters and kills. It alone keeps state across key frames, so nothing in the
// Perfetto trace may depend on it.
#pragma once

#include "engine/ftrace/task_table.h"
#include "engine/ftrace/timeline.h"

struct tracker {
    struct task_table task_table;
    struct timeline timeline;
    struct buffer counter; // the name of the one being reported
    size_t gpu_count;
    uint32_t gpu_ids[TRACKED_GPUS];
    int64_t gpu_bytes[TRACKED_GPUS]; // the machine's
};

void tracker_init(struct tracker *tracker, const struct tracing_context *context,
                  const struct task_names *task_names);
void tracker_done(struct tracker *tracker);

MUST_CHECK int tracker_add_sample(struct tracker *tracker, const struct frame_changes *sample);
MUST_CHECK int tracker_add_event(struct tracker *tracker, const struct event *event);

// Acts on all that happened before the watermark.
MUST_CHECK int tracker_advance(struct tracker *tracker, uint64_t watermark_ns);
