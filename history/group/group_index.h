// The groups of a recording. However many come and go, it holds those that are present or that a
// process refers to, and a bounded number of the most notable others.
#pragma once

#include "history/group/group.h"

#define GROUP_INDEX_MAX_DEPARTED 1024

typedef LIST(struct group *) group_list;

// Starts zeroed.
struct group_index {
    group_list list;  // oldest first, so a group comes after its parent
    group_list globs; // not in `list`, and neither is the next
    struct group all; // every process
    uint64_t forgotten;
    // May be NULL. Has a last look at each group that is about to be forgotten.
    void (*on_evict)(void *context, const struct group *group);
    void *context;

    void *by_name;    // a tsearch tree of the cgroups and names
    group_list dirty; // changed in this frame
    size_t prune_at;
};

struct history;

void group_index_done(struct group_index *index);

// A cgroup by its path, or a name; NULL if there is none.
struct group *group_index_find(const struct group_index *index, enum subject_kind kind,
                               struct slice name);

// These give NULL when out of memory. A cgroup's ancestors are added with it.
struct group *group_index_obtain_cgroup(struct history *history, struct slice path);
struct group *group_index_obtain_name(struct history *history, struct slice name);
struct group *group_index_add_tree(struct history *history, struct slice name,
                                   struct group *parent);

// What its processes have mapped of shared memory, each page once.
int64_t group_shmem(const struct history *history, const struct group *group);

// Has the group's metrics stored at the end of the frame.
MUST_CHECK int group_index_touch(struct group_index *index, struct group *group);
MUST_CHECK int group_index_commit(struct history *history, uint64_t ts_ns);

// Forgets groups if there are too many, so a pointer is only safe to one that is pinned.
MUST_CHECK int group_index_prune(struct history *history);

// Works out which groups repeat others.
MUST_CHECK int group_index_find_repeats(struct group_index *index);
