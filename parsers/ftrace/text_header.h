// The start of a line of a text trace:
//   NAME-TID [(TGID)] [CPU] [FLAGS] TIME: EVENT: BODY
#pragma once

#include "parsers/cursor.h"

// The kernel right-aligns a task's name, which has at most 15 bytes, in this many columns.
#define TEXT_NAME_COLUMNS 16

struct text_header {
    bool has_name; // not when the kernel had forgotten it
    struct slice name;
    int32_t tid;
    int32_t tgid; // 0 if it is not given
    uint32_t cpu;
    uint64_t ts_ns;
    struct slice event;  // empty if the text does not start with an event's name
    bool is_syscall;     // "sys_NAME(ARGUMENTS)" or "sys_NAME -> RESULT", which have no colon
    bool is_from_report; // the name is padded as by `trace-cmd report`, whose bodies differ
};

// Leaves `line` at the body.
/*@ requires sound(*line);
    assigns *line, *out;
    ensures advanced(\old(*line), *line);
    ensures \result ==> readable(out->event); */
bool text_header_parse(struct cursor *line, struct text_header *out);

// The same, but only for a name that ends in the kernel's column. It may hold newlines.
/*@ requires sound(*line);
    assigns *line, *out;
    ensures \result ==> advanced(\old(*line), *line) && readable(out->event);
    ensures !\result ==> *line == \old(*line); */
bool text_header_parse_aligned(struct cursor *line, struct text_header *out);

// "cpus=4", with which `trace-cmd report` begins.
/*@ requires sound(line);
    assigns \nothing; */
bool text_is_report_heading(struct cursor line);

// Whether the first few kilobytes of a file are those of a text trace.
/*@ requires readable(start);
    assigns \nothing; */
bool text_looks_like_trace(struct slice start);
