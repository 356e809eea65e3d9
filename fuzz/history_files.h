// The files of a made-up machine at one moment.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "frame/file_id.h"

struct made_file {
    struct file_id id;
    struct buffer bytes;
    bool is_missing; // only where one set is laid over another
};

// Starts zeroed.
struct made_files {
    struct idmap map; // struct made_file
};

void made_files_done(struct made_files *files);

// Only these may be stored: pids and numbers that leave room for each other in a key.
bool made_files_accept(const struct file_id *id);

struct made_file *made_files_find(const struct made_files *files, struct file_id id);

// Finds the file, or adds an empty one.
struct made_file *made_files_obtain(struct made_files *files, struct file_id id);
void made_files_remove(struct made_files *files, struct made_file *file);

// Replaces or removes each file that `overlay` has.
void made_files_overlay(struct made_files *files, const struct made_files *overlay);
