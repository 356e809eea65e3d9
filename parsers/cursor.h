// The one bounds-checked reader of input. A scanner that returns false has changed nothing.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

#include <errno.h>

// Reads data[at] to data[end - 1]. A part of a cursor, such as a line, keeps the same `data`, so
// `at` is always an offset from the start of the whole input.
struct cursor {
    const char *data;
    size_t at;
    size_t end;
};

/*@ predicate sound(struct cursor c) = c.at <= c.end && \valid_read(c.data + (0 .. c.end - 1));

    predicate covers(struct cursor c, struct slice input) =
        c.data == input.data && c.at <= c.end == input.size;

    predicate within(struct cursor part, struct cursor whole) =
        part.data == whole.data && whole.at <= part.at <= part.end <= whole.end;

    predicate advanced(struct cursor from, struct cursor to) =
        within(to, from) && to.end == from.end;

    // Advanced by a byte or more if `found`, else not at all.
    predicate stepped(struct cursor from, struct cursor to, integer found) =
        advanced(from, to) && (found != 0 <==> to.at > from.at);

    predicate passed(struct cursor part, struct cursor from, struct cursor to) =
        within(part, from) && part.end <= to.at; */

// An offset past the end gives a cursor at the end.
/*@ requires readable(input);
    assigns \nothing;
    ensures covers(\result, input) && \result.at == \min(offset, input.size); */
static inline struct cursor cursor_at(struct slice input, size_t offset)
{
    return (struct cursor){input.data, MIN(offset, input.size), input.size};
}

/*@ requires readable(input);
    assigns \nothing;
    ensures covers(\result, input) && \result.at == 0; */
static inline struct cursor cursor_of(struct slice input)
{
    return cursor_at(input, 0);
}

// As cursor_at, but skips a UTF-8 byte order mark at the start of the input.
/*@ requires readable(input);
    assigns \nothing;
    ensures covers(\result, input) && \result.at >= \min(offset, input.size); */
struct cursor cursor_text(struct slice input, size_t offset);

/*@ requires sound(*c);
    assigns \nothing;
    ensures \result == c->end - c->at; */
static inline size_t cursor_left(const struct cursor *c)
{
    return c->end - c->at;
}

/*@ assigns \nothing;
    ensures \result != 0 <==> c->at == c->end; */
static inline bool cursor_at_end(const struct cursor *c)
{
    return c->at == c->end;
}

/*@ requires sound(*c);
    assigns \nothing;
    ensures \result.data == c->data + c->at && \result.size == c->end - c->at; */
static inline struct slice cursor_rest(const struct cursor *c)
{
    return (struct slice){c->at ? c->data + c->at : c->data, cursor_left(c)};
}

// The next byte, or -1 at the end.
/*@ requires sound(*c);
    assigns \nothing;
    ensures -1 <= \result <= 255 && (\result == -1 <==> c->at == c->end); */
static inline int cursor_peek(const struct cursor *c)
{
    return cursor_at_end(c) ? -1 : (unsigned char)c->data[c->at];
}

// Blames `field` at the cursor's position.
/*@ assigns *error;
    ensures \result == -EINVAL; */
static inline int cursor_fail(const struct cursor *c, const char *field, struct parse_error *error)
{
    error->field = field;
    error->offset = c->at;
    return -EINVAL;
}

// Text

/*@ assigns \nothing; */
static inline bool byte_is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/*@ assigns \nothing; */
static inline bool byte_is_space(char byte)
{
    return byte_is_blank(byte) || byte == '\r' || byte == '\n';
}

/*@ assigns \nothing;
    ensures \result != 0 <==> '0' <= byte <= '9'; */
static inline bool byte_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/*@ requires sound(*c);
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
static inline bool cursor_char(struct cursor *c, char expected)
{
    if (cursor_at_end(c) || c->data[c->at] != expected)
        return false;
    c->at++;
    return true;
}

// Takes the last byte off.
/*@ requires sound(*c);
    assigns c->end;
    ensures within(*c, \old(*c)) && (\result != 0 <==> c->end < \old(c->end)); */
static inline bool cursor_last_char(struct cursor *c, char expected)
{
    if (cursor_at_end(c) || c->data[c->end - 1] != expected)
        return false;
    c->end--;
    return true;
}

/*@ requires sound(*c) && readable(expected);
    assigns c->at;
    ensures advanced(\old(*c), *c);
    ensures c->at == \old(c->at) + (\result ? expected.size : 0); */
static inline bool cursor_literal(struct cursor *c, struct slice expected)
{
    if (cursor_left(c) < expected.size)
        return false;
    /*@ loop invariant i <= expected.size;
        loop assigns i;
        loop variant expected.size - i; */
    for (size_t i = 0; i < expected.size; i++)
        if (c->data[c->at + i] != expected.data[i])
            return false;
    c->at += expected.size;
    return true;
}

// `key` and a colon. The key ends at a NUL or after `capacity` bytes.
/*@ requires sound(*c) && \valid_read(key + (0 .. capacity - 1));
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
static inline bool cursor_key(struct cursor *c, const char *key, size_t capacity)
{
    size_t size = 0;
    /*@ loop invariant size <= c->end - c->at;
        loop assigns size;
        loop variant capacity - size; */
    for (; size < capacity && key[size]; size++)
        if (size == cursor_left(c) || c->data[c->at + size] != key[size])
            return false;
    if (size == cursor_left(c) || c->data[c->at + size] != ':')
        return false;
    c->at += size + 1;
    return true;
}

