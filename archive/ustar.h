// The header of an ordinary file in a POSIX tar. A day's snapshot has ten million of them, and
// libarchive spends more on each than all the rest of a report does.
#pragma once

#include "base/slice.h"

#define USTAR_BLOCK_BYTES 512

struct ustar_file {
    uint64_t size;
    int64_t date_s;
    int64_t uid;
    size_t path_size;
    char path[155 + 1 + 100 + 1]; // has a NUL
};

enum ustar_block {
    USTAR_FILE,
    USTAR_ZEROS,
    USTAR_OTHER, // a link, a folder, an extension, another dialect or damage: libarchive's to judge
};

enum ustar_block ustar_parse(const char block[USTAR_BLOCK_BYTES], struct ustar_file *file);
