// Every instant of a recording, so that `top` and the page can go back to any of them whatever the
// input was. Only changes are kept, in compressed blocks that each begin with a whole instant.
#pragma once

#include "archive/spool.h"
#include "report/journal/instant.h"

// Past this, older blocks go to a temporary file, or are dropped.
#define JOURNAL_MEMORY_BYTES (16 * MIB)

struct journal_block {
    uint64_t first_number;
    uint64_t first_ns;
    size_t size;          // unpacked
    struct buffer packed; // empty once it is in the spool
};

struct journal {
    size_t memory_bytes; // the most that packed blocks may take
    bool forgets;        // drop the oldest instants rather than write a file
    struct instant last;
    LIST(struct journal_block) blocks; // the last is open, and its bytes are in `open`
    struct buffer open;
    size_t opening_size;         // of the whole instant that begins it
    const struct row *named_row; // what its last entries are of
    size_t packed_bytes;
    struct spool spool; // a file for each of the first blocks
    int error;
};

#define JOURNAL_INIT(failure)                                                                      \
    ((struct journal){.memory_bytes = JOURNAL_MEMORY_BYTES, .spool = SPOOL_INIT(failure)})
void journal_done(struct journal *journal);

// An instant is this call and then its changes. The first error sticks, in `error`.
void journal_begin(struct journal *journal, uint64_t ts_ns, uint64_t realtime_ns);
struct row *journal_add_row(struct journal *journal, uint64_t id); // NULL after an error
void journal_remove_row(struct journal *journal, struct row *row);
void journal_change(struct journal *journal, struct row *row, enum row_field field, int64_t value);
void journal_set_text(struct journal *journal, struct row *row, enum row_text text,
                      struct slice bytes);

static inline void journal_set(struct journal *journal, struct row *row, enum row_field field,
                               int64_t value)
{
    if (row->fields[field] != value)
        journal_change(journal, row, field, value);
}

static inline bool journal_is_empty(const struct journal *journal)
{
    return journal->blocks.count == 0;
}

// The oldest instant that is kept, of a journal that is not empty.
static inline const struct journal_block *journal_start(const struct journal *journal)
{
    return &journal->blocks.items[0];
}

// Reads a journal, which may grow between calls. Starts zeroed, but for `journal`.
struct journal_cursor {
    const struct journal *journal;
    struct instant instant;
    uint64_t block_number; // the first of the block that `position` is in
    size_t position;
    struct buffer bytes; // of that block, if it is a packed one
};

void journal_cursor_done(struct journal_cursor *cursor);

// Goes to that instant, or the nearest that there is. Going forward by one is cheap.
MUST_CHECK int journal_seek(struct journal_cursor *cursor, uint64_t number);

// Goes to the last instant at or before a time, else to the first.
MUST_CHECK int journal_seek_time(struct journal_cursor *cursor, uint64_t ts_ns);
