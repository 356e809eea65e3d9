#include "parsers/cmdline.h"

#include "parsers/cursor.h"
#include "parsers/error_text.h"

// The kernel puts nothing after the last NUL, so a line end there was added on the way.
/*@ requires sound(*c);
    assigns *c;
    ensures sound(*c); */
static void drop_added_line_end(struct cursor *c)
{
    struct cursor shorter = *c;
    if (!cursor_last_char(&shorter, '\n'))
        return;
    /*@ loop invariant sound(shorter);
        loop assigns shorter.end;
        loop variant shorter.end; */
    while (cursor_last_char(&shorter, '\r'))
        continue;
    if (cursor_last_char(&shorter, '\0'))
        *c = shorter;
}

int cmdline_parse(struct slice input, struct slice *arguments, struct parse_error *error)
{
    struct cursor c = cursor_of(input);
    if (!slice_ends_with(input, SLICE("\0")) && is_error_text(input))
        return cursor_fail(&c, "arguments", error);
    drop_added_line_end(&c);
    /*@ loop invariant sound(c);
        loop assigns c.end;
        loop variant c.end; */
    while (cursor_last_char(&c, '\0'))
        continue;
    *arguments = cursor_rest(&c);
    return 0;
}

bool cmdline_next(struct slice *arguments, struct slice *argument)
{
    struct cursor c = cursor_of(*arguments);
    struct cursor first;
    if (cursor_at_end(&c) ||
        !(cursor_until(&c, '\0', &first) || cursor_take(&c, cursor_left(&c), &first)))
        return false;
    *argument = cursor_rest(&first);
    *arguments = cursor_rest(&c);
    return true;
}
