#include "parsers/ftrace/saved.h"

#define MAX_TASK_NAME_BYTES 15

// The kernel formats an event's text in one page.
#define MAX_PRINTK_BYTES 4096

bool printk_formats_next(struct cursor *text, uint64_t *address, struct slice *escaped)
{
    /*@ loop invariant sound(*text);
        loop invariant \at(text->at, Pre) <= text->at;
        loop assigns text->at, line, *address;
        loop variant text->end - text->at; */
    for (struct cursor line; cursor_line(text, &line);) {
        if (cursor_literal(&line, SLICE("0x")) && cursor_hex(&line, address) &&
            cursor_literal(&line, SLICE(" : \"")) && cursor_last_char(&line, '"') &&
            cursor_left(&line) <= MAX_PRINTK_BYTES) {
            *escaped = cursor_rest(&line);
            return true;
        }
    }
    return false;
}

size_t printk_format_unescape(struct slice escaped, char *text)
{
    size_t size = 0;
    /*@ loop invariant sound(rest);
        loop invariant size <= rest.at;
        loop invariant \initialized(text + (0 .. size - 1));
        loop assigns rest.at, size, text[0 .. escaped.size - 1];
        loop variant rest.end - rest.at; */
    for (struct cursor rest = cursor_of(escaped); !cursor_at_end(&rest); size++) {
        if (cursor_literal(&rest, SLICE("\\n"))) {
            text[size] = '\n';
        } else if (cursor_literal(&rest, SLICE("\\t"))) {
            text[size] = '\t';
        } else if (cursor_literal(&rest, SLICE("\\\""))) {
            text[size] = '"';
        } else {
            text[size] = (char)cursor_peek(&rest);
            cursor_skip(&rest, 1);
        }
        //@ assert \initialized(text + (size .. size));
    }
    return size;
}

/*@ requires sound(*line);
    assigns line->at, *tid;
    ensures advanced(\old(*line), *line); */
static bool take_tid(struct cursor *line, int32_t *tid)
{
    uint64_t number;
    if (!cursor_unsigned(line, INT32_MAX, &number) || !cursor_char(line, ' '))
        return false;
    *tid = (int32_t)number;
    return true;
}

// A name is raw, so lines that start with no tid are the rest of it.
/*@ requires sound(*text) && sound(*name) && name->data == text->data && name->end <= text->at;
    assigns *text, name->end;
    ensures advanced(\old(*text), *text) && sound(*name); */
static void take_rest_of_name(struct cursor *text, struct cursor *name)
{
    struct cursor rest = *text;
    struct cursor line;
    int32_t tid;
    /*@ loop invariant advanced(\at(*text, Pre), *text) && advanced(*text, rest);
        loop invariant name->at <= name->end <= rest.at;
        loop assigns rest.at, line, tid, name->end, *text;
        loop variant rest.end - rest.at; */
    while (cursor_line(&rest, &line) && line.end - name->at <= MAX_TASK_NAME_BYTES &&
           !take_tid(&line, &tid)) {
        name->end = line.end;
        *text = rest;
    }
}

bool saved_cmdlines_next(struct cursor *text, int32_t *tid, struct slice *name)
{
    /*@ loop invariant sound(*text);
        loop invariant \at(text->at, Pre) <= text->at;
        loop assigns text->at, line, *tid;
        loop variant text->end - text->at; */
    for (struct cursor line; cursor_line(text, &line);) {
        if (take_tid(&line, tid) && !slice_equals(cursor_rest(&line), SLICE("<...>"))) {
            take_rest_of_name(text, &line);
            *name = cursor_rest(&line);
            return true;
        }
    }
    return false;
}

bool saved_tgids_next(struct cursor *text, int32_t *tid, int32_t *tgid)
{
    /*@ loop invariant sound(*text);
        loop invariant \at(text->at, Pre) <= text->at;
        loop assigns text->at, line, *tid;
        loop variant text->end - text->at; */
    for (struct cursor line; cursor_line(text, &line);) {
        uint64_t number;
        if (take_tid(&line, tid) && cursor_unsigned(&line, INT32_MAX, &number)) {
            *tgid = (int32_t)number;
            return true;
        }
    }
    return false;
}