// One or more spaces and tabs.
/*@ requires sound(*c);
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
static inline bool cursor_blanks(struct cursor *c)
{
    size_t at = c->at;
    /*@ loop invariant c->at <= at <= c->end;
        loop assigns at;
        loop variant c->end - at; */
    while (at < c->end && byte_is_blank(c->data[at]))
        at++;
    bool found = at > c->at;
    c->at = at;
    return found;
}

// Any blanks and line ends.
/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static inline void cursor_space(struct cursor *c)
{
    size_t at = c->at;
    /*@ loop invariant c->at <= at <= c->end;
        loop assigns at;
        loop variant c->end - at; */
    while (at < c->end && byte_is_space(c->data[at]))
        at++;
    c->at = at;
}

// Whether only blanks and line ends are left.
/*@ requires sound(*c);
    assigns \nothing;
    ensures !\result ==> c->at < c->end; */
static inline bool cursor_only_space(const struct cursor *c)
{
    struct cursor ahead = *c;
    cursor_space(&ahead);
    return cursor_at_end(&ahead);
}

// One of A to Z and a to z.
/*@ requires sound(*c);
    assigns c->at, *letter;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(letter); */
bool cursor_letter(struct cursor *c, char *letter);

// One or more bytes up to a blank, a line end or the end.
/*@ requires sound(*c);
    assigns c->at, *word;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> readable(*word) && word->size == c->at - \old(c->at); */
bool cursor_word(struct cursor *c, struct slice *word);

// Moves past the first `delimiter`, and gives what came before it.
/*@ requires sound(*c);
    assigns c->at, *before;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*before, \old(*c), *c) && before->end < c->at;
    ensures !\result ==> *before == \old(*before); */
static inline bool cursor_until(struct cursor *c, char delimiter, struct cursor *before)
{
    if (cursor_at_end(c))
        return false;
    const char *found = memchr(c->data + c->at, delimiter, cursor_left(c));
    if (!found)
        return false;
    size_t at = (size_t)(found - c->data);
    *before = (struct cursor){c->data, c->at, at};
    c->at = at + 1;
    return true;
}

// The same for the last one.
/*@ requires sound(*c);
    assigns c->at, *before;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*before, \old(*c), *c) && before->end < c->at; */
bool cursor_until_last(struct cursor *c, char delimiter, struct cursor *before);

// A line without its LF, CRLF or CRCRLF. cursor_line also takes a last line that lacks its LF, and
// so fails only at the end; cursor_whole_line leaves such a line, which may have been cut short.
/*@ requires sound(*c);
    assigns c->at, *line;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*line, \old(*c), *c);
    ensures \result != 0 <==> \old(c->at) < c->end; */
bool cursor_line(struct cursor *c, struct cursor *line);

/*@ requires sound(*c);
    assigns c->at, *line;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*line, \old(*c), *c);
    ensures \result ==> line->end < c->at; */
bool cursor_whole_line(struct cursor *c, struct cursor *line);

// As cursor_line, but passes over blank lines and the blanks that start a line.
/*@ requires sound(*c);
    assigns c->at, *line;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*line, \old(*c), *c); */
bool cursor_filled_line(struct cursor *c, struct cursor *line);

// Numbers. Each takes all the digits, and fails on a value out of range. None skips blanks.

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> *out <= most;
    ensures \result ==> \initialized(out); */
static inline bool cursor_unsigned(struct cursor *c, uint64_t most, uint64_t *out)
{
    uint64_t value = 0;
    size_t at = c->at;
    /*@ loop invariant c->at <= at <= c->end;
        loop assigns at, value;
        loop variant c->end - at; */
    for (; at < c->end && byte_is_digit(c->data[at]); at++) {
        uint64_t digit = (uint64_t)(c->data[at] - '0');
        if (value >= UINT64_MAX / 10 && (value > UINT64_MAX / 10 || digit > UINT64_MAX % 10))
            return false;
        value = value * 10 + digit;
    }
    if (at == c->at || value > most)
        return false;
    c->at = at;
    *out = value;
    return true;
}

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> least <= *out <= most;
    ensures \result ==> \initialized(out); */
bool cursor_signed(struct cursor *c, int64_t least, int64_t most, int64_t *out);

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(out); */
bool cursor_hex(struct cursor *c, uint64_t *out); // without 0x

// A number and "kB", with nothing but blanks after it.
/*@ requires sound(*c);
    assigns c->at, *kb;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(kb); */
bool cursor_kb(struct cursor *c, uint64_t *kb);

// Seconds with an optional fraction, of which digits past the ninth are dropped.
/*@ requires sound(*c);
    assigns c->at, *ns;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(ns); */
bool cursor_seconds(struct cursor *c, uint64_t *ns);

// Binary

/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c);
    ensures \result != 0 <==> size <= \old(c->end - c->at);
    ensures c->at == \old(c->at) + (\result ? size : 0); */
bool cursor_skip(struct cursor *c, size_t size);

/*@ requires sound(*c);
    assigns c->at, *part;
    ensures advanced(\old(*c), *c);
    ensures \result != 0 <==> size <= \old(c->end - c->at);
    ensures \result ==> c->at == \old(c->at) + size && passed(*part, \old(*c), *c); */
bool cursor_take(struct cursor *c, size_t size, struct cursor *part);

// An integer of 1 to 8 bytes. Any other width fails.
/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(out); */
bool cursor_read_unsigned(struct cursor *c, size_t width, bool big_endian, uint64_t *out);

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(out); */
bool cursor_read_signed(struct cursor *c, size_t width, bool big_endian, int64_t *out);
