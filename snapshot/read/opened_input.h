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
    INPUT_ROTATED,  // a segment that its recorder has deleted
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
    bool holds_fd;       // even while it rests, so that it can be read after it has been deleted
    bool may_be_rotated; // a later segment of its series is among the inputs
    bool is_used;        // it has been read on from where examining left it
    uint64_t base; // in a regular file: where it begins, and where it ended when it was opened
    uint64_t end;
    int64_t date_s;      // of a regular file's last change, else 0
    uint64_t bytes_read; // or passed over
    struct byte_count *count;
    struct unpacker *unpacker; // just past the manifest, or at the bare member

    enum input_kind kind;
    struct manifest_entry *opening; // of an INPUT_SNAPSHOT
    struct spool_range files;       // of an INPUT_SPOOLED
    bool has_unpacked_trace;        // among those is what one of its members held
    int damage; // the error that ended it early, perhaps ERROR_CUT; what came before is of use
};

// `path` may be "-". Neither touches the input.
struct opened_input opened_input_of_path(const char *path, struct byte_count *count);
struct opened_input opened_input_of_source(struct source source, const char *name,
                                           struct byte_count *count);

// The input must not move from here on.
MUST_CHECK int opened_input_examine(struct opened_input *input, struct spool *spool);

// A snapshot in a regular file waits for its turn with no buffers, since there may be thousands.
// Waking gives 1, or 0 if it has been rotated away meanwhile.
void opened_input_rest(struct opened_input *input);
MUST_CHECK int opened_input_wake(struct opened_input *input);
void opened_input_warn_rotated(const struct opened_input *input);

// Unpacking goes on at `offset`. At `base` it is as after examining, which a pipe can be only once.
MUST_CHECK int opened_input_go_to(struct opened_input *input, uint64_t offset);
int opened_input_refuse_going_back(const struct opened_input *input); // returns -ESPIPE

void opened_input_done(struct opened_input *input);
