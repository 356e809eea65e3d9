// What a process's descriptors point to.
#pragma once

#include "engine/process.h"

#define OPEN_FILE_PATH_BYTES 256 // kept of a path

struct held_file {
    struct buffer path; // empty for none
    int64_t bytes;      // the most that it had
};

// Starts zeroed.
struct open_files {
    // What most of its added descriptors open: a path, in which * stands for what differs among
    // them, or the kernel's word such as "socket". Empty if they have nothing in common.
    struct buffer repeated;
    size_t fewest;  // descriptors that it ever had,
    size_t counted; // and had when `repeated` was worked out
    struct held_file largest_memfd;
    struct held_file largest_file; // of the others whose size was recorded: in tmpfs, or deleted
};

void open_files_done(struct open_files *files);
MUST_CHECK int open_files_update(struct open_files *files, const struct process *process);
