// Which cgroups exist, of those that we follow. Inotify tells of births, removals and settings;
// where it cannot, a cgroup's folder is listed again whenever its usage moves.
#pragma once

#include "base/idmap.h"
#include "frame/file_id.h"
#include "sampler/held.h"
#include "sampler/proc_root.h"
#include "sampler/sources/cgroup_mount.h"

#define CGROUP_KINDS (FILE_KIND_COUNT - FILE_CGROUP_FOLDER)
#define CGROUP_ALWAYS_HELD 3 // the files that are read at every sample
#define CGROUP_MOST_HELD 8   // after them, those of a busy cgroup

struct cgroup_node {
    struct buffer folder; // with a NUL after it
    uint64_t inode;
    size_t children;
    int watch;      // -1 without one
    bool has_files; // false for a top that is the root of version 2
    bool follows_children;
    bool needs_listing;
    bool was_listed; // so a child that is found later is new
    bool is_newborn; // made since the recording began
    bool is_sent;
    bool was_entered; // somebody wrote to its cgroup.procs; the reader clears it

    // What may have changed since it was last read.
    bool is_active;
    bool settings_changed;
    bool events_changed;
    bool attributes_changed;

    uint64_t taken_in;      // the frame's serial
    uint64_t settles_at_ns; // when memory.stat is sure to have caught up; 0 if it has
    uint64_t oom_kills;     // as last sent
    int held[CGROUP_MOST_HELD];
    uint64_t sent_as[CGROUP_KINDS];

    // Its small files as the last key frame had them, each after a byte for its kind and one for
    // its size. Empty once any has changed.
    struct buffer kept;
};

struct cgroup_tree {
    struct cgroup_mount mount;
    struct held_descriptors *held;
    int inotify_fd;
    struct idmap nodes;     // by number; a parent's is lower than its children's
    struct idmap by_folder; // pointers to nodes, by a hash
    struct idmap by_watch;  // the same
    int32_t last_number;
    bool processes_moved; // some node was entered; the reader clears it
    bool is_over_limit;
    struct numbers removed; // those that were sent; the reader clears it
    struct buffer scratch;
};

// For a tree whose mount is open.
void cgroup_tree_start(struct cgroup_tree *tree, struct held_descriptors *held);
void cgroup_tree_done(struct cgroup_tree *tree);

struct cgroup_node *cgroup_tree_find(const struct cgroup_tree *tree, struct slice folder);

// Follows a cgroup and its ancestors, as far as they have memory files, until they are removed.
MUST_CHECK int cgroup_tree_follow(struct cgroup_tree *tree, struct slice folder,
                                  bool with_descendants);

// Lists the folders that need it.
MUST_CHECK int cgroup_tree_list(struct cgroup_tree *tree);

// The same, after taking in what inotify has to tell.
MUST_CHECK int cgroup_tree_update(struct cgroup_tree *tree);

// Removes it and its descendants if its folder is gone or is another by now. Gives 1 if so.
MUST_CHECK int cgroup_tree_verify(struct cgroup_tree *tree, struct cgroup_node *node,
                                  bool is_known_dead);
