#pragma once

#include <stddef.h>

// After a seek to any time, reading begins at a key frame. It ends where the whole does, unless
// the archive begins with its manifest and has other entries out of order.
void check_seeks(const char *const *paths, size_t count);
