// One INPUT, opened far enough to know what it is.
#pragma once

#include "archive/spool.h"
#include "snapshot/format/entries.h"
#include "snapshot/read/read_context.h"

enum input_kind {
    INPUT_BLANK,    // empty, or cut before its first member
    INPUT_SNAPSHOT, // begins with its manifest, and so can be read front to back
    INPUT_SPOOLED,  // a folder or any other archive
    INPUT_BARE,     // no archive
};

struct byte_count {
    const struct read_context *reading;
    uint64_t done;
    uint64_t total;
};

struct opened_input {
    const char *name;
    const char *path; // NULL for standard input and for a source that is no file
    struct source source;
    int fd;
    bool is_regular;
    int64_t date_s; // of a regular file's last change, else 0
    uint64_t bytes_read;
    struct byte_count *count;
    struct unpacker *unpacker; // just past the manifest, or at the bare member

    enum input_kind kind;
    struct manifest_entry *opening; // of an INPUT_SNAPSHOT
    struct spool_range files;       // of an INPUT_SPOOLED
    int damage; // the error that ended it early, perhaps ERROR_CUT; what came before is of use
};

// `path` may be "-". Neither touches the input.
struct opened_input opened_input_of_path(const char *path, struct byte_count *count);
struct opened_input opened_input_of_source(struct source source, const char *name,
                                           struct byte_count *count);

// The input must not move from here on.
MUST_CHECK int opened_input_examine(struct opened_input *input, struct spool *spool);

// A snapshot in a regular file waits for its turn closed, since there may be thousands.
void opened_input_rest(struct opened_input *input);
MUST_CHECK int opened_input_wake(struct opened_input *input);

void opened_input_done(struct opened_input *input);
