#include "parsers/sockstat.h"

#include "parsers/cursor.h"

// "inuse 4 orphan 0 tw 0 alloc 6 mem 1". The count is kept for each CPU, and can dip below zero.
/*@ requires sound(*line);
    assigns line->at, *pages;
    ensures sound(*line); */
static bool read_pages(struct cursor *line, int64_t *pages)
{
    /*@ loop invariant sound(*line);
        loop assigns line->at, key, *pages;
        loop variant line->end - line->at; */
    for (struct slice key; cursor_blanks(line) && cursor_word(line, &key);) {
        if (!cursor_blanks(line) || !cursor_signed(line, INT64_MIN, INT64_MAX, pages))
            return false;
        if (slice_equals(key, SLICE("mem")))
            return true;
    }
    return false;
}

int sockstat_parse(struct slice input, uint64_t *pages, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    int64_t tcp = 0;
    int64_t udp = 0;
    bool has_tcp = false;
    /*@ loop invariant sound(c);
        loop assigns c.at, line, tcp, udp, has_tcp;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_whole_line(&c, &line);) {
        bool is_tcp = cursor_literal(&line, SLICE("TCP:"));
        if (is_tcp && !read_pages(&line, &tcp))
            return cursor_fail(&line, "TCP", error);
        // Before Linux 2.6.25, UDP's memory was not counted.
        if (!is_tcp && cursor_literal(&line, SLICE("UDP:")) && !read_pages(&line, &udp))
            udp = 0;
        has_tcp |= is_tcp;
    }
    if (!has_tcp)
        return cursor_fail(&c, "TCP", error);
    *pages = (uint64_t)MAX(tcp, 0) + (uint64_t)MAX(udp, 0);
    return 0;
}
