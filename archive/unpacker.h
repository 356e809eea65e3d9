// The members of a tar or zip, front to back. Anything else is one member, decompressed.
#pragma once

#include "archive/source.h"
#include "base/failure.h"

#include <errno.h>

// The input ends in the middle of something. Whether that is a failure is the caller's to say.
#ifdef ENODATA
#define ERROR_CUT (-ENODATA)
#else
#define ERROR_CUT (-ENOMSG) // FreeBSD
#endif

enum member_type {
    MEMBER_FILE,
    MEMBER_FOLDER,
    MEMBER_SYMLINK,
    MEMBER_HARD_LINK,
    MEMBER_BARE, // the input is no archive
    MEMBER_OTHER,
};

struct member {
    enum member_type type;
    struct slice path;
    struct slice target; // of a link
    uint64_t size;       // 0 where the header does not say
    int64_t date_s;      // a zip that gives no time zone is read in the process's
    int64_t uid;
    bool in_old_tar; // one without the ustar magic
};

struct unpacker;

// `name` is for messages. Errors other than ERROR_CUT and -ENOMEM are described in `failure`.
MUST_CHECK int unpacker_open(struct source source, const char *name, struct failure *failure,
                             struct unpacker **out);

// Frees `*unpacker` unless it is NULL, and sets it to NULL.
void unpacker_close(struct unpacker **unpacker);

// Gives 1 with a member, which is valid until the next, or 0 at the end.
MUST_CHECK int unpacker_next(struct unpacker *unpacker, struct member *member);

// The member's bytes in blocks, the last one empty. Each is valid until the next call.
MUST_CHECK int unpacker_block(struct unpacker *unpacker, struct slice *block);

// The member's bytes in one piece, copied only if they span blocks.
MUST_CHECK int unpacker_bytes(struct unpacker *unpacker, uint64_t max_bytes, struct slice *bytes);

// Describes a member that is past its limit. Returns -EFBIG.
int member_refuse(const char *input_name, struct slice path, uint64_t max_bytes,
                  struct failure *failure);

// Describes ERROR_CUT where it is a failure. Returns -EBADMSG.
int unpacker_cut_short(const char *input_name, struct failure *failure);
