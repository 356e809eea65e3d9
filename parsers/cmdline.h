// /proc/PID/cmdline.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

// Gives the arguments with a NUL between them and none after the last. Trailing empty arguments
// cannot be told from the padding of a rewritten title, so they are dropped. Empty means none.
/*@ requires readable(input);
    assigns *arguments, *error;
    ensures \result == 0 ==> readable(*arguments); */
MUST_CHECK int cmdline_parse(struct slice input, struct slice *arguments,
                             struct parse_error *error);

// Takes the first argument off what cmdline_parse gave. False when none is left.
/*@ requires readable(*arguments);
    assigns *arguments, *argument;
    ensures readable(*arguments);
    ensures \result ==> arguments->size < \old(arguments->size); */
bool cmdline_next(struct slice *arguments, struct slice *argument);
