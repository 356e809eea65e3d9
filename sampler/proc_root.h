// Reading under a /proc root, with descriptors held between samples where that is allowed.
#pragma once

#include "base/buffer.h"
#include "frame/file_id.h"
#include "sampler/held.h"

struct proc_root {
    int fd;
    bool live;            // a mounted /proc, not a plain folder
    bool own_namespace;   // its pids are the ones that our system calls take
    bool first_namespace; // it shows every task of the machine
    int32_t self_pid;     // as this root numbers us; 0 if it does not
    struct held_descriptors held;
};

struct numbers {
    int32_t *items;
    size_t count;
    size_t capacity;
};

MUST_CHECK int proc_root_open(const char *path, struct proc_root *root);

// Reads an open file of a live root from its start.
MUST_CHECK int proc_file_read(int fd, enum file_kind kind, struct buffer *bytes);

// Reads `path` under `folder`. With `held`, uses that descriptor, or leaves one there if it may.
MUST_CHECK int proc_root_read(struct proc_root *root, int folder, const char *path,
                              enum file_kind kind, int *held, struct buffer *bytes);

// The processes from `first` to `last` of a live root, without listing the rest.
MUST_CHECK int proc_root_list_range(const struct proc_root *root, int32_t first, int32_t last,
                                    struct numbers *pids);

// The entries of a folder that are numbers, in order.
MUST_CHECK int folder_list_numbers(int parent, const char *path, struct numbers *numbers);
void numbers_sort(struct numbers *numbers);
bool numbers_contain(const struct numbers *sorted, int32_t number);
