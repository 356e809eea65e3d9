#include "parsers/cursor.h"

struct cursor cursor_text(struct slice input, size_t offset)
{
    struct cursor c = cursor_at(input, offset);
    if (offset == 0)
        cursor_literal(&c, SLICE("\xef\xbb\xbf"));
    return c;
}

bool cursor_letter(struct cursor *c, char *letter)
{
    int byte = cursor_peek(c);
    if ((byte < 'A' || byte > 'Z') && (byte < 'a' || byte > 'z'))
        return false;
    *letter = (char)byte;
    c->at++;
    return true;
}

bool cursor_word(struct cursor *c, struct slice *word)
{
    size_t at = c->at;
    /*@ loop invariant c->at <= at <= c->end;
        loop assigns at;
        loop variant c->end - at; */
    while (at < c->end && !byte_is_space(c->data[at]))
        at++;
    if (at == c->at)
        return false;
    *word = (struct slice){c->data + c->at, at - c->at};
    c->at = at;
    return true;
}

bool cursor_until_last(struct cursor *c, char delimiter, struct cursor *before)
{
    if (cursor_at_end(c))
        return false;
    const char *found = memrchr(c->data + c->at, delimiter, cursor_left(c));
    if (!found)
        return false;
    size_t at = (size_t)(found - c->data);
    *before = (struct cursor){c->data, c->at, at};
    c->at = at + 1;
    return true;
}

/*@ requires sound(*line);
    assigns line->end;
    ensures within(*line, \old(*line)); */
static void drop_carriage_returns(struct cursor *line)
{
    if (cursor_last_char(line, '\r'))
        cursor_last_char(line, '\r');
}

bool cursor_whole_line(struct cursor *c, struct cursor *line)
{
    if (!cursor_until(c, '\n', line))
        return false;
    drop_carriage_returns(line);
    return true;
}

bool cursor_line(struct cursor *c, struct cursor *line)
{
    if (cursor_at_end(c))
        return false;
    if (!cursor_until(c, '\n', line) && !cursor_take(c, cursor_left(c), line))
        return false;
    drop_carriage_returns(line);
    return true;
}

bool cursor_filled_line(struct cursor *c, struct cursor *line)
{
    struct cursor ahead = *c;
    cursor_space(&ahead);
    if (!cursor_line(&ahead, line))
        return false;
    c->at = ahead.at;
    return true;
}

bool cursor_signed(struct cursor *c, int64_t least, int64_t most, int64_t *out)
{
    struct cursor ahead = *c;
    bool negative = cursor_char(&ahead, '-');
    uint64_t magnitude;
    if (!cursor_unsigned(&ahead, (uint64_t)INT64_MAX + negative, &magnitude))
        return false;
    int64_t value = negative && magnitude ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    if (value < least || value > most)
        return false;
    c->at = ahead.at;
    *out = value;
    return true;
}

/*@ assigns \nothing;
    ensures -1 <= \result < 16; */
static int hex_digit(char byte)
{
    if (byte_is_digit(byte))
        return byte - '0';
    if (byte >= 'a' && byte <= 'f')
        return byte - 'a' + 10;
    if (byte >= 'A' && byte <= 'F')
        return byte - 'A' + 10;
    return -1;
}

bool cursor_hex(struct cursor *c, uint64_t *out)
{
    uint64_t value = 0;
    size_t at = c->at;
    /*@ loop invariant c->at <= at <= c->end;
        loop assigns at, value;
        loop variant c->end - at; */
    for (; at < c->end; at++) {
        int digit = hex_digit(c->data[at]);
        if (digit < 0)
            break;
        if (value > UINT64_MAX / 16)
            return false;
        value = value * 16 + (uint64_t)digit;
    }
    if (at == c->at)
        return false;
    c->at = at;
    *out = value;
    return true;
}

bool cursor_kb(struct cursor *c, uint64_t *kb)
{
    struct cursor ahead = *c;
    uint64_t value;
    if (!cursor_unsigned(&ahead, UINT64_MAX, &value))
        return false;
    cursor_blanks(&ahead);
    if (!cursor_char(&ahead, 'k') || !cursor_char(&ahead, 'B') || !cursor_only_space(&ahead))
        return false;
    c->at = c->end;
    *kb = value;
    return true;
}

bool cursor_seconds(struct cursor *c, uint64_t *ns)
{
    struct cursor ahead = *c;
    uint64_t seconds;
    uint64_t fraction = 0;
    if (!cursor_unsigned(&ahead, UINT64_MAX / NS_PER_S - 1, &seconds))
        return false;
    if (cursor_char(&ahead, '.')) {
        size_t first = ahead.at;
        /*@ loop invariant first <= ahead.at <= ahead.end;
            loop invariant fraction + unit <= NS_PER_S;
            loop assigns ahead.at, fraction, unit;
            loop variant ahead.end - ahead.at; */
        for (uint64_t unit = NS_PER_S;
             ahead.at < ahead.end && byte_is_digit(ahead.data[ahead.at]);) {
            unit /= 10;
            fraction += unit * (uint64_t)(ahead.data[ahead.at++] - '0');
        }
        if (ahead.at == first)
            return false;
    }
    c->at = ahead.at;
    *ns = seconds * NS_PER_S + fraction;
    return true;
}

bool cursor_skip(struct cursor *c, size_t size)
{
    if (size > cursor_left(c))
        return false;
    c->at += size;
    return true;
}

bool cursor_take(struct cursor *c, size_t size, struct cursor *part)
{
    if (size > cursor_left(c))
        return false;
    *part = (struct cursor){c->data, c->at, c->at + size};
    c->at += size;
    return true;
}

// Reads an integer as if the bytes above it were all `fill`.
/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(out); */
static bool read_integer(struct cursor *c, size_t width, bool big_endian, uint64_t fill,
                         uint64_t *out)
{
    if (width == 0 || width > sizeof *out || width > cursor_left(c))
        return false;
    uint64_t value = fill;
    /*@ loop invariant i <= width;
        loop assigns i, value;
        loop variant width - i; */
    for (size_t i = 0; i < width; i++) {
        unsigned char byte = (unsigned char)c->data[c->at + (big_endian ? i : width - 1 - i)];
        value = value % BIT(56) * 256 + byte;
    }
    c->at += width;
    *out = value;
    return true;
}

bool cursor_read_unsigned(struct cursor *c, size_t width, bool big_endian, uint64_t *out)
{
    return read_integer(c, width, big_endian, 0, out);
}

bool cursor_read_signed(struct cursor *c, size_t width, bool big_endian, int64_t *out)
{
    if (width == 0 || width > cursor_left(c))
        return false;
    bool negative = (unsigned char)c->data[c->at + (big_endian ? 0 : width - 1)] > INT8_MAX;
    uint64_t bits;
    if (!read_integer(c, width, big_endian, negative ? UINT64_MAX : 0, &bits))
        return false;
    *out = bits > INT64_MAX ? -(int64_t)(UINT64_MAX - bits) - 1 : (int64_t)bits;
    return true;
}
