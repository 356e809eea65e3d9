// The text of a snapshot's own entries: lines of "KEY VALUE", sealed by a checksum line.
#pragma once

#include "base/buffer.h"

enum field_type {
    FIELD_NUMBER,   // uint64_t, in decimal
    FIELD_SIGNED,   // int64_t, in decimal
    FIELD_CHECKSUM, // uint64_t, in hexadecimal
    FIELD_FLAG,     // bool, as 0 or 1
    FIELD_TEXT,     // char[], with \xHH for a backslash and for what is not printable ASCII
};

// A table of these describes a struct. A NULL key ends it.
struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    uint64_t most; // the highest number, or the size of the text's array
};

MUST_CHECK int fields_print(const struct field *fields, const void *object, struct buffer *text);

// Gives 1 if the table has the key, 0 if not, or -EINVAL for a value that does not fit.
MUST_CHECK int fields_take(const struct field *fields, struct slice key, struct slice value,
                           void *object);

// The key of the first field in which the two differ, or NULL.
const char *fields_difference(const struct field *fields, const void *a, const void *b);

// Removes and returns what comes before the first `separator`, or all of `rest`.
struct slice fields_split(struct slice *rest, char separator);

// `base` is 10 or 16.
bool fields_parse_number(struct slice digits, unsigned base, uint64_t *number);

// Adds the checksum line.
MUST_CHECK int fields_seal(struct buffer *text);

// Gives the lines that the checksum covers; false if it is missing or wrong.
bool fields_unseal(struct slice text, struct slice *lines);
