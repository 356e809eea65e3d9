// The sink that writes a Perfetto trace. A frame's bytes are out when its commit returns.
#pragma once

#include "base/output.h"
#include "engine/sink.h"

struct perfetto;

struct perfetto *perfetto_new(struct output output); // NULL when out of memory

// The same bytes in the same order, but in two outputs. A frame's `own` bytes depend only on the
// frames since the last key frame. `bridging` gets those that may depend on earlier ones too:
// gaps, kills, and the ends of what has gone.
struct perfetto *perfetto_new_split(struct output own, struct output bridging);

void perfetto_free(struct perfetto *perfetto);
struct sink perfetto_sink(struct perfetto *perfetto);
