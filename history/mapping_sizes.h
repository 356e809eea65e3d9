// A process's memory by what is mapped. Addresses move and differ between runs; paths do not.
#pragma once

#include "engine/process.h"

struct mapping_size {
    struct slice path; // "[anon]" for all that have none
    int64_t bytes;     // resident or in swap
    int64_t clean_bytes;
};

// Starts zeroed.
struct mapping_sizes {
    bool present;
    LIST(struct mapping_size) list; // in path order
    struct buffer paths;
};

void mapping_sizes_done(struct mapping_sizes *sizes);
MUST_CHECK int mapping_sizes_assign(struct mapping_sizes *sizes, const struct mappings *mappings);

struct mapping_change {
    struct slice path;
    int64_t before;
    int64_t after;
    bool is_clean_file; // most of the change is in pages that are as the file has them
};

typedef LIST(struct mapping_change) mapping_changes;

// Adds the paths whose size differs, from the most grown to the most shrunk; none unless both
// sides are present. The paths are borrowed.
MUST_CHECK int mapping_sizes_compare(const struct mapping_sizes *before,
                                     const struct mapping_sizes *after, mapping_changes *changes);
