// Plays the scenario's window as --from and --to do, and requires that it is that part of the
// whole: the same frames, and after each the same values.
#pragma once

#include "fuzz/history_builder.h"

// The whole must not pass a limit. A pipe is read from its start, and a file from where a seek
// leads.
void check_window_of_pipe(const struct scenario *scenario);
void check_window_of_file(const struct scenario *scenario);
