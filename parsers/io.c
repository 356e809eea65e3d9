#include "parsers/io.h"

#include "parsers/cursor.h"

const char *const io_keys[IO_FIELD_COUNT] = {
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
    while (cursor_filled_line(&c, &line)) {
        unsigned field = 0;
        while (field < IO_FIELD_COUNT && !cursor_key(&line, io_keys[field], SIZE_MAX))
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
