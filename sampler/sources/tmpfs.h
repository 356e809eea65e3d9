// How full each tmpfs among our own mounts is.
#pragma once

#include "sampler/sources/mount_table.h"
#include "sampler/sources/source_frame.h"

struct tmpfs_mount {
    struct slice escaped_path; // in the mount table
    struct buffer path;
};

// Starts zeroed.
struct tmpfs_source {
    LIST(struct tmpfs_mount) mounts;
    uint64_t table_version;
    uint64_t shmem_kb;
    bool is_still; // the machine's shared memory has not changed since the last reading
    uint64_t sent_as;
};

void tmpfs_done(struct tmpfs_source *tmpfs);
void tmpfs_see_meminfo(struct tmpfs_source *tmpfs, struct slice meminfo);
void tmpfs_take(struct tmpfs_source *tmpfs, const struct mount_table *table,
                struct source_frame *frame);
