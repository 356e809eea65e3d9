#include "tests/unit/scenes/values.h"

#include "tests/support/unit.h"

static const struct {
    const char *name;
    uint64_t size;
} units[] = {{"K", KIB},        {"M", MIB},        {"G", GIB},      {"min", 60 * NS_PER_S},
             {"ms", NS_PER_MS}, {"us", NS_PER_US}, {"s", NS_PER_S}, {"h", 3600 * NS_PER_S}};

static bool scan_term(struct cursor *c, uint64_t *term)
{
    if (cursor_literal(c, SLICE("0x")))
        return cursor_hex(c, term);
    if (!cursor_unsigned(c, UINT64_MAX, term))
        return false;
    uint64_t divisor = 1;
    if (cursor_left(c) > 1 && byte_is_digit(c->data[c->at + 1]) && cursor_char(c, '.'))
        for (; !cursor_at_end(c) && byte_is_digit(c->data[c->at]); c->at++, divisor *= 10)
            *term = *term * 10 + (uint64_t)(c->data[c->at] - '0');
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (cursor_literal(c, slice_of(units[i].name)))
            *term *= units[i].size;
    *term /= divisor;
    return true;
}

static bool scan_sum(struct cursor *c, int64_t *out)
{
    uint64_t sum = 0;
    bool is_minus = cursor_char(c, '-');
    do {
        uint64_t term;
        if (!scan_term(c, &term))
            return false;
        sum += is_minus ? -term : term;
        is_minus = cursor_char(c, '-');
    } while (is_minus || cursor_char(c, '+'));
    *out = (int64_t)sum;
    return true;
}

bool value_parse_range(struct slice text, int64_t *first, int64_t *last)
{
    struct cursor c = cursor_of(text);
    if (!scan_sum(&c, first))
        return false;
    *last = *first;
    return (!cursor_literal(&c, SLICE("..")) || scan_sum(&c, last)) && cursor_at_end(&c);
}

static void put_byte(struct buffer *value, uint64_t byte)
{
    assert_ok(buffer_append(value, (struct slice){&(char){(char)byte}, 1}));
}

static void read_byte(struct cursor *c, struct buffer *value)
{
    static const char letters[] = "0nrte";
    bool is_escaped = cursor_char(c, '\\');
    int byte = cursor_peek(c);
    assert_true(cursor_skip(c, 1));
    const char *letter = strchr(letters, byte);
    struct cursor digits = {0};
    uint64_t number = 0;
    if (is_escaped && byte == 'x') {
        assert_true(cursor_take(c, 2, &digits) && cursor_hex(&digits, &number));
        put_byte(value, number);
    } else {
        put_byte(value, (uint64_t)(is_escaped && letter ? "\0\n\r\t\033"[letter - letters] : byte));
    }
}

// \(COUNT*TEXT), or a number as WIDTH bytes: \(WIDTH<NUMBER) has the low byte first, and > last.
static void read_brackets(struct cursor *c, struct buffer *value)
{
    int64_t count = 0;
    int64_t number = 0;
    assert_true(scan_sum(c, &count));
    if (cursor_char(c, '*')) {
        CLEANUP(buffer_done) struct buffer text = {0};
        while (cursor_peek(c) != ')')
            read_byte(c, &text);
        for (int64_t i = 0; i < count; i++)
            assert_ok(buffer_append(value, buffer_slice(&text)));
    } else {
        bool is_big_endian = cursor_char(c, '>');
        assert_true((is_big_endian || cursor_char(c, '<')) && scan_sum(c, &number) && count <= 8);
        for (int64_t i = 0; i < count; i++)
            put_byte(value, (uint64_t)number >> 8 * (is_big_endian ? count - 1 - i : i));
    }
    assert_true(cursor_char(c, ')'));
}

static void read_part(struct cursor *c, struct buffer *value)
{
    (cursor_literal(c, SLICE("\\(")) ? read_brackets : read_byte)(c, value);
}

void value_read(struct cursor *line, struct buffer *value)
{
    int quote = cursor_peek(line);
    if (cursor_char(line, '"') || cursor_char(line, '\'')) {
        while (!cursor_char(line, (char)quote))
            read_part(line, value);
        return;
    }
    while (cursor_peek(line) > ' ' && cursor_peek(line) != ';')
        read_part(line, value);
}
