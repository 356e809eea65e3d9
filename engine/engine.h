// Frames in, changes out. The engine does no I/O and reads no clock.
#pragma once

#include "base/failure.h"
#include "engine/sink.h"
#include "engine/stats.h"
#include "frame/demand.h"

struct engine;
struct task_parse;

// NULL when out of memory. A limit that is passed is named in `failure`, which must outlive it.
struct engine *engine_new(struct sink sink, struct failure *failure);
void engine_free(struct engine *engine);

struct frame_consumer engine_consumer(struct engine *engine);

// Spares the engine a parse, should the very bytes at `data` reach it. Both must stay as they are
// until the next offer, which may be of NULL.
void engine_offer_parse(struct engine *engine, const char *data, const struct task_parse *parse);

// At the end of input, however it came: gives the sink what waited for a watermark.
MUST_CHECK int engine_finish(struct engine *engine);

const struct engine_stats *engine_stats(const struct engine *engine);

// Valid until the next commit.
struct demands engine_demands(const struct engine *engine);
