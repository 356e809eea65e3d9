// The files under measured/, in which the recorder writes down what system calls told it.
// docs/snapshot-format.md describes them. A later writer may add lines and words at their ends.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

struct tmpfs_use {
    int64_t used_bytes;
    int64_t size_bytes;
    struct slice path; // escaped as in mountinfo
};

// `*offset` starts at 0.
/*@ requires readable(input);
    assigns *offset, *out, *error;
    ensures \result > 0 ==> \old(*offset) < *offset <= input.size && readable(out->path); */
MUST_CHECK int tmpfs_use_next(struct slice input, size_t *offset, struct tmpfs_use *out,
                              struct parse_error *error);

enum open_file_kind {
    OPEN_MEMFD,
    OPEN_TMPFS,
    OPEN_DELETED, // and not in memory
    OPEN_FILE_KIND_COUNT
};

extern const char open_file_words[OPEN_FILE_KIND_COUNT][16];

struct open_file {
    enum open_file_kind kind;
    int64_t allocated_bytes;
    uint64_t device;
    uint64_t inode;
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int open_file_parse(struct slice input, struct open_file *out,
                               struct parse_error *error);

enum outcome_field {
    OUTCOME_PID,
    OUTCOME_WAIT_STATUS,
    OUTCOME_SIGNALLED, // 1 if the recorder sent it a signal, or shared one with it
    OUTCOME_MAX_RSS_KB,
    OUTCOME_INHERITED_RSS_KB,
    OUTCOME_USER_US,
    OUTCOME_SYSTEM_US,
    OUTCOME_FIELD_COUNT
};

struct outcome_key {
    char key[32];
    int64_t most;
};

extern const struct outcome_key outcome_keys[OUTCOME_FIELD_COUNT];

struct wait_outcome {
    int64_t values[OUTCOME_FIELD_COUNT];
};

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int wait_outcome_parse(struct slice input, struct wait_outcome *out,
                                  struct parse_error *error);
