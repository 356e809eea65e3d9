// Finds a key frame in a snapshot file without reading what comes before it.
#pragma once

#include "snapshot/format/entries.h"

// The bytes of a file from `base` up to `end`, which begin with the manifest that has `placement`.
struct snapshot_bytes {
    int fd;
    uint64_t base;
    uint64_t end;
    const struct placement *placement;
};

// Unpacking may begin at `offset`. Entries of earlier frames may come before the key frame's.
struct key_place {
    uint64_t offset;
    uint64_t frame;
};

// Gives 1 with the last key frame at or before `ts_ns` that is the first of its zstd frame, or with
// the last of all in a plain tar. Gives 0 if reading must begin at the manifest: there is no such
// frame, or the file is not as the recorder left it. Damage is left for the reading to find.
MUST_CHECK int seek_key_frame(struct snapshot_bytes file, uint64_t ts_ns, struct key_place *place);
