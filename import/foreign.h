// Anybody's /proc and tracefs files, traces and logs to frames.
#pragma once

#include "snapshot/read/opened_input.h"

// An input whose format holds several files is unpacked to the spool, and stays so.
MUST_CHECK int foreign_play(const struct read_context *reading, struct spool *spool,
                            struct opened_input *inputs, size_t count);
