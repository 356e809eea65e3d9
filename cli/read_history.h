// What report, diff and check start with.
#pragma once

#include "cli/arguments.h"
#include "history/history.h"

// Plays the paths into `sink`, which fills `history`, and notes there what was lost. Returns an
// exit status, having said what is wrong. After a failure the history may still be usable.
MUST_CHECK int read_history(const struct arguments *arguments, const char *const *paths,
                            size_t count, struct sink sink, struct history *history);
