#include "parsers/logs/pasted.h"

#include "parsers/logs/scan.h"

static const struct {
    const char *text;
    char plain; // 0 for nothing
} replacements[] = {
    {"\xc2\xa0", ' '}, {"\xe2\x80\xaf", ' '}, {"&nbsp;", ' '},  {"&#160;", ' '},  {"&quot;", '"'},
    {"&#34;", '"'},    {"&#39;", '\''},       {"&#x27;", '\''}, {"&apos;", '\''}, {"&lt;", '<'},
    {"&gt;", '>'},     {"&amp;", '&'},        {"&#43;", '+'},   {"<br>", '\n'},   {"<br/>", '\n'},
    {"<br />", '\n'},  {"</p>", '\n'},        {"<pre>", 0},     {"</pre>", 0},    {"<code>", 0},
    {"</code>", 0},
};

// ESC [ parameters, and a letter.
static bool skip_escape(struct cursor *c)
{
    char letter;
    if (!scan_words(c, SLICE("\033[")))
        return false;
    while (!cursor_letter(c, &letter) && cursor_peek(c) >= '0' && cursor_peek(c) <= '?')
        cursor_skip(c, 1);
    return true;
}

// [  455.498827]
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

static bool scan_replaced(struct cursor *c, char *plain)
{
    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        if (cursor_literal(c, slice_of(replacements[i].text))) {
            *plain = replacements[i].plain;
            return true;
        }
    }
    return false;
}

size_t pasted_line_clean(struct slice line, char *clean)
{
    struct cursor rest = cursor_of(line);
    size_t size = 0;
    size_t stamp_at = SIZE_MAX;
    size_t dropped_at = SIZE_MAX;
    while (size < line.size && !cursor_at_end(&rest)) {
        int byte = cursor_peek(&rest);
        char plain = (char)(rest.at == dropped_at ? 0 : byte);
        struct cursor after = rest;
        if (byte == '[' && scan_stamp(&after)) {
            // Two stamps side by side are one line's prefix.
            bool begins_line = stamp_at != SIZE_MAX && size - stamp_at > 20;
            stamp_at = size;
            if (begins_line && clean[size - 1] == ' ' && clean[size - 2] != ':') {
                clean[size - 1] = '\n';
            } else if (begins_line && clean[size - 1] != ' ' && cursor_peek(&after) == ' ') {
                // The blank after the stamp makes room.
                dropped_at = after.at;
                clean[size++] = '\n';
                stamp_at = size;
                continue;
            }
        }
        if (byte == '\033' && skip_escape(&rest))
            continue;
        if (!((byte == '&' || byte == '<' || byte > '~') && scan_replaced(&rest, &plain)))
            cursor_skip(&rest, 1);
        if (plain != 0)
            clean[size++] = plain;
    }
    return size;
}

bool pasted_line_is_wrapped(struct slice line)
{
    while (line.size > 0 &&
           (byte_is_digit(line.data[line.size - 1]) || byte_is_blank(line.data[line.size - 1])))
        line.size--;
    return slice_ends_with(line, SLICE("Killed process"));
}

struct slice pasted_line_unquote(struct slice line)
{
    struct cursor rest = cursor_of(line);
    while (cursor_char(&rest, '>') || cursor_blanks(&rest))
        continue;
    return cursor_rest(&rest);
}

size_t terminal_line_clean(struct slice line, char *clean)
{
    struct cursor rest = cursor_of(line);
    size_t size = 0;
    while (!cursor_at_end(&rest)) {
        int byte = cursor_peek(&rest);
        if (byte == '\033' && (skip_escape(&rest) || scan_words(&rest, SLICE("\033(B"))))
            continue;
        if (byte == 0xc2 && scan_words(&rest, SLICE("\xc2\xa0")))
            byte = ' ';
        else
            cursor_skip(&rest, 1);
        if (byte != 0)
            clean[size++] = (char)byte;
    }
    return size;
}
