// Turns --ftrace's list into enabled events.
#pragma once

#include "frame/file_id.h"
#include "sampler/tracefs/throttle.h"

struct enabled_event {
    char name[FILE_PATH_SIZE]; // GROUP/NAME
    struct buffer format;
};

// Starts zeroed.
struct event_selection {
    LIST(struct enabled_event) events;
    bool needs_printk_formats;
    enum throttle throttle;
};

void event_selection_done(struct event_selection *selection);

// Whether `memory` or `sched` can enable GROUP/NAME.
bool event_is_in_a_set(struct slice event);

// Looks only at the spelling. -EINVAL if it is wrong.
MUST_CHECK int event_selection_check(const char *list, struct failure *failure);

// -EINVAL for an event that this kernel lacks.
MUST_CHECK int event_selection_enable(struct event_selection *selection,
                                      const struct instance *instance, const char *list,
                                      struct failure *failure);
