// Copies the files of an archive or a folder that may matter to the spool.
#pragma once

#include "archive/spool.h"

// What becomes of a file that is past its limit.
enum oversize {
    OVERSIZE_FAIL,
    OVERSIZE_WARN, // it is unlikely to be the kernel's, and is left out
    OVERSIZE_SKIP,
};

// What becomes of a file inside the input that is itself compressed, and named *.gz.
enum packing {
    PACKING_NONE,
    PACKING_UNPACK,
    PACKING_KEEP, // it only loses that ending, and whoever reads it decompresses it
};

// The caller says which paths matter.
struct gather_rules {
    uint64_t (*max_bytes)(struct slice path); // 0 if the file is of no use
    enum oversize (*oversize)(struct slice path);
    enum packing (*packing)(struct slice path);

    // May be NULL. In an archive, such files are kept until one of use has come.
    bool (*is_last_resort)(struct slice path);

    // May be NULL. Those of them that are kept even then, and from a folder, to be looked at.
    bool (*may_be_saved_trace)(struct slice path);
};

struct gathering {
    const struct gather_rules *rules;
    struct spool *spool; // failures are described in its `failure`
    const char *name;
    void (*warn)(void *context, const char *message); // may be NULL
    void *context;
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

PRINTF_LIKE(2, 3) void gather_warn(const struct gathering *gathering, const char *format, ...);

// For a file past its limit: fails, unless the rules let it be left out.
MUST_CHECK int gather_refuse(const struct gathering *gathering, struct slice path);
