// The calls that a reading makes, kept with their arguments so that they can be made later.
#pragma once

#include "base/buffer.h"
#include "engine/engine.h"
#include "snapshot/read/read_context.h"

// Starts zeroed. It is empty when `bytes` is.
struct call_batch {
    struct buffer bytes;
};

void call_batch_done(struct call_batch *batch);

// After a failure the batch is as it was.
MUST_CHECK int call_batch_add_manifest(struct call_batch *batch, const struct manifest *manifest);
MUST_CHECK int call_batch_add_file(struct call_batch *batch, const struct file_id *id,
                                   struct slice bytes, const struct task_parse *parse); // or NULL
MUST_CHECK int call_batch_add_commit(struct call_batch *batch, const struct frame *frame);
MUST_CHECK int call_batch_add_abort(struct call_batch *batch);
MUST_CHECK int call_batch_add_warning(struct call_batch *batch, const char *message);
MUST_CHECK int call_batch_add_progress(struct call_batch *batch, uint64_t done_bytes,
                                       uint64_t total_bytes);

// Makes the calls in order, up to the first that fails. `options` must have both callbacks.
// `engine` is offered each parse while the consumer has its file.
MUST_CHECK int call_batch_play(struct call_batch *batch, const struct frame_consumer *consumer,
                               const struct input_options *options, struct engine *engine);
