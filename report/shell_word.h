#pragma once

#include "base/buffer.h"

// Adds any bytes as one word of a shell command, in printable text.
MUST_CHECK int shell_word_append(struct buffer *command, struct slice word);
