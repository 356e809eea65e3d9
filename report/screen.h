// Text for a terminal. The first error sticks and screen_write returns it.
#pragma once

#include "base/output.h"

#define SCREEN_LINES 40

struct text_format {
    bool color;
    size_t columns; // 0 for 80
};

enum style {
    STYLE_PLAIN,
    STYLE_TITLE,
    STYLE_FAINT,
    STYLE_BAD,
    STYLE_GOOD
};

// Starts zeroed, but for `format`.
struct screen {
    struct text_format format;
    struct buffer text;
    struct buffer scratch;
    size_t column;
    size_t lines;
    int error;
};

void screen_done(struct screen *screen);
void screen_clear(struct screen *screen);
MUST_CHECK int screen_write(const struct screen *screen, struct output output);
void screen_keep_error(struct screen *screen, int result);

size_t screen_columns(const struct screen *screen);

// For our own words, which are ASCII. A style lasts for the one call.
PRINTF_LIKE(2, 3) void screen_print(struct screen *screen, const char *format, ...);
PRINTF_LIKE(3, 4)
void screen_styled(struct screen *screen, enum style style, const char *format, ...);

void screen_pad_to(struct screen *screen, size_t column);

// A stranger's text, made printable and cut to `width` columns.
void screen_text(struct screen *screen, struct slice bytes, size_t width);

// The same, but a path is cut at its start.
void screen_path(struct screen *screen, struct slice path, size_t width);

// The columns that either would take uncut.
size_t screen_measure(struct screen *screen, struct slice bytes);

// A stranger's text as a paragraph, whose later lines start at `indent`. No word is broken, so
// that a path can be copied, and no number is parted from its unit.
void screen_wrapped(struct screen *screen, enum style style, struct slice bytes, size_t indent);
