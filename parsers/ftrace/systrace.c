#include "parsers/ftrace/systrace.h"

#include "parsers/ftrace/text_header.h"

#define MAX_CARRIAGE_RETURNS 2
#define MAX_LINES_BEFORE_TRACE 8
#define ZLIB_FIRST_BYTE 0x78

/*@ requires sound(line) && readable(text);
    assigns \nothing; */
static bool line_is(struct cursor line, struct slice text)
{
    cursor_blanks(&line);
    return cursor_literal(&line, text) && cursor_only_space(&line);
}

/*@ requires sound(*line) && readable(ending);
    assigns line->end;
    ensures sound(*line); */
static bool take_ending(struct cursor *line, struct slice ending)
{
    if (!slice_ends_with(cursor_rest(line), ending))
        return false;
    line->end -= ending.size;
    return true;
}

/*@ requires sound(line);
    assigns *page; */
static void look_for_part(struct systrace_page *page, struct cursor line)
{
    page->is_script = line_is(line, SLICE("var linuxPerfData = \"\\"));
    if (page->is_script ||
        line_is(line, SLICE("<script class=\"trace-data\" type=\"application/text\">")))
        page->part = SYSTRACE_UNKNOWN;
    page->has_packed_part |=
        line_is(line, SLICE("<script id=\"viewer-data\" type=\"text/plain\">"));
}

/*@ requires sound(line);
    assigns \nothing; */
static enum systrace_part part_begun_by(struct cursor line)
{
    struct text_header header;
    if (cursor_only_space(&line))
        return SYSTRACE_UNKNOWN;
    if (line_is(line, SLICE("PROCESS DUMP")))
        return SYSTRACE_PROCESSES;
    return cursor_peek(&line) == '#' || text_header_parse(&line, &header) ? SYSTRACE_FTRACE
                                                                          : SYSTRACE_OTHER;
}

// Gives whether the string ends here.
/*@ requires sound(*line);
    assigns line->end;
    ensures sound(*line); */
static bool trim_script_line(struct cursor *line)
{
    if (take_ending(line, SLICE("\\n\\")))
        return false;
    bool is_last = take_ending(line, SLICE("\";"));
    take_ending(line, SLICE("\\n"));
    return is_last;
}

// The old page ends its trace with an event of its own at time 0.
/*@ requires sound(line);
    assigns \nothing; */
static bool is_made_up(struct cursor line)
{
    cursor_blanks(&line);
    return cursor_literal(&line, SLICE("dummy-0000 "));
}

enum systrace_part systrace_page_line(struct systrace_page *page, struct cursor *line)
{
    if (page->part == SYSTRACE_OUTSIDE) {
        look_for_part(page, *line);
        return SYSTRACE_OUTSIDE;
    }
    bool is_last = page->is_script && trim_script_line(line);
    if (!is_last && take_ending(line, SLICE("</script>"))) {
        is_last = true;
        /*@ loop invariant sound(*line);
            loop assigns line->end;
            loop variant line->end; */
        while (cursor_last_char(line, ' '))
            continue;
    }
    if (page->part == SYSTRACE_UNKNOWN)
        page->part = part_begun_by(*line);
    enum systrace_part part = is_made_up(*line) ? SYSTRACE_OTHER : page->part;
    if (is_last)
        page->part = SYSTRACE_OUTSIDE;
    return part;
}

/*@ requires sound(*line);
    assigns line->at, *id;
    ensures sound(*line); */
static bool take_id(struct cursor *line, int32_t *id)
{
    uint64_t number;
    if (!cursor_blanks(line) || !cursor_unsigned(line, INT32_MAX, &number))
        return false;
    *id = (int32_t)number;
    return true;
}

bool systrace_thread_parse(struct cursor line, bool *in_threads, struct systrace_thread *out)
{
    struct slice user;
    struct systrace_thread thread;
    cursor_blanks(&line);
    if (!cursor_word(&line, &user))
        return false;
    if (slice_equals(user, SLICE("USER"))) {
        *in_threads = cursor_blanks(&line) && cursor_literal(&line, SLICE("PID")) &&
                      cursor_blanks(&line) && cursor_literal(&line, SLICE("TID"));
        return false;
    }
    if (!*in_threads || !take_id(&line, &thread.pid) || !take_id(&line, &thread.tid) ||
        !cursor_blanks(&line))
        return false;
    /*@ loop invariant sound(line);
        loop assigns line.end;
        loop variant line.end; */
    while (cursor_last_char(&line, ' '))
        continue;
    thread.name = cursor_rest(&line);
    *out = thread;
    return true;
}

bool atrace_packed_parse(struct cursor *c, size_t *carriage_returns)
{
    struct cursor rest = *c;
    struct cursor line;
    /*@ loop invariant 0 <= i <= MAX_LINES_BEFORE_TRACE;
        loop invariant sound(rest);
        loop assigns i, rest.at, line;
        loop variant MAX_LINES_BEFORE_TRACE - i; */
    for (int i = 0; i < MAX_LINES_BEFORE_TRACE && cursor_until(&rest, '\n', &line); i++) {
        size_t count = 0;
        /*@ loop invariant 0 <= count <= MAX_CARRIAGE_RETURNS;
            loop invariant sound(line);
            loop assigns count, line.end;
            loop variant MAX_CARRIAGE_RETURNS - count; */
        while (count < MAX_CARRIAGE_RETURNS && cursor_last_char(&line, '\r'))
            count++;
        if (!slice_ends_with(cursor_rest(&line), SLICE("TRACE:")))
            continue;
        // A zlib stream's first two bytes are a multiple of 31.
        struct cursor stream = rest;
        uint64_t header;
        if (cursor_peek(&stream) != ZLIB_FIRST_BYTE ||
            !cursor_read_unsigned(&stream, 2, true, &header) || header % 31 != 0)
            return false;
        *c = rest;
        *carriage_returns = count;
        return true;
    }
    return false;
}
