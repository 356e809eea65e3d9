#include "parsers/cgroup_memory.h"

#include "parsers/cursor.h"

// Version 1 prints the most pages that a counter holds, times the page size. On a 32-bit kernel
// that is only 2^31 - 1 pages.
uint64_t cgroup_amount_of(uint64_t number)
{
    /*@ loop invariant 0 < page_bytes <= 128 * KIB;
        loop assigns page_bytes;
        loop variant 128 * KIB - page_bytes; */
    for (uint64_t page_bytes = 4 * KIB; page_bytes <= 64 * KIB; page_bytes *= 2)
        if (number == INT32_MAX * page_bytes)
            return CGROUP_UNLIMITED;
    return number >= BIT(62) ? CGROUP_UNLIMITED : number;
}

int cgroup_amount_parse(struct slice input, uint64_t *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    uint64_t number = CGROUP_UNLIMITED;
    cursor_space(&c);
    if (!(cursor_literal(&c, SLICE("max")) || cursor_unsigned(&c, UINT64_MAX, &number)) ||
        !cursor_only_space(&c))
        return cursor_fail(&c, "amount", error);
    *out = cgroup_amount_of(number);
    return 0;
}

// The kernel allows any byte in a name but a slash, a newline and NUL.
int cgroup_path_parse(struct slice input, struct slice *path, struct parse_error *error)
{
    struct cursor c = cursor_of(input);
    struct cursor line;
    if (cursor_peek(&c) != '/' || !cursor_whole_line(&c, &line) || !cursor_at_end(&c))
        return cursor_fail(&c, "path", error);
    *path = cursor_rest(&line);
    return 0;
}

struct slice cgroup_path_parent(struct slice path)
{
    struct cursor c = cursor_of(path);
    struct cursor before;
    if (path.size <= 1 || !cursor_until_last(&c, '/', &before))
        return (struct slice){path.data, 0};
    return (struct slice){path.data, MAX(cursor_left(&before), 1)};
}

bool cgroup_path_is_within(struct slice path, struct slice top, struct slice *rest)
{
    struct cursor c = cursor_of(path);
    struct cursor above = cursor_of(top);
    cursor_last_char(&above, '/');
    if (!cursor_literal(&c, cursor_rest(&above)) || !(cursor_at_end(&c) || cursor_char(&c, '/')))
        return false;
    // A path outside the reader's namespace climbs first.
    struct cursor ahead = c;
    if (cursor_literal(&ahead, SLICE("..")) && (cursor_at_end(&ahead) || cursor_char(&ahead, '/')))
        return false;
    *rest = cursor_rest(&c);
    return true;
}
