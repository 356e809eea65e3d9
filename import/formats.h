// The formats of an input that is no archive, told apart by its first bytes.
#pragma once

#include "import/import_file.h"
#include "import/import_stream.h"

// For a format that holds several files.
struct unpacking {
    const struct read_context *reading;
    struct spool *spool;
    struct source source; // from its first byte
    const char *name;
};

// A row has one of the last three.
struct import_format {
    const char *name; // for "INPUT is NAME"
    bool (*probe)(struct slice head);

    // Adds files to the spool, which are then read as an archive's are. After ERROR_CUT, or
    // -EBADMSG with a message, those that were added are of use.
    int (*unpack)(const struct unpacking *to);

    // Takes `*file` by setting it to NULL, if it needs it later. Sets `*out` once there is
    // something to free; a format that has nothing to play of its own leaves it.
    int (*open)(struct import *import, struct import_file **file, struct import_stream **out);

    const char *advice; // what to do, since we do not read it
};

// Some row fits any bytes.
const struct import_format *import_format_of(struct slice head);

// The same, but spares the cost of telling one log from another. A log gives a row of zeros.
const struct import_format *import_marked_format_of(struct slice head);

// Returns -EINVAL.
int import_refuse_unknown(const struct import *import, const struct import_file *file);
