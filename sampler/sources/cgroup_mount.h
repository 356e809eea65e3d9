// Finds the hierarchy that has the memory controller, and names its cgroups.
#pragma once

#include "sampler/sources/mount_table.h"

struct cgroup_mount {
    int fd; // -1 if there is none
    bool is_v1;
    bool is_live;         // the kernel's, not a plain folder
    struct buffer folder; // with a NUL after it
    struct buffer top;    // the cgroup that is mounted there, as /proc/PID/cgroup spells it
    struct buffer home;   // if that is above our cgroup namespace: the folder of the latter's root
};

// With `only_sys_root`, no other mount is looked at.
MUST_CHECK int cgroup_mount_open(const char *sys_root, bool only_sys_root,
                                 const struct mount_table *table, struct cgroup_mount *mount);
void cgroup_mount_done(struct cgroup_mount *mount);

// A cgroup's folder is "/" for the top, or such as "/a/b". Its path is what /proc/PID/cgroup says.
// Each replaces its result. -ENOENT for a path that the mount does not show.
MUST_CHECK int cgroup_mount_folder_of(const struct cgroup_mount *mount, struct slice path,
                                      struct buffer *folder);
MUST_CHECK int cgroup_mount_path_of(const struct cgroup_mount *mount, struct slice folder,
                                    struct buffer *path);

// Calls `visit` with the name of each folder in `folder`, until it gives other than 0.
MUST_CHECK int cgroup_mount_list(const struct cgroup_mount *mount, const char *folder,
                                 int (*visit)(void *context, const char *name), void *context);

// `folder` for openat, under mount->fd.
static inline const char *cgroup_folder_relative(const char *folder)
{
    return folder[1] ? folder + 1 : ".";
}

// Adds a name or several to a folder or a path, and leaves a NUL after it.
MUST_CHECK int cgroup_path_append(struct buffer *path, struct slice names);
