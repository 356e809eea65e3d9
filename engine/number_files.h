// A process's files that are a few whole numbers. A row here brings one to the engine and to
// `parse`; rows of metrics.def then name it and its keys.
#pragma once

#include "base/slice.h"
#include "engine/metrics.h"
#include "parsers/number_fields.h"
#include "parsers/parse_error.h"

struct number_file {
    enum file_kind kind;
    int (*parse)(struct slice input, struct number_fields *out, struct parse_error *error);
    const char (*keys)[NUMBER_KEY_BYTES];
    unsigned key_count;
};

const struct number_file *number_file_find(enum file_kind kind); // NULL for another kind

// Replaces in `metrics` the rows that come from this file.
MUST_CHECK int number_file_take(const struct number_file *file, struct slice bytes,
                                struct metric_values *metrics, struct parse_error *error);
