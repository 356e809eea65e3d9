// Paths as text. That of a folder may end in a slash.
#pragma once

#include "base/slice.h"

// Up to and with the slash before the last name; empty if there is none.
struct slice path_folder(struct slice path);

bool path_last_name_is(struct slice path, struct slice name);
bool path_last_name_is_number(struct slice path);
