// What each parser makes of one file, as JSON.
#pragma once

#include "export/json.h"
#include "frame/file_id.h"
#include "parsers/parse_error.h"

struct parsed_kind {
    const char *name; // NULL ends a table
    enum file_kind file;
    // Adds to an open object, leaving out what the file does not hold. Gives 0, or -EINVAL as a
    // parser does, and what it has added by then is to be thrown away.
    int (*print)(struct json *json, struct slice input, struct parse_error *error);
};

extern const struct parsed_kind parsed_process_kinds[];
extern const struct parsed_kind parsed_machine_kinds[];
extern const struct parsed_kind parsed_ftrace_kinds[];

// Every kind in turn, then NULL.
const struct parsed_kind *parsed_kind_at(size_t index);
const struct parsed_kind *parsed_kind_find(const char *name); // NULL if there is none

// Writes one line. -EINVAL comes with `error` filled in.
MUST_CHECK int parsed_print(const struct parsed_kind *kind, struct slice input, struct buffer *line,
                            struct parse_error *error);
