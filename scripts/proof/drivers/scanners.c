// The scanners themselves, which the other drivers replace by eva/stand_ins.h.
//
// Eva: unroll scan_past_last

#include "base/slice.h"
#include "parsers/cursor.h"
#include "parsers/logs/scan.h"
#include "scripts/proof/eva/driver.h"

#define MOVES(call)                                                                                \
    {                                                                                              \
        struct cursor c = any_cursor();                                                            \
        call;                                                                                      \
        SET(c);                                                                                    \
    }

// Callers also rely on a failure to leave a default in `out`.
#define GIVES(type, call)                                                                          \
    {                                                                                              \
        READS(type, call);                                                                         \
        ANY(type, out);                                                                            \
        MOVES(call);                                                                               \
        SET(out);                                                                                  \
    }

static void drive_slices(void)
{
    RETURNS(struct slice, slice_of(any_text().data));
    RETURNS(bool, slice_equals(any_text(), any_text()));
    RETURNS(bool, slice_starts_with(any_text(), any_text()));
    RETURNS(bool, slice_ends_with(any_text(), any_text()));
    RETURNS(int, slice_compare(any_text(), any_text()));
}

static void drive_cursors(void)
{
    struct cursor c = any_cursor();
    RETURNS(struct cursor, cursor_of(any_text()));
    RETURNS(struct cursor, cursor_at(any_text(), any));
    RETURNS(struct cursor, cursor_text(any_text(), any));
    RETURNS(struct slice, cursor_rest(&c));
    RETURNS(size_t, cursor_left(&c));
    RETURNS(bool, cursor_at_end(&c));
    RETURNS(bool, cursor_only_space(&c));
    RETURNS(int, cursor_peek(&c));
    RETURNS(bool, byte_is_digit((char)any));
    SETS_IF_TRUE(struct parse_error, cursor_fail(&c, "field", &out));
}

static void drive_text(void)
{
    MOVES(cursor_char(&c, (char)any));
    MOVES(cursor_last_char(&c, (char)any));
    MOVES(cursor_literal(&c, any_text()));
    MOVES(cursor_key(&c, any_text().data, any));
    MOVES(cursor_blanks(&c));
    MOVES(cursor_space(&c));
    GIVES(char, cursor_letter(&c, &out));
    GIVES(struct slice, cursor_word(&c, &out));
    GIVES(struct cursor, cursor_until(&c, (char)any, &out));
    GIVES(struct cursor, cursor_until_last(&c, (char)any, &out));
    GIVES(struct cursor, cursor_line(&c, &out));
    GIVES(struct cursor, cursor_whole_line(&c, &out));
    GIVES(struct cursor, cursor_filled_line(&c, &out));
}

static void drive_numbers(void)
{
    GIVES(uint64_t, cursor_unsigned(&c, any, &out));
    GIVES(int64_t, cursor_signed(&c, (int64_t)any, (int64_t)any, &out));
    GIVES(uint64_t, cursor_hex(&c, &out));
    GIVES(uint64_t, cursor_kb(&c, &out));
    GIVES(uint64_t, cursor_seconds(&c, &out));
}

static void drive_binary(void)
{
    MOVES(cursor_skip(&c, any));
    GIVES(struct cursor, cursor_take(&c, any, &out));
    GIVES(uint64_t, cursor_read_unsigned(&c, any, any, &out));
    GIVES(int64_t, cursor_read_signed(&c, any, any, &out));
}

static void drive_logs(void)
{
    RETURNS(bool, scan_has(any_cursor(), any_text()));
    RETURNS(bool, scan_is_one_of(any_text(), any_text()));
    RETURNS(bool, scan_word_ends(any_cursor()));
    RETURNS(struct slice, scan_trimmed(any_cursor()));
    MOVES(scan_words(&c, any_text()));
    MOVES(scan_next_word(&c));
    GIVES(struct cursor, scan_past(&c, any_text(), &out));
    GIVES(struct cursor, scan_past_last(&c, any_text(), &out));
    GIVES(int32_t, scan_pid(&c, &out));
    GIVES(uint64_t, scan_kb(&c, &out));
    SETS_IF_TRUE(uint64_t, scan_kb_after(any_cursor(), any_text(), &out));
}

int main(void)
{
    drive_slices();
    drive_cursors();
    drive_text();
    drive_numbers();
    drive_binary();
    drive_logs();
}
