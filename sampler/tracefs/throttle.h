// The trigger that turns rss_stat into the rarer rss_stat_throttled. A synthetic event reaches
// every instance that enables it, whichever holds its trigger. So there must be exactly one: the
// system's while it has one, as under Perfetto's probe, and otherwise ours.
#pragma once

#include "sampler/tracefs/instance.h"

enum throttle {
    THROTTLE_UNUSED,
    THROTTLE_BORROWED,
    THROTTLE_OURS,
};

// THROTTLE_UNUSED if there can be none.
enum throttle throttle_start(const struct instance *instance);

// Follows the system's trigger as it comes and goes. Gives whether events have been missed.
bool throttle_follow(enum throttle *throttle, const struct instance *instance);
