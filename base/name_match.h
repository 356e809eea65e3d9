#pragma once

#include "base/slice.h"

// The base name of the first argument. `arguments` is as cmdline_parse gives it.
struct slice program_base_name(struct slice arguments);

// Whether a glob matches the kernel's name for a process or the base name of its first argument.
bool name_matches(const char *glob, struct slice name, struct slice arguments);

// Takes the next item of a comma-separated list. False at its end.
bool name_list_next(const char **list, struct slice *item);

// The same as name_matches for any of a comma-separated list of globs.
bool name_matches_list(const char *globs, struct slice name, struct slice arguments);
