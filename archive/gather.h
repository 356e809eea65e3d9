// Copies the files of an archive or a folder that may matter to the spool.
#pragma once

#include "archive/read_context.h"
#include "archive/spool.h"

struct gathering {
    const struct read_context *reading;
    struct spool *spool;
    const char *name;
};

// From `member`, whose header has been read, to the end, with `folder` before each path. A file
// that an error cuts is left out.
MUST_CHECK int gather_rest(const struct gathering *gathering, struct unpacker *unpacker,
                           struct slice folder, struct member member);

// The same from the first member. Each time that its path comes again, a new part begins.
MUST_CHECK int gather_archive(const struct gathering *gathering, struct unpacker *unpacker,
                              struct member member);

// Symbolic links are not followed, and no file that is of no use is opened.
MUST_CHECK int gather_folder(const struct gathering *gathering);

// After either: unpacks gzipped files and settles the spool from `first` on. Gives -EBADMSG if
// one was damaged, and only that one is left out.
MUST_CHECK int gather_finish(const struct gathering *gathering, size_t first);

// The most bytes that a file at this path may have; 0 if it is of no use.
uint64_t gather_max_bytes(struct slice path);

// For a file past its limit: fails, unless it is unlikely to be the kernel's and can be left out.
MUST_CHECK int gather_refuse(const struct gathering *gathering, struct slice path);
