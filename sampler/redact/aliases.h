// Stand-ins for the names in a path. They are counted, not hashed: a hash of a name can be guessed.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"

// Starts zeroed, but for `run`.
struct aliases {
    uint16_t run; // in each alias, so that those of two runs are not taken for one another
    uint64_t last_number;
    struct idmap names; // by a hash
};

void aliases_done(struct aliases *aliases);

// Appends `path` with each name replaced, but for those that every machine has.
MUST_CHECK int aliases_append_path(struct aliases *aliases, struct slice path, struct buffer *out);

// After a key frame, which has every path in use. Where there are many, forgets the other names.
void aliases_prune(struct aliases *aliases);
