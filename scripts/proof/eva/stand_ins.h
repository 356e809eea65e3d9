// Eva goes through a function again at each call, which for the scanners would take many minutes.
// So every driver but drivers/scanners.c has these in their place. That one shows that a scanner
// writes what its stand-in does.
#pragma once

#include "parsers/logs/scan.h"
#include "scripts/proof/eva/driver.h"

// Each reads all of a slice or a cursor, and its bytes. It need not move an offset, since every
// read of one gives any value: see prepare.awk.
void reads(struct slice text);
bool moves(const struct cursor *c);
struct slice part_of(struct cursor c);

// These also write `*out` on success, and perhaps on failure.
bool gives_cursor(const struct cursor *c, struct cursor *out);
bool gives_slice(const struct cursor *c, struct slice *out);
bool gives_unsigned(const struct cursor *c, uint64_t *out);
bool gives_signed(const struct cursor *c, int64_t *out);
bool gives_pid(const struct cursor *c, int32_t *out);

#define USE(number) (any = (uint64_t)(number))

#define slice_equals(a, b) (reads(a), reads(b), any != 0)
#define slice_starts_with slice_equals
#define slice_ends_with slice_equals

#define cursor_at_end(c) moves(c)
#define cursor_peek(c) (moves(c), (int)any)
#define cursor_blanks(c) moves(c)
#define cursor_space(c) moves(c)
#define cursor_only_space(c) moves(c)
#define cursor_char(c, byte) (USE(byte), moves(c))
#define cursor_last_char(c, byte) (USE(byte), moves(c))
#define cursor_skip(c, size) (USE(size), moves(c))
#define cursor_literal(c, ...) (reads(__VA_ARGS__), moves(c))
#define cursor_key(c, key, size) (reads((struct slice){key, size}), moves(c))
#define cursor_word(c, out) gives_slice(c, out)
#define cursor_line(c, out) gives_cursor(c, out)
#define cursor_whole_line(c, out) gives_cursor(c, out)
#define cursor_filled_line(c, out) gives_cursor(c, out)
#define cursor_take(c, size, out) (USE(size), gives_cursor(c, out))
#define cursor_until(c, byte, out) (USE(byte), gives_cursor(c, out))
#define cursor_until_last(c, byte, out) (USE(byte), gives_cursor(c, out))
#define cursor_hex(c, out) gives_unsigned(c, out)
#define cursor_kb(c, out) gives_unsigned(c, out)
#define cursor_seconds(c, out) gives_unsigned(c, out)
#define cursor_unsigned(c, most, out) (USE(most), gives_unsigned(c, out))
#define cursor_signed(c, least, most, out) (USE(least), USE(most), gives_signed(c, out))
#define cursor_read_unsigned(c, width, order, out) (USE(width), USE(order), gives_unsigned(c, out))

#define scan_words(c, ...) (reads(__VA_ARGS__), moves(c))
#define scan_next_word(c) moves(c)
#define scan_word_ends(c) (part_of(c), any != 0)
#define scan_has(c, text) (reads(text), part_of(c), any != 0)
#define scan_is_one_of slice_equals
#define scan_trimmed part_of
#define scan_past(c, text, out) (reads(text), gives_cursor(c, out))
#define scan_past_last(c, text, out) (reads(text), gives_cursor(c, out))
#define scan_pid(c, out) gives_pid(c, out)
#define scan_kb(c, out) gives_unsigned(c, out)

// For the recursion in drivers/ftrace_events.c.
bool recurses(const void *match, size_t size, size_t *count);
