#include "parsers/error_text.h"

#include "parsers/cursor.h"

static const char reasons[][32] = {
    ": No such file or directory", ": No such process",    ": Permission denied",
    ": Operation not permitted",   ": Input/output error", ": I/O error",
    ": Invalid argument",
};

bool is_error_text(struct slice text)
{
    struct cursor c = cursor_text(text, 0);
    struct cursor line;
    struct cursor before;
    if (!cursor_line(&c, &line) || !cursor_only_space(&c))
        return false;
    struct slice message = cursor_rest(&line);
    if (cursor_until(&line, '\0', &before))
        return false;
    /*@ loop invariant 0 <= i;
        loop assigns i;
        loop variant sizeof(reasons) / sizeof(reasons[0]) - i; */
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        struct slice reason = SLICE_IN(reasons[i]);
        if (slice_ends_with(message, reason) && message.size > reason.size)
            return true;
    }
    // The reason may be in another language.
    return slice_starts_with(message, SLICE("cat: /proc/")) &&
           cursor_literal(&line, SLICE("cat:")) && cursor_until(&line, ':', &before);
}
