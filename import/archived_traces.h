// A trace.dat, a systrace or the like that somebody has packed in a zip or a tar to attach it.
#pragma once

#include "import/import.h"

// If the archive has nothing else of use, gives it the files that its first such trace holds,
// beside its own.
MUST_CHECK int archived_trace_unpack(struct import *import, struct spool *spool,
                                     struct opened_input *input);
