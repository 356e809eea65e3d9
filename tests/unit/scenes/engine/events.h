// Verbs that write ftrace events as the kernel prints them, a millisecond apart.
#pragma once

#include "tests/unit/scenes/script.h"

extern struct buffer event_lines;
extern uint64_t next_event_ns;
extern const struct verb event_verbs[];
