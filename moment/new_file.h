// Files made below a folder, with the folders that lead to them.
#pragma once

#include "base/macros.h"
#include "base/slice.h"

#include <sys/types.h>

// Makes each folder that comes before a slash.
MUST_CHECK int new_folders_at(int base, const char *path, mode_t mode);

// These give -EEXIST if the name is taken. The folders can be entered by whoever can read the file.
MUST_CHECK int new_file_at(int base, const char *path, struct slice bytes, mode_t mode);
MUST_CHECK int new_link_at(int base, const char *path, const char *target, mode_t mode);
