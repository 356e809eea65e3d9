// What the unpackers of traces share.
#pragma once

#include "import/traces/traces.h"

// Begins a file with these bytes; spool_append adds more.
MUST_CHECK PRINTF_LIKE(3, 4) int unpacking_add(const struct unpacking *to, struct slice bytes,
                                               const char *path_format, ...);

// Appends the source's next block to `bytes`. Gives 1, or 0 at the end.
MUST_CHECK int unpacking_read(const struct unpacking *to, struct buffer *bytes);

// Adds the saved_tgids and saved_cmdlines that a systrace's PROCESS DUMP amounts to.
MUST_CHECK int unpacking_add_threads(const struct unpacking *to, struct slice process_dump);
