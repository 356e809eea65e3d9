// What the parts that turn foreign input into frames share.
#pragma once

#include "import/tree_index.h"

#define FOREIGN_CHUNK_BYTES (1 * MIB) // of ftrace data in one frame
#define NEVER_NS UINT64_MAX

struct import {
    const struct read_context *reading;
    const struct spool *spool;
    struct tree_index tree_index;
    struct manifest manifest;
    struct buffer bytes; // for whichever file is being read
    uint64_t frames;
};

MUST_CHECK int import_give(struct import *import, const struct file_id *id, struct slice bytes);
MUST_CHECK int import_give_found(struct import *import, const struct found *found);

// Numbers the frame, and makes it a key frame if it is the first.
MUST_CHECK int import_commit(struct import *import, struct frame frame);
