// What Android's tools wrap a text trace in: systrace's HTML page, its table of threads, and the
// compressed output of atrace.
#pragma once

#include "parsers/cursor.h"

enum systrace_part {
    SYSTRACE_OUTSIDE, // the viewer, and what lies between parts
    SYSTRACE_UNKNOWN, // a part has begun, and had only blank lines so far
    SYSTRACE_FTRACE,
    SYSTRACE_PROCESSES,
    SYSTRACE_OTHER,
};

// Starts zeroed.
struct systrace_page {
    enum systrace_part part;
    bool is_script;       // the oldest form: a JavaScript string
    bool has_packed_part; // in base64, as trace2html writes it
};

// Takes a line of the page without its end. Gives the part that it belongs to, and trims `line` to
// what is that part's.
/*@ requires sound(*line);
    assigns *page, line->end;
    ensures sound(*line); */
enum systrace_part systrace_page_line(struct systrace_page *page, struct cursor *line);

struct systrace_thread {
    int32_t pid;
    int32_t tid;
    struct slice name;
};

// Takes a line of a PROCESS DUMP, and is true for a thread's. `in_threads` starts false.
/*@ requires sound(line);
    assigns *in_threads, *out; */
bool systrace_thread_parse(struct cursor line, bool *in_threads, struct systrace_thread *out);

// Moves to the zlib stream of `atrace -z`. An old adb put `carriage_returns` before each LF in it.
/*@ requires sound(*c);
    assigns *c, *carriage_returns;
    ensures sound(*c); */
bool atrace_packed_parse(struct cursor *c, size_t *carriage_returns);
