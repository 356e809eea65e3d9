#include "parsers/logs/pasted.h"

#include "parsers/logs/scan.h"

static const struct {
    char text[8];
    char plain; // 0 for nothing
} replacements[] = {
    {"\xc2\xa0", ' '}, {"\xe2\x80\xaf", ' '}, {"&nbsp;", ' '},  {"&#160;", ' '},  {"&quot;", '"'},
    {"&#34;", '"'},    {"&#39;", '\''},       {"&#x27;", '\''}, {"&apos;", '\''}, {"&lt;", '<'},
    {"&gt;", '>'},     {"&amp;", '&'},        {"&#43;", '+'},   {"<br>", '\n'},   {"<br/>", '\n'},
    {"<br />", '\n'},  {"</p>", '\n'},        {"<pre>", 0},     {"</pre>", 0},    {"<code>", 0},
    {"</code>", 0},
};

// ESC [ parameters, and a letter.
/*@ requires sound(*c);
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
static bool skip_escape(struct cursor *c)
{
    char letter;
    if (!scan_words(c, SLICE("\033[")))
        return false;
    /*@ loop invariant stepped(\at(*c, Pre), *c, 1);
        loop assigns c->at, letter;
        loop variant c->end - c->at; */
    while (!cursor_letter(c, &letter) && cursor_peek(c) >= '0' && cursor_peek(c) <= '?')
        cursor_skip(c, 1);
    return true;
}

// [  455.498827]
/*@ requires sound(*c);
    assigns c->at;
    ensures \result ==> sound(*c); */
static bool scan_stamp(struct cursor *c)
{
    uint64_t number;
    if (!cursor_char(c, '['))
        return false;
    cursor_blanks(c);
    if (!cursor_unsigned(c, UINT32_MAX, &number) || !cursor_char(c, '.'))
        return false;
    size_t start = c->at;
    return cursor_unsigned(c, UINT32_MAX, &number) && c->at - start == 6 && cursor_char(c, ']');
}

/*@ requires sound(*c);
    assigns c->at, *plain;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_replaced(struct cursor *c, char *plain)
{
    /*@ loop invariant i <= COUNT_OF(replacements);
        loop invariant stepped(\at(*c, Pre), *c, 0);
        loop assigns i, c->at;
        loop variant COUNT_OF(replacements) - i; */
    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        struct slice text = SLICE_IN(replacements[i].text);
        if (text.size > 0 && cursor_literal(c, text)) {
            *plain = replacements[i].plain;
            return true;
        }
    }
    return false;
}

// What the next byte, entity, tag or colour stands for, or 0 for nothing.
/*@ requires sound(*c) && c->at < c->end;
    assigns c->at;
    ensures stepped(\old(*c), *c, 1); */
static char take_pasted_byte(struct cursor *c, size_t dropped_at)
{
    int byte = cursor_peek(c);
    char plain;
    if (byte == '\033' && skip_escape(c))
        return 0;
    if ((byte == '&' || byte == '<' || byte > '~') && scan_replaced(c, &plain))
        return plain;
    return (char)(c->at++ == dropped_at ? 0 : byte);
}

// Each is SIZE_MAX until there is one.
struct stamps {
    size_t last_at;    // in the clean text
    size_t dropped_at; // in the line: a blank that made room for a newline
};

// If a stamp begins another line here, turns the blank before it into a newline. Returns true if
// there is no such blank, and the caller has to add the newline.
/*@ requires sound(rest) && \valid(clean + (0 .. size - 1));
    requires \initialized(clean + (0 .. size - 1));
    assigns clean[0 .. size - 1], *stamps;
    ensures \initialized(clean + (0 .. size - 1)); */
static bool part_lines(struct cursor rest, char *clean, size_t size, struct stamps *stamps)
{
    if (!scan_stamp(&rest))
        return false;
    size_t last_at = stamps->last_at;
    stamps->last_at = size;
    // Two stamps side by side are one line's prefix.
    if (last_at > size || size - last_at <= 20)
        return false;
    if (clean[size - 1] == ' ') {
        clean[size - 1] = clean[size - 2] == ':' ? ' ' : '\n';
        //@ assert \initialized(clean + (size - 1 .. size - 1));
        return false;
    }
    if (cursor_peek(&rest) != ' ')
        return false;
    *stamps = (struct stamps){size + 1, rest.at};
    return true;
}

size_t pasted_line_clean(struct slice line, char *clean)
{
    struct cursor rest = cursor_of(line);
    struct stamps stamps = {SIZE_MAX, SIZE_MAX};
    size_t size = 0;
    /*@ loop invariant rest.at <= rest.end && size <= line.size;
        loop invariant \initialized(clean + (0 .. size - 1));
        loop assigns rest.at, size, stamps, clean[0 .. line.size - 1];
        loop variant (line.size - size) + (rest.end - rest.at); */
    while (size < line.size && rest.at < rest.end) {
        char plain = '\n';
        if (cursor_peek(&rest) != '[' || !part_lines(rest, clean, size, &stamps))
            plain = take_pasted_byte(&rest, stamps.dropped_at);
        clean[size] = plain;
        //@ assert \initialized(clean + (size .. size));
        size += plain != 0;
    }
    return size;
}

bool pasted_line_is_wrapped(struct slice line)
{
    /*@ loop invariant line.size <= \at(line.size, Pre);
        loop assigns line.size;
        loop variant line.size; */
    while (line.size > 0 &&
           (byte_is_digit(line.data[line.size - 1]) || byte_is_blank(line.data[line.size - 1])))
        line.size--;
    return slice_ends_with(line, SLICE("Killed process"));
}

struct slice pasted_line_unquote(struct slice line)
{
    struct cursor rest = cursor_of(line);
    /*@ loop invariant sound(rest);
        loop assigns rest.at;
        loop variant rest.end - rest.at; */
    while (cursor_char(&rest, '>') || cursor_blanks(&rest))
        continue;
    return cursor_rest(&rest);
}

// A colour, or the choice of a character set.
/*@ requires sound(*c);
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
static bool skip_terminal_escape(struct cursor *c)
{
    return skip_escape(c) || scan_words(c, SLICE("\033(B"));
}

// What the next byte, no-break space or escape stands for, or 0 for nothing.
/*@ requires sound(*c) && c->at < c->end;
    assigns c->at;
    ensures stepped(\old(*c), *c, 1); */
static char take_terminal_byte(struct cursor *c)
{
    int byte = cursor_peek(c);
    if (byte == '\033' && skip_terminal_escape(c))
        return 0;
    if (byte == 0xc2 && cursor_literal(c, SLICE("\xc2\xa0")))
        return ' ';
    c->at++;
    return (char)byte;
}

size_t terminal_line_clean(struct slice line, char *clean)
{
    struct cursor rest = cursor_of(line);
    size_t size = 0;
    /*@ loop invariant size <= rest.at <= rest.end;
        loop invariant \initialized(clean + (0 .. size - 1));
        loop assigns rest.at, size, clean[0 .. line.size - 1];
        loop variant rest.end - rest.at; */
    while (!cursor_at_end(&rest)) {
        char plain = take_terminal_byte(&rest);
        clean[size] = plain;
        //@ assert \initialized(clean + (size .. size));
        size += plain != 0;
    }
    return size;
}
