// /proc/PID/io.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/number_fields.h"
#include "parsers/parse_error.h"

// Running totals, which include those of children that were waited for.
enum io_field {
    IO_RCHAR,
    IO_WCHAR,
    IO_SYSCR,
    IO_SYSCW,
    IO_READ_BYTES,
    IO_WRITE_BYTES,
    IO_CANCELLED_WRITE_BYTES,
    IO_FIELD_COUNT
};

extern const char io_keys[IO_FIELD_COUNT][NUMBER_KEY_BYTES];

/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int io_parse(struct slice input, struct number_fields *out, struct parse_error *error);
