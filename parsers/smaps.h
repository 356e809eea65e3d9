// /proc/PID/smaps and /proc/PID/smaps_rollup, which is one mapping.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

enum smaps_field {
    SMAPS_RSS,
    SMAPS_PSS,
    SMAPS_PSS_ANON,
    SMAPS_PSS_FILE,
    SMAPS_PSS_SHMEM,
    SMAPS_SWAP,
    SMAPS_SWAP_PSS,
    SMAPS_PRIVATE_CLEAN,
    SMAPS_PRIVATE_DIRTY,
    SMAPS_SHARED_CLEAN,
    SMAPS_SHARED_DIRTY,
    SMAPS_LOCKED,

    // A fault in one of these lines makes that field absent and nothing else, so a row added here
    // cannot change what a released snapshot gives.
    SMAPS_FIRST_LENIENT,
    SMAPS_ANONYMOUS = SMAPS_FIRST_LENIENT,
    SMAPS_PSS_DIRTY,
    SMAPS_LAZY_FREE,
    SMAPS_FIELD_COUNT
};

struct smaps_field_info {
    char key[16];     // in the file
    const char *name; // in JSON
};

extern const struct smaps_field_info smaps_fields[SMAPS_FIELD_COUNT];

struct smaps_usage {
    uint32_t present; // a bit for each smaps_field
    uint64_t kb[SMAPS_FIELD_COUNT];
};

struct smaps_mapping {
    uint64_t start;
    uint64_t end;
    char permissions[5]; // such as "r-xp"
    struct slice path;   // as printed, so a newline is \012; empty if there is none
    struct smaps_usage usage;
};

// Reads the mapping at `*offset`, which starts at 0, and moves past it.
/*@ requires readable(input);
    assigns *offset, *out, *error;
    ensures \result > 0 ==> \old(*offset) < *offset <= input.size; */
MUST_CHECK int smaps_next(struct slice input, size_t *offset, struct smaps_mapping *out,
                          struct parse_error *error);

// Sums every mapping. Nothing is present if the file is empty.
/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int smaps_total(struct slice input, struct smaps_usage *out, struct parse_error *error);
