// The terminal, through ncurses. It is put back as it was however the program ends.
#pragma once

#include "base/failure.h"
#include "report/top/canvas.h"
#include "report/top/keys.h"

// Draws on standard output. Keys come from the terminal even if standard input is a pipe.
MUST_CHECK int display_open(struct failure *failure);
void display_close(void);

// Once it is open. A device without locale files has only ASCII, whatever its user asks for.
bool display_has_utf8(void);

void display_size(size_t *columns, size_t *lines);
void display_show(const struct canvas *canvas);

// Gives a character or an enum top_key: TOP_KEY_NONE after `timeout_ms`, which is -1 for no limit,
// and on a resize; TOP_KEY_HANGUP if the terminal is gone.
int display_read_key(int timeout_ms);
