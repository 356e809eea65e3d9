// The size of open memfd, tmpfs and deleted files, which are in no process's RSS. It follows the
// links that the sampler sends, and measures at every sample: others can fill a sleeper's file.
#pragma once

#include "base/idmap.h"
#include "sampler/sources/source_frame.h"

// Starts zeroed, but for `proc_fd`.
struct file_sizes {
    int proc_fd;
    struct idmap processes; // of idmaps, by descriptor
    struct idmap devices;   // whether each is a tmpfs
    uint64_t devices_version;
};

void file_sizes_done(struct file_sizes *files);
void file_sizes_see_link(struct file_sizes *files, const struct file_id *id, struct slice target,
                         struct source_frame *frame);
void file_sizes_see_note(struct file_sizes *files, const struct frame_note *note,
                         struct source_frame *frame);
void file_sizes_take(struct file_sizes *files, uint64_t mounts_version, struct source_frame *frame);
