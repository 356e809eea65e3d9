#include "report/journal/journal.h"

#include "report/journal/entry.h"

#include <assert.h>
#include <stdlib.h>
#include <zstd.h>

// A block is closed once its changes take this much, and several times its opening instant.
#define BLOCK_BYTES (512 * KIB)
#define OPENING_SHARE 4

static_assert(FIELD_COUNT <= UINT8_MAX, "an entry has one byte for its field");

void journal_done(struct journal *journal)
{
    instant_done(&journal->last);
    for (size_t i = 0; i < journal->blocks.count; i++)
        buffer_done(&journal->blocks.items[i].packed);
    free(journal->blocks.items);
    buffer_done(&journal->open);
    spool_done(&journal->spool);
}

static void put_bytes(struct journal *journal, struct slice bytes)
{
    if (journal->error == 0)
        journal->error = buffer_append(&journal->open, bytes);
}

static void put(struct journal *journal, enum entry_type type, size_t index, uint64_t value)
{
    struct entry entry = {(uint8_t)type, (uint8_t)index, value};
    put_bytes(journal, (struct slice){(const char *)&entry, sizeof entry});
}

static void put_text(struct journal *journal, size_t text, struct slice bytes)
{
    put(journal, ENTRY_TEXT, text, bytes.size);
    put_bytes(journal, bytes);
}

static void name_row(struct journal *journal, const struct row *row)
{
    if (journal->named_row != row)
        put(journal, ENTRY_ROW, 0, row->id);
    journal->named_row = row;
}

static void put_time(struct journal *journal, const struct instant *before, uint64_t ts_ns,
                     uint64_t realtime_ns)
{
    put(journal, ENTRY_INSTANT, 0, ts_ns - before->ts_ns);
    put(journal, ENTRY_REALTIME, 0, realtime_ns - ts_ns - (before->realtime_ns - before->ts_ns));
    journal->named_row = NULL;
}

static void put_whole_instant(struct journal *journal)
{
    put_time(journal, &(struct instant){0}, journal->last.ts_ns, journal->last.realtime_ns);
    IDMAP_FOR_EACH (const struct row, row, &journal->last.rows) {
        name_row(journal, row);
        for (size_t i = 0; i < FIELD_COUNT; i++)
            if (row->fields[i] != ROW_UNKNOWN)
                put(journal, ENTRY_FIELD, i, (uint64_t)row->fields[i] - (uint64_t)ROW_UNKNOWN);
        for (size_t i = 0; i < ROW_TEXT_COUNT; i++)
            if (row->texts[i].size > 0)
                put_text(journal, i, buffer_slice(&row->texts[i]));
    }
}

static int pack_open_block(struct journal *journal)
{
    struct journal_block *block = &journal->blocks.items[journal->blocks.count - 1];
    CLEANUP(buffer_done) struct buffer packed = {0};
    int result = buffer_reserve(&packed, ZSTD_compressBound(journal->open.size));
    if (result < 0)
        return result;
    packed.size =
        ZSTD_compress(packed.data, packed.capacity, journal->open.data, journal->open.size, 1);
    if (ZSTD_isError(packed.size))
        return -ENOMEM;
    block->size = journal->open.size;
    journal->packed_bytes += packed.size;
    return buffer_assign(&block->packed, buffer_slice(&packed));
}

static int release_oldest_block(struct journal *journal)
{
    struct journal_block *block = &journal->blocks.items[journal->spool.files.count];
    int result = 0;
    if (!journal->forgets) {
        result = spool_add(&journal->spool, SLICE("journal"), &(struct member){0});
        if (result == 0)
            result = spool_append(&journal->spool, buffer_slice(&block->packed));
    }
    journal->packed_bytes -= block->packed.size;
    buffer_done(&block->packed);
    if (journal->forgets)
        memmove(block, block + 1, --journal->blocks.count * sizeof *block);
    return result;
}

static void open_block(struct journal *journal, uint64_t ts_ns)
{
    int result = journal_is_empty(journal) ? 0 : pack_open_block(journal);
    while (result == 0 && journal->packed_bytes > journal->memory_bytes)
        result = release_oldest_block(journal);
    struct journal_block block = {.first_number = journal->last.number + 1, .first_ns = ts_ns};
    journal->error = result < 0 ? result : LIST_PUSH(&journal->blocks, block);
    journal->open.size = 0;
    put_whole_instant(journal);
    journal->opening_size = journal->open.size;
}

void journal_begin(struct journal *journal, uint64_t ts_ns, uint64_t realtime_ns)
{
    struct instant *last = &journal->last;
    ts_ns = MAX(ts_ns, last->ts_ns);
    size_t full_size = journal->opening_size * OPENING_SHARE + BLOCK_BYTES;
    if (journal->error == 0 && (journal_is_empty(journal) || journal->open.size >= full_size))
        open_block(journal, ts_ns);
    put_time(journal, last, ts_ns, realtime_ns);
    *last = (struct instant){last->number + 1, ts_ns, realtime_ns, last->ts_ns, last->rows};
}

struct row *journal_add_row(struct journal *journal, uint64_t id)
{
    struct row *row = journal->error < 0 ? NULL : instant_obtain_row(&journal->last, id);
    if (row)
        name_row(journal, row);
    else if (journal->error == 0)
        journal->error = -ENOMEM;
    return row;
}

void journal_remove_row(struct journal *journal, struct row *row)
{
    name_row(journal, row);
    put(journal, ENTRY_GONE, 0, 0);
    journal->named_row = NULL;
    instant_remove_row(&journal->last, row);
}

void journal_change(struct journal *journal, struct row *row, enum row_field field, int64_t value)
{
    assert(value >= ROW_UNKNOWN);
    name_row(journal, row);
    put(journal, ENTRY_FIELD, field, (uint64_t)value - (uint64_t)row->fields[field]);
    row->fields[field] = value;
}

void journal_set_text(struct journal *journal, struct row *row, enum row_text text,
                      struct slice bytes)
{
    if (slice_equals(row_text(row, text), bytes))
        return;
    name_row(journal, row);
    put_text(journal, text, bytes);
    if (journal->error == 0)
        journal->error = buffer_assign(&row->texts[text], bytes);
}
