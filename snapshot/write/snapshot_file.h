// The file that a snapshot is being written to. It is locked while it is open.
#pragma once

#include "base/failure.h"
#include "base/output.h"

struct tape {
    char *path; // NULL for standard output
    struct failure *failure;
    int fd;
    bool holds_old_bytes; // they go with the first write, so a failed start leaves them
    bool disposable;      // closing it now removes it
    bool entry_synced;
    uint64_t bytes;
};

#define TAPE_INIT ((struct tape){.fd = -1})

// A path of "-" is standard output. Pipes and devices need no `force`.
MUST_CHECK int tape_open(struct tape *tape, const char *path, bool force, struct failure *failure);

// Only a new file. -EEXIST alone is not described.
MUST_CHECK int tape_create(struct tape *tape, const char *path, struct failure *failure);

// Removes a file that we began, unless tape_keep was called.
void tape_done(struct tape *tape);

const char *tape_name(const struct tape *tape);
struct output tape_output(struct tape *tape);
void tape_keep(struct tape *tape);

// False if its file system does not tell.
bool tape_free_bytes(const struct tape *tape, uint64_t *bytes);

// Makes the bytes durable, and the file's entry in its folder.
MUST_CHECK int tape_sync(struct tape *tape);
MUST_CHECK int tape_close(struct tape *tape);

// Whether a recorder is writing the file that `fd` is open on.
bool tape_is_locked(int fd);
