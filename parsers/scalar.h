// Files that hold one value.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

/*@ requires readable(input);
    assigns *out, *error;
    ensures \result == 0 ==> \initialized(out); */
MUST_CHECK int oom_score_adj_parse(struct slice input, int64_t *out, struct parse_error *error);

/*@ requires readable(input);
    assigns *out, *error;
    ensures \result == 0 ==> \initialized(out); */
MUST_CHECK int oom_score_parse(struct slice input, int64_t *out, struct parse_error *error);

/*@ requires readable(input);
    assigns *uptime_ns, *error;
    ensures \result == 0 ==> \initialized(uptime_ns); */
MUST_CHECK int uptime_parse(struct slice input, uint64_t *uptime_ns, struct parse_error *error);

/*@ requires readable(input);
    assigns *name, *error; */
MUST_CHECK int comm_parse(struct slice input, struct slice *name, struct parse_error *error);
