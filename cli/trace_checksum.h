// A checksum of each frame's part of a trace: recorded live, and compared by --verify.
#pragma once

#include "proto/perfetto.h"

#include <xxhash.h>

struct trace_checksum {
    XXH3_state_t *state;
    struct output next; // gets the bytes too, unless its `write` is NULL
};

MUST_CHECK int trace_checksum_init(struct trace_checksum *checksum, struct output next);
void trace_checksum_done(struct trace_checksum *checksum);

// The sink whose bytes are summed. NULL when out of memory.
struct perfetto *trace_checksum_new_perfetto(struct trace_checksum *checksum);

// Of the bytes since the last call.
uint64_t trace_checksum_take(struct trace_checksum *checksum);
