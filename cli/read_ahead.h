// Unpacks and checks snapshots on a second thread, while this one works on the frames before.
// With time to spare, that thread parses for the engine too.
#pragma once

#include "engine/engine.h"
#include "import/input.h"

// As inputs_play. `options` and `failure` are those that the inputs were opened with, and nothing
// else may use that failure meanwhile. The consumer and the options' callbacks are called on this
// thread, in the order that inputs_play would have. `engine` is the one behind the consumer.
MUST_CHECK int read_ahead_play(struct inputs *inputs, struct input_options *options,
                               struct failure *failure, const struct frame_consumer *consumer,
                               struct engine *engine);
