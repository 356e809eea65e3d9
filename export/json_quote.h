// Text as a JSON string. This is apart from json.h, which cannot be included with Jansson's header.
#pragma once

#include "base/buffer.h"

// Appends valid UTF-8, escaped and in quotes.
MUST_CHECK int json_quote(struct buffer *buffer, struct slice text);
