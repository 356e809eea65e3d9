#include "parsers/statm.h"

#include "parsers/cursor.h"

enum column {
    SIZE,
    RESIDENT,
    SHARED,
    TEXT,
    LIB,
    DATA,
    DT,
    COLUMN_COUNT
};

static const char *const names[COLUMN_COUNT] = {"size", "resident", "shared", "text",
                                                "lib",  "data",     "dt"};

int statm_parse(struct slice input, struct proc_statm *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    uint64_t pages[COLUMN_COUNT];
    cursor_space(&c);
    // The last column is always 0. It is required because it shows that the others are whole.
    /*@ loop invariant 0 <= i <= COLUMN_COUNT;
        loop invariant sound(c) && \initialized(&pages[0 .. i - 1]);
        loop assigns i, c.at, pages[0 .. COLUMN_COUNT - 1];
        loop variant COLUMN_COUNT - i; */
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if ((i > 0 && !cursor_blanks(&c)) || !cursor_unsigned(&c, UINT64_MAX, &pages[i]))
            return cursor_fail(&c, names[i], error);
    if (!cursor_blanks(&c) && !cursor_only_space(&c))
        return cursor_fail(&c, names[DT], error);
    *out =
        (struct proc_statm){pages[SIZE], pages[RESIDENT], pages[SHARED], pages[TEXT], pages[DATA]};
    return 0;
}
