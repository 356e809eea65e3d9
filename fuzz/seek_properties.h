#pragma once

#include <stddef.h>

// After a seek to any time, reading begins at a key frame, and ends where the whole does.
void check_seeks(const char *const *paths, size_t count);
