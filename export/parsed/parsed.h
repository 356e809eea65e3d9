// What each parser makes of one file, as JSON.
#pragma once

#include "export/json.h"
#include "frame/file_id.h"
#include "parsers/parse_error.h"

// Adds to an open object, leaving out what the file does not hold. Gives 0, or -EINVAL as a parser
// does, and what it has added by then is to be thrown away.
typedef int parsed_printer(struct json *json, struct slice input, struct parse_error *error);

struct parsed_kind {
    enum file_kind file;
    parsed_printer *print; // NULL ends a table
    const char *name;      // NULL for the one in the table of file kinds
};

extern const struct parsed_kind parsed_process_kinds[];
extern const struct parsed_kind parsed_machine_kinds[];
extern const struct parsed_kind parsed_ftrace_kinds[];

// NULL for a kind that is not one of a cgroup's own files.
parsed_printer *parsed_cgroup_printer(enum file_kind kind);

// What `parse` calls the kind; NULL if it does not take it.
const char *parsed_kind_name(enum file_kind kind);
const struct file_kind_info *parsed_kind_find(const char *name); // NULL if there is none

// Writes one line. -EINVAL comes with `error` filled in.
MUST_CHECK int parsed_print(const struct file_kind_info *kind, struct slice input,
                            struct buffer *line, struct parse_error *error);
