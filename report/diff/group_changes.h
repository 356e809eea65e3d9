// How each cgroup, tree and name differs between two recordings, or within one. These also have the
// processes that were gone by the end.
#pragma once

#include "history/history.h"

struct group_figures {
    const struct group *group; // NULL if that side has none
    uint64_t process_count;
    int64_t peak;
    int64_t end;
};

struct group_change {
    struct group_figures before; // within one recording, those of the first sample
    struct group_figures after;
};

typedef LIST(struct group_change) group_changes;

// From the peak that grew most to the one that shrank most. The histories may be the same.
MUST_CHECK int group_changes_find(const struct history *before, const struct history *after,
                                  group_changes *changes);

static inline const struct group *group_change_group(const struct group_change *change)
{
    return change->after.group ? change->after.group : change->before.group;
}
