// What a frame says of processes, into their histories: who is who, who came and who went.
#pragma once

#include "engine/sink.h"

struct history;

MUST_CHECK int intake_processes(struct history *history, const struct frame_changes *changes,
                                uint64_t ts_ns);

// At a reboot.
MUST_CHECK int intake_end_all(struct history *history);

// Brings the spans of those that live up to the last sample.
void intake_settle(struct history *history);
