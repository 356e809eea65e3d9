// /proc/net/sockstat.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

// The pages that TCP's and UDP's buffers take on the whole machine, over IPv4 and IPv6.
/*@ requires readable(input);
    assigns *pages, *error; */
MUST_CHECK int sockstat_parse(struct slice input, uint64_t *pages, struct parse_error *error);
