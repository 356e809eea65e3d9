// A cgroup, a process with its descendants, or the processes of one name.
//
// METRIC_MEMORY is its total with shared pages once. For a cgroup whose files were recorded, that
// is its usage less its inactive page cache.
#pragma once

#include "history/group/totals.h"
#include "history/subject.h"

#define GROUP_MAX_DEPTH 24 // anything deeper counts as part of the group at this depth
#define GROUP_VACANCIES 4

// A process has ended, and its like may be started in its place.
struct vacancy {
    uint64_t process_id; // of its subject; 0 for none
    int32_t pid;
    bool was_alone; // of its name
};

struct process_history;

struct group {
    struct subject subject;
    struct group *parent; // the cgroup or tree around it; NULL for none
    unsigned depth;
    struct buffer label;    // of a cgroup: "docker 3f2a9c1b77de", "nginx.service"; may be empty
    int32_t root_pid;       // of a tree
    bool present;           // it has a process now, or cgroup files
    bool has_own_figures;   // its cgroup files were recorded
    bool pinned;            // a kill refers to it
    uint64_t stored_ns;     // the last frame that may have changed it
    uint64_t process_count; // ever; METRIC_PROCESSES has how many at once

    // These are as of history_settle.
    uint64_t restarts;
    uint64_t restarts_after_kill; // those of them that followed a kill
    struct buffer restarted_name; // of the process that was last restarted
    const struct group *repeats;  // one with the very same processes, that says more; or NULL

    // The rest is for history/ alone.
    struct totals totals;
    const struct group *home; // of a tree or a name, while it is judged: its newest member's cgroup
    // While leaks are ruled on, and only if it has any: see members_list.
    LIST(struct process_history *) members;
    LIST(const struct group *) leaking_within;
    const char *glob;     // for one that history_add_glob made
    uint64_t fingerprint; // of the processes that it has had
    size_t references;    // from processes and inner groups
    bool has_files_now;
    bool is_dirty;
    bool is_forgotten;
    int64_t touched_bytes; // of shared segments that were mapped already
    uint64_t plain_restarts;
    uint64_t ended;           // of a name: how many ended,
    uint64_t killed;          // how many of those were killed,
    uint64_t longest_life_ns; // and the longest that one was watched
    struct vacancy vacancies[GROUP_VACANCIES];
};

// The lowest limit on it or a cgroup around it; 0 for none. Its own is METRIC_LIMIT.
int64_t group_limit(const struct group *group);

// How long some process of a cgroup waited for memory.
static inline int64_t group_stalled_ns(const struct group *group)
{
    return subject_last(&group->subject, METRIC_CGROUP_PRESSURE_SOME);
}

// A name or a tree that only ever had one process says nothing that the process does not, and the
// machine's own root cgroup nothing that the machine does not.
static inline bool group_is_trivial(const struct group *group)
{
    if (group->subject.kind == SUBJECT_CGROUP)
        return !group->parent && !group->has_own_figures;
    return group->process_count < 2;
}

// Whether `inner` is the group or lies in it. It may be NULL.
bool group_contains(const struct group *group, const struct group *inner);
