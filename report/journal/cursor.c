#include "report/journal/entry.h"
#include "report/journal/journal.h"

#include <assert.h>
#include <zstd.h>

void journal_cursor_done(struct journal_cursor *cursor)
{
    instant_done(&cursor->instant);
    buffer_done(&cursor->bytes);
}

// The last block that begins at or before both, else the first.
static size_t find_block(const struct journal *journal, uint64_t number, uint64_t ts_ns)
{
    size_t low = 0;
    for (size_t high = journal->blocks.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        const struct journal_block *block = &journal->blocks.items[middle];
        *(block->first_number <= number && block->first_ns <= ts_ns ? &low : &high) = middle;
    }
    return low;
}

static int unpack(const struct journal *journal, size_t index, struct buffer *bytes)
{
    const struct journal_block *block = &journal->blocks.items[index];
    CLEANUP(buffer_done) struct buffer spooled = {0};
    bool is_spooled = index < journal->spool.files.count;
    int result = buffer_reserve(bytes, block->size);
    if (result == 0 && is_spooled)
        result = spool_read(&journal->spool, &journal->spool.files.items[index], &spooled);
    if (result < 0)
        return result;
    const struct buffer *packed = is_spooled ? &spooled : &block->packed;
    if (ZSTD_isError(ZSTD_decompress(bytes->data, block->size, packed->data, packed->size)))
        return -ENOMEM;
    bytes->size = block->size;
    return 0;
}

static struct entry entry_at(struct slice bytes, size_t position)
{
    struct entry entry;
    assert(position + sizeof entry <= bytes.size);
    memcpy(&entry, bytes.data + position, sizeof entry);
    return entry;
}

// Applies the instant that begins at the cursor's position.
static int read_instant(struct journal_cursor *cursor, struct slice bytes)
{
    struct instant *instant = &cursor->instant;
    uint64_t later_ns = entry_at(bytes, cursor->position).value;
    instant->number++;
    instant->previous_ns = instant->ts_ns;
    instant->ts_ns += later_ns;
    instant->realtime_ns +=
        later_ns + entry_at(bytes, cursor->position + sizeof(struct entry)).value;
    cursor->position += 2 * sizeof(struct entry);

    for (struct row *row = NULL; cursor->position < bytes.size;) {
        struct entry entry = entry_at(bytes, cursor->position);
        if (entry.type == ENTRY_INSTANT)
            break;
        cursor->position += sizeof entry;
        if (entry.type == ENTRY_ROW) {
            row = instant_obtain_row(instant, entry.value);
            if (!row)
                return -ENOMEM;
            instant_touch_row(instant, row);
            continue;
        }
        assert(row);
        if (entry.type == ENTRY_FIELD) {
            row->fields[entry.index] = (int64_t)((uint64_t)row->fields[entry.index] + entry.value);
        } else if (entry.type == ENTRY_TEXT) {
            struct slice text = {bytes.data + cursor->position, (size_t)entry.value};
            cursor->position += text.size;
            if (buffer_assign(&row->texts[entry.index], text) < 0)
                return -ENOMEM;
        } else {
            instant_remove_row(instant, row);
            row = NULL;
        }
    }
    return 0;
}

// Goes to the last instant at or before both, else to the first.
static int seek(struct journal_cursor *cursor, uint64_t number, uint64_t ts_ns)
{
    const struct journal *journal = cursor->journal;
    struct instant *instant = &cursor->instant;
    assert(!journal_is_empty(journal) && journal->error == 0);
    size_t index = find_block(journal, number, ts_ns);
    uint64_t first = journal->blocks.items[index].first_number;
    bool is_open = index + 1 == journal->blocks.count;
    bool restarts = cursor->block_number != first || instant->number > MAX(number, first) ||
                    instant->ts_ns > ts_ns;
    if (cursor->block_number != first)
        cursor->bytes.size = 0;
    cursor->block_number = 0; // until the instant is whole
    int result = is_open || cursor->bytes.size > 0 ? 0 : unpack(journal, index, &cursor->bytes);
    struct slice bytes = buffer_slice(is_open ? &journal->open : &cursor->bytes);

    if (result == 0 && restarts) {
        instant_done(instant);
        instant->number = first - 2; // a block opens with the instant before its first
        cursor->position = 0;
        result = read_instant(cursor, bytes);
        if (result == 0)
            result = read_instant(cursor, bytes);
    }
    while (result == 0 && cursor->position < bytes.size && instant->number < number &&
           instant->ts_ns + entry_at(bytes, cursor->position).value <= ts_ns)
        result = read_instant(cursor, bytes);
    if (result == 0)
        cursor->block_number = first;
    return result;
}

int journal_seek(struct journal_cursor *cursor, uint64_t number)
{
    return seek(cursor, number, UINT64_MAX);
}

int journal_seek_time(struct journal_cursor *cursor, uint64_t ts_ns)
{
    return seek(cursor, UINT64_MAX, ts_ns);
}
