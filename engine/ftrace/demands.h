// Which events make a /proc file worth reading at once.
#pragma once

#include "engine/process_lookup.h"
#include "frame/demand.h"
#include "frame/frame.h"
#include "parsers/ftrace/event.h"

// Starts zeroed.
struct demand_list {
    LIST(struct demand) list;
    struct idmap asked; // by tid, since the last key frame: the round that last asked for it
    uint64_t round;
    const uint16_t *opening_calls; // ends in 0; NULL unless descriptors are recorded
};

void demand_list_done(struct demand_list *demands);
void demand_list_begin_frame(struct demand_list *demands, const struct manifest *manifest,
                             const struct frame *frame);
MUST_CHECK int demand_list_add_event(struct demand_list *demands,
                                     const struct process_table *processes,
                                     const struct event *event);
