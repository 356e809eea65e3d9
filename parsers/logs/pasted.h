// Undoes what a terminal or a web page does to a log.
#pragma once

#include "base/slice.h"

// Drops colours, zeros and line-break tags; makes entities and no-break spaces plain; and parts
// the kernel's lines where they have run together. `clean` has room for `line`, and the size
// written is returned.
/*@ requires readable(line) && \valid(clean + (0 .. line.size - 1));
    assigns clean[0 .. line.size - 1];
    ensures \result <= line.size && \initialized(clean + (0 .. \result - 1)); */
size_t pasted_line_clean(struct slice line, char *clean);

// Whether it ends in "Killed process", with or without a pid.
/*@ requires readable(line);
    assigns \nothing; */
bool pasted_line_is_wrapped(struct slice line);

// Without the marks by which mail quotes it.
/*@ requires readable(line);
    assigns \nothing;
    ensures readable(\result); */
struct slice pasted_line_unquote(struct slice line);

// As pasted_line_clean for a table, whose text must stay as it is: only colours, zeros and no-break
// spaces.
/*@ requires readable(line) && \valid(clean + (0 .. line.size - 1));
    assigns clean[0 .. line.size - 1];
    ensures \result <= line.size && \initialized(clean + (0 .. \result - 1)); */
size_t terminal_line_clean(struct slice line, char *clean);
