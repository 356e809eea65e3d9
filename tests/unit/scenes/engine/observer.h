// A sink that writes down what the engine tells it, as facts.
#pragma once

#include "engine/sink.h"

// Forgets the last frame's facts.
void observer_begin_frame(void);

// The call with this name fails from now on; NULL for none.
void observer_refuse(const char *call);

struct sink observer_sink(void);
