// Anybody's /proc and tracefs files, and text traces, to frames.
#pragma once

#include "snapshot/read/opened_input.h"

MUST_CHECK int foreign_play(const struct read_context *reading, const struct spool *spool,
                            const struct opened_input *inputs, size_t count);
