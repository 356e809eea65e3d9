// The file that a snapshot is being written to. It is locked while it is open.
#pragma once

#include "base/failure.h"
#include "base/output.h"

struct snapshot_file {
    char *path; // NULL for standard output
    struct failure *failure;
    int fd;
    bool holds_old_bytes; // they go with the first write, so a failed start leaves them
    bool disposable;      // closing it now removes it
    bool entry_synced;
    uint64_t bytes; // the backlog included

    bool waits_for_room;   // a full disk is no error: what does not fit goes to the backlog
    struct buffer backlog; // and so does all that follows, until snapshot_file_retry empties it
    int backlog_error;
};

#define SNAPSHOT_FILE_INIT ((struct snapshot_file){.fd = -1})

static inline bool is_out_of_room(int error)
{
    return error == -ENOSPC || error == -EDQUOT;
}

// A path of "-" is standard output. Pipes and devices need no `force`.
MUST_CHECK int snapshot_file_open(struct snapshot_file *file, const char *path, bool force,
                                  struct failure *failure);

// Only a new file. Of its errors, only -EBUSY is described.
MUST_CHECK int snapshot_file_create(struct snapshot_file *file, const char *path,
                                    struct failure *failure);

// Removes a file that we began, unless snapshot_file_keep was called.
void snapshot_file_done(struct snapshot_file *file);

const char *snapshot_file_name(const struct snapshot_file *file);
struct output snapshot_file_output(struct snapshot_file *file);
void snapshot_file_keep(struct snapshot_file *file);

// Writes as much of the backlog as now fits.
MUST_CHECK int snapshot_file_retry(struct snapshot_file *file);

// False if its file system does not tell.
bool snapshot_file_free_bytes(const struct snapshot_file *file, uint64_t *bytes);

// Makes the bytes durable, and the file's entry in its folder.
MUST_CHECK int snapshot_file_sync(struct snapshot_file *file);
MUST_CHECK int snapshot_file_close(struct snapshot_file *file);

// Whether a recorder is writing the file that `fd` is open on.
bool snapshot_file_is_locked(int fd);
