// The frame around a line of a log: a record of /dev/kmsg, one of `journalctl -o json`, or a
// prefix.
#pragma once

#include "parsers/logs/log_time.h"

enum log_origin {
    ORIGIN_UNKNOWN,
    ORIGIN_KERNEL,
    ORIGIN_PROGRAM,
};

struct log_line {
    // Of a record, exactly the message. Otherwise the whole line: prefixes come in too many forms
    // to tell where one ends, until the message has been recognised.
    struct cursor text;
    bool is_record;
    bool is_escaped;   // as in /dev/kmsg: \xHH
    uint64_t sequence; // of a /dev/kmsg record
    enum log_origin origin;
    struct log_time time;
};

/*@ requires sound(line);
    assigns \nothing;
    ensures within(\result.text, line); */
struct log_line log_line_open(struct cursor line);

// Unless it is a record, takes the time and the origin from what stands before `message_at`.
/*@ requires sound(line->text) && line->text.at <= message_at <= line->text.end;
    assigns line->time, line->origin; */
void log_line_read_prefix(struct log_line *line, size_t message_at);

// Undoes \xHH. Writes at most `capacity` bytes, and returns their number.
/*@ requires readable(escaped) && \valid(text + (0 .. capacity - 1));
    assigns text[0 .. capacity - 1];
    ensures \result <= capacity && \initialized(text + (0 .. \result - 1)); */
size_t log_unescape(struct slice escaped, char *text, size_t capacity);
