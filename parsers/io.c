#include "parsers/io.h"

#include "parsers/cursor.h"

const char io_keys[IO_FIELD_COUNT][NUMBER_KEY_BYTES] = {
    [IO_RCHAR] = "rchar",
    [IO_WCHAR] = "wchar",
    [IO_SYSCR] = "syscr",
    [IO_SYSCW] = "syscw",
    [IO_READ_BYTES] = "read_bytes",
    [IO_WRITE_BYTES] = "write_bytes",
    [IO_CANCELLED_WRITE_BYTES] = "cancelled_write_bytes",
};

int io_parse(struct slice input, struct number_fields *out, struct parse_error *error)
{
    struct number_fields io = {0};
    struct cursor c = cursor_text(input, 0);
    struct cursor line;
    /*@ loop invariant sound(c);
        loop assigns c.at, line, io;
        loop variant c.end - c.at; */
    while (cursor_filled_line(&c, &line)) {
        unsigned field = 0;
        /*@ loop invariant 0 <= field <= IO_FIELD_COUNT;
            loop invariant sound(line);
            loop assigns field, line.at;
            loop variant IO_FIELD_COUNT - field; */
        while (field < IO_FIELD_COUNT && !cursor_key(&line, io_keys[field], NUMBER_KEY_BYTES))
            field++;
        if (field == IO_FIELD_COUNT)
            continue;
        cursor_blanks(&line);
        // Without its line end, a number may have been cut short.
        if ((io.present & BIT(field)) || !cursor_unsigned(&line, UINT64_MAX, &io.values[field]) ||
            !cursor_only_space(&line) || line.at == input.size)
            return cursor_fail(&line, io_keys[field], error);
        io.present |= 1U << field;
    }
    if (!io.present)
        return cursor_fail(&c, io_keys[IO_RCHAR], error);
    *out = io;
    return 0;
}
