// The page size of a /proc root that does not state it: some files give in pages what others give
// in bytes.
#pragma once

#include "import/import.h"

// `*page_bytes` is left alone if the files do not tell.
MUST_CHECK int page_size_work_out(struct import *import, const struct tree *tree,
                                  uint64_t *page_bytes);
