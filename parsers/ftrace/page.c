#include "parsers/ftrace/page.h"

// Some kernels sign-extend the flags into the upper half of a 64-bit commit field.
#define COMMIT_FOLLOWS_LOSS BIT(31)
#define COMMIT_HAS_LOST_COUNT BIT(30)
#define COMMIT_LENGTH_MASK (BIT(30) - 1)

#define WORD_BYTES 4
#define TYPE_BITS 5
#define DELTA_BITS 27
#define ABSOLUTE_TIME_MASK (BIT(32 + DELTA_BITS) - 1)

// The types between the first two are a length in words.
enum {
    TYPE_LONG = 0,
    TYPE_PADDING = 29,
    TYPE_TIME_EXTEND = 30,
    TYPE_TIME_STAMP = 31
};

bool page_take(struct cursor *stream, const struct page_layout *layout, struct slice *bytes)
{
    struct cursor page;
    size_t size = MIN(cursor_left(stream), layout->page_bytes);
    if (size == 0 || !cursor_take(stream, size, &page))
        return false;
    *bytes = cursor_rest(&page);
    return true;
}

int page_open(struct slice bytes, const struct page_layout *layout, struct page *out,
              struct parse_error *error)
{
    struct page page = {.big_endian = layout->big_endian};
    struct cursor data = cursor_of(bytes);
    uint64_t commit;
    if (!integer_at(bytes, layout->commit_offset, layout->word_bytes, page.big_endian, &commit) ||
        !cursor_read_unsigned(&data, sizeof page.ts_ns, page.big_endian, &page.ts_ns))
        return cursor_fail(&data, "page header", error);

    data = cursor_at(bytes, layout->data_offset);
    if (!cursor_take(&data, (size_t)(commit & COMMIT_LENGTH_MASK), &page.records))
        return cursor_fail(&data, "commit", error);
    page.follows_loss = commit & COMMIT_FOLLOWS_LOSS;
    if (page.follows_loss && (commit & COMMIT_HAS_LOST_COUNT))
        cursor_read_unsigned(&data, layout->word_bytes, page.big_endian, &page.lost_events);
    *out = page;
    return 0;
}

/*@ requires \valid(page) && sound(page->records);
    assigns page->records.at, *word;
    ensures stepped(\old(page->records), page->records, \result); */
static inline bool take_word(struct page *page, uint64_t *word)
{
    struct cursor *records = &page->records;
    if (!integer_at((struct slice){records->data, records->end}, records->at, WORD_BYTES,
                    page->big_endian, word))
        return false;
    records->at += WORD_BYTES;
    return true;
}

/*@ requires sound(*records);
    assigns records->at, *bytes;
    ensures advanced(\old(*records), *records);
    ensures \result ==> readable(*bytes); */
static inline bool take_bytes(struct cursor *records, uint64_t size, struct slice *bytes)
{
    if (size > cursor_left(records))
        return false;
    *bytes = (struct slice){cursor_rest(records).data, (size_t)size};
    records->at += (size_t)size;
    return true;
}

// A length word counts itself.
/*@ requires \valid(page) && sound(page->records);
    assigns page->records.at, *bytes;
    ensures advanced(\old(page->records), page->records);
    ensures \result ==> readable(*bytes); */
static bool take_long_record(struct page *page, struct slice *bytes)
{
    uint64_t length;
    return take_word(page, &length) && length >= WORD_BYTES &&
           take_bytes(&page->records, (length - 1) / WORD_BYTES * WORD_BYTES, bytes);
}

/*@ requires \valid(page) && sound(page->records);
    assigns page->records.at, page->ts_ns;
    ensures advanced(\old(page->records), page->records); */
static bool pass_control_record(struct page *page, uint64_t type, uint64_t delta)
{
    if (type == TYPE_PADDING && delta == 0)
        return cursor_skip(&page->records, cursor_left(&page->records));
    if (type == TYPE_PADDING) {
        struct slice discarded;
        page->ts_ns += delta;
        return take_long_record(page, &discarded);
    }

    uint64_t upper;
    if (!take_word(page, &upper))
        return false;
    uint64_t time = upper << DELTA_BITS | delta;
    page->ts_ns =
        time + (type == TYPE_TIME_EXTEND ? page->ts_ns : page->ts_ns & ~ABSOLUTE_TIME_MASK);
    return true;
}

int page_next(struct page *page, struct page_record *out, struct parse_error *error)
{
    /*@ loop invariant sound(page->records);
        loop invariant \at(page->records.at, Pre) <= page->records.at;
        loop assigns page->records.at, page->ts_ns;
        loop variant page->records.end - page->records.at; */
    while (!cursor_at_end(&page->records)) {
        uint64_t header;
        if (!take_word(page, &header))
            return cursor_fail(&page->records, "record header", error);
        // The two are bit fields, which a big-endian compiler lays out from the top.
        uint64_t type = page->big_endian ? header >> DELTA_BITS : header & (BIT(TYPE_BITS) - 1);
        uint64_t delta = page->big_endian ? header & (BIT(DELTA_BITS) - 1) : header >> TYPE_BITS;

        if (type >= TYPE_PADDING) {
            if (!pass_control_record(page, type, delta))
                return cursor_fail(&page->records, "time or padding record", error);
            continue;
        }
        struct slice bytes;
        if (type == TYPE_LONG ? !take_long_record(page, &bytes)
                              : !take_bytes(&page->records, type * WORD_BYTES, &bytes))
            return cursor_fail(&page->records, "record length", error);
        page->ts_ns += delta;
        *out = (struct page_record){page->ts_ns, bytes};
        return 1;
    }
    return 0;
}

// In the wrong order a commit field is too large, or reads as 0.
/*@ requires readable(pages) && valid_width(layout.word_bytes);
    assigns \nothing; */
static size_t count_plausible_pages(struct slice pages, struct page_layout layout, bool big_endian)
{
    size_t count = 0;
    struct cursor stream = cursor_of(pages);
    layout.big_endian = big_endian;
    /*@ loop invariant sound(stream);
        loop assigns stream.at, bytes, count;
        loop variant stream.end - stream.at; */
    for (struct slice bytes; page_take(&stream, &layout, &bytes);) {
        struct page page;
        struct parse_error error;
        if (page_open(bytes, &layout, &page, &error) == 0 && !cursor_at_end(&page.records))
            count++;
    }
    return count;
}

bool pages_look_big_endian(struct slice pages, const struct page_layout *layout)
{
    return count_plausible_pages(pages, *layout, true) >
           count_plausible_pages(pages, *layout, false);
}
