// Holds the files of inputs that cannot be read front to back. Their bytes go to a temporary
// file that has no name, unless they are few.
#pragma once

#include "archive/unpacker.h"
#include "base/buffer.h"

// Writes to a temporary file that has no name, and makes it first if `*fd` is negative.
MUST_CHECK int temporary_file_append(int *fd, struct slice bytes, struct failure *failure);

struct spooled {
    char *path; // without "." parts or extra slashes
    enum member_type type;
    bool replaces_another; // an earlier file had its path
    size_t part;           // of an archive that was appended to
    size_t sequence;
    uint64_t offset;
    uint64_t size; // a link's bytes are its target
    int64_t date_s;
    int64_t uid;
};

struct spool {
    struct failure *failure;
    LIST(struct spooled) files;
    size_t part; // of the files that are added next
    int fd;
    uint64_t written;
    struct buffer tail;
};

// The files of one input.
struct spool_range {
    size_t first;
    size_t end;
};

#define SPOOL_INIT(failure_) ((struct spool){.failure = (failure_), .fd = -1})
void spool_done(struct spool *spool);

// Begins a file at `folder` and the member's path; spool_append gives it its bytes.
MUST_CHECK int spool_add(struct spool *spool, struct slice folder, const struct member *member);
MUST_CHECK int spool_append(struct spool *spool, struct slice bytes);
void spool_drop_last(struct spool *spool);

// Leaves the files from `first` on as unpacking would, in order of part and path: hard links have
// their target's bytes, and of two with one path the later stands. A link that has no target stays.
// Parts are merged unless they repeat each other.
MUST_CHECK int spool_settle(struct spool *spool, size_t first);

// Replaces `bytes` with the file.
MUST_CHECK int spool_read(const struct spool *spool, const struct spooled *file,
                          struct buffer *bytes);

struct spool_reader {
    const struct spool *spool;
    uint64_t offset;
    uint64_t left;
};

struct spool_reader spool_reader_of(const struct spool *spool, const struct spooled *file);

// Appends the next `size` bytes, or as many as are left.
MUST_CHECK int spool_reader_take(struct spool_reader *reader, size_t size, struct buffer *bytes);
struct source spool_reader_source(struct spool_reader *reader);
