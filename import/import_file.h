// One file of foreign input that is read front to back, decompressed, with its start at hand.
#pragma once

#include "import/import.h"

#define IMPORT_HEAD_BYTES (64 * KIB)

struct import_file {
    const struct opened_input *input;
    struct buffer name;
    bool is_member; // of a folder or an archive
    int64_t date_s; // of its last change; 0 if unknown
    struct buffer head;
    size_t head_used;
    int head_error; // that ended the head, told after it
    bool ended;
    struct unpacker *unpacker;
    struct spool_reader reader;
    const struct spooled *member;

    // What follows the head, of a pipe that is read twice. `head_error` then ends that.
    bool is_copied;
    struct spool copy;
    struct buffer copied_block;
};

// `member` is NULL for an input that is no archive. Sets `*out` once there is something to free.
// A member that is itself an archive reads as empty.
MUST_CHECK int import_file_open(struct import *import, const struct opened_input *input,
                                const struct spooled *member, struct import_file **out);

// Frees `*file` unless it is NULL, and sets it to NULL.
void import_file_close(struct import_file **file);

// Before any block is taken: lets the file be read again. A pipe is copied to a temporary file.
MUST_CHECK int import_file_allow_rewind(struct import *import, struct import_file *file);

// After that, and after blocks only.
MUST_CHECK int import_file_rewind(struct import *import, struct import_file *file);

// Its size does not depend on how the bytes arrived.
static inline struct slice import_file_head(const struct import_file *file)
{
    return (struct slice){file->head.data, MIN(file->head.size, IMPORT_HEAD_BYTES)};
}

// From the first byte on, as unpacker_block.
MUST_CHECK int import_file_block(struct import_file *file, struct slice *block);
struct source import_file_source(struct import_file *file);

// Puts ERROR_CUT into words, and returns any other result as it is.
int import_file_explain(const struct import *import, const struct import_file *file, int result);

// Starts zeroed, but for `file`.
struct line_reader {
    struct import_file *file;
    struct slice block; // what is left of it
    struct buffer joined;
    bool last_is_cut; // the line just given ends the file without a newline
};

// Gives one or more whole lines, valid until the next call; none at the end. A line past the limit
// loses its end.
MUST_CHECK int line_reader_next(struct line_reader *reader, struct slice *lines);
void line_reader_done(struct line_reader *reader);
