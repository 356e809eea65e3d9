// How text and numbers are written in a scene.
#pragma once

#include "base/buffer.h"
#include "parsers/cursor.h"

// Up to a blank or a semicolon outside quotes. Appends it with its escapes undone.
void value_read(struct cursor *line, struct buffer *value);

// A sum such as 1.5M-1, which is then both ends, or two of them around "..".
bool value_parse_range(struct slice text, int64_t *first, int64_t *last);
