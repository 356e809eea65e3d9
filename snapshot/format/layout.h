// The paths in a snapshot.
#pragma once

#include "frame/file_id.h"

#define LAYOUT_ROOT "proctape/"
#define LAYOUT_MANIFEST "manifest"
#define LAYOUT_FRAME "frame"
#define LAYOUT_END "end"

// In the order in which they are written.
enum entry_role {
    ENTRY_MANIFEST,
    ENTRY_FILE,
    ENTRY_UNKNOWN_FILE, // in a frame's folder; a later version may have put it under the checksum
    ENTRY_FRAME,
    ENTRY_END,
};

struct entry_name {
    enum entry_role role;
    struct slice prefix; // what stands before LAYOUT_ROOT
    uint64_t frame;
    struct slice path; // within the frame's folder
    struct file_id id;
};

// False for a path that means nothing in a snapshot. The slices point into `path`.
bool entry_name_parse(struct slice path, struct entry_name *name);

uint64_t entry_max_bytes(const struct entry_name *name);

// The name of a segment's file: SERIES.NNNNNN, and then an ending such as .tar.zst.
struct segment_name {
    struct slice series;
    uint64_t number;
};

bool segment_name_parse(struct slice path, struct segment_name *name);
