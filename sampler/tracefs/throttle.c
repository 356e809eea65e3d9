#include "sampler/tracefs/throttle.h"

#include "base/input_limits.h"

// Fires when a counter moves into another 512 KiB. A full table drops events, and the default one
// fills at some 600 processes.
#define TRIGGER                                                                                    \
    "hist:keys=mm_id,member:bucket=size/0x80000:size=16384:"                                       \
    "onchange($bucket).rss_stat_throttled(mm_id,curr,member,size)"

// Or a negative errno.
static int system_has_trigger(const struct instance *instance)
{
    CLEANUP(buffer_done) struct buffer triggers = {0};
    struct slice action = SLICE("rss_stat_throttled");
    int result = file_read_at(instance->root, RSS_STAT_TRIGGER, LIMIT_SMALL_FILE_BYTES, &triggers);
    return result < 0 ? result
                      : triggers.size > 0 &&
                            memmem(triggers.data, triggers.size, action.data, action.size);
}

enum throttle throttle_start(const struct instance *instance)
{
    if (system_has_trigger(instance) > 0)
        return THROTTLE_BORROWED;
    return instance_write(instance, RSS_STAT_TRIGGER, TRIGGER) == 0 ? THROTTLE_OURS
                                                                    : THROTTLE_UNUSED;
}

bool throttle_follow(enum throttle *throttle, const struct instance *instance)
{
    if (*throttle == THROTTLE_UNUSED)
        return false;
    int is_there = system_has_trigger(instance);
    if (is_there > 0 && *throttle == THROTTLE_OURS && instance_remove_trigger(instance->folder))
        *throttle = THROTTLE_BORROWED;
    if (is_there != 0 || *throttle == THROTTLE_OURS)
        return false;
    if (instance_write(instance, RSS_STAT_TRIGGER, TRIGGER) == 0)
        *throttle = THROTTLE_OURS;
    return true;
}
