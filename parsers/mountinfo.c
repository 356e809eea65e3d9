#include "parsers/mountinfo.h"

#include "parsers/cursor.h"

// Fields are split at single spaces: the source may be empty, and a path may hold a return.
/*@ requires sound(*line);
    assigns line->at, *field;
    ensures stepped(\old(*line), *line, \result);
    ensures \result ==> readable(*field); */
static bool take_field(struct cursor *line, struct slice *field)
{
    struct cursor before;
    if (!cursor_until(line, ' ', &before))
        return false;
    *field = cursor_rest(&before);
    return true;
}

/*@ requires sound(*line);
    assigns line->at, *out;
    ensures sound(*line); */
static bool take_number(struct cursor *line, char after, uint32_t *out)
{
    uint64_t number;
    if (!cursor_unsigned(line, UINT32_MAX, &number) || !cursor_char(line, after))
        return false;
    *out = (uint32_t)number;
    return true;
}

int mountinfo_next(struct slice input, size_t *offset, struct mount_line *out,
                   struct parse_error *error)
{
    struct cursor c = cursor_at(input, *offset);
    struct cursor line;
    if (!cursor_filled_line(&c, &line))
        return 0;
    struct mount_line mount;
    uint32_t id;
    uint32_t parent_id;
    if (!take_number(&line, ' ', &id) || !take_number(&line, ' ', &parent_id))
        return cursor_fail(&line, "mount id", error);
    if (!take_number(&line, ':', &mount.major) || !take_number(&line, ' ', &mount.minor))
        return cursor_fail(&line, "device", error);
    if (!take_field(&line, &mount.root) || !take_field(&line, &mount.point))
        return cursor_fail(&line, "path", error);
    struct slice skipped;
    /*@ loop invariant sound(line);
        loop assigns line.at, skipped;
        loop variant line.end - line.at; */
    while (take_field(&line, &skipped) && !slice_equals(skipped, SLICE("-")))
        continue;
    if (!take_field(&line, &mount.type) || !take_field(&line, &skipped))
        return cursor_fail(&line, "type", error);
    mount.options = cursor_rest(&line);
    *offset = c.at;
    *out = mount;
    return 1;
}

bool mount_has_option(const struct mount_line *mount, struct slice option)
{
    struct cursor c = cursor_of(mount->options);
    /*@ loop invariant sound(c);
        loop assigns c.at, name;
        loop variant c.end - c.at; */
    for (struct cursor name; cursor_until(&c, ',', &name);)
        if (slice_equals(cursor_rest(&name), option))
            return true;
    return slice_equals(cursor_rest(&c), option);
}

/*@ requires sound(*c) && \valid(byte);
    assigns *c, *byte;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> \initialized(byte); */
static bool take_escape(struct cursor *c, char *byte)
{
    struct cursor ahead = *c;
    int value = 0;
    if (!cursor_char(&ahead, '\\'))
        return false;
    /*@ loop invariant 0 <= i <= 3;
        loop invariant sound(ahead) && c->at < ahead.at;
        loop invariant 0 <= value < (i == 0 ? 1 : i == 1 ? 8 : i == 2 ? 64 : 512);
        loop assigns i, ahead.at, value;
        loop variant 3 - i; */
    for (int i = 0; i < 3; i++) {
        int digit = cursor_peek(&ahead) - '0';
        if (digit < 0 || digit > 7 || !cursor_skip(&ahead, 1))
            return false;
        value = value * 8 + digit;
    }
    if (value == 0 || value > UINT8_MAX)
        return false;
    *byte = (char)value;
    *c = ahead;
    return true;
}

size_t mount_path_unescape(struct slice escaped, char *path)
{
    size_t size = 0;
    /*@ loop invariant covers(c, escaped) && size <= c.at;
        loop invariant \initialized(path + (0 .. size - 1));
        loop assigns c, size, path[0 .. escaped.size - 1];
        loop variant c.end - c.at; */
    for (struct cursor c = cursor_of(escaped); !cursor_at_end(&c); size++) {
        if (!take_escape(&c, &path[size])) {
            path[size] = (char)cursor_peek(&c);
            cursor_skip(&c, 1);
        }
        //@ assert \initialized(path + (size .. size));
    }
    return size;
}
