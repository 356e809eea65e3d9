// Text for a terminal. The first error sticks and screen_write returns it.
#pragma once

#include "base/output.h"
#include "history/process.h"

#define SCREEN_COLUMNS 80
#define SCREEN_LINES 40

enum style {
    STYLE_PLAIN,
    STYLE_TITLE,
    STYLE_FAINT,
    STYLE_BAD,
    STYLE_GOOD
};

// Starts zeroed, but for `color`.
struct screen {
    bool color;
    struct buffer text;
    struct buffer scratch;
    size_t column;
    size_t lines;
    int error;
};

void screen_done(struct screen *screen);
void screen_clear(struct screen *screen);
MUST_CHECK int screen_write(const struct screen *screen, struct output output);

// For our own words, which are ASCII. A style lasts for the one call.
PRINTF_LIKE(2, 3) void screen_print(struct screen *screen, const char *format, ...);
PRINTF_LIKE(3, 4)
void screen_styled(struct screen *screen, enum style style, const char *format, ...);

void screen_pad_to(struct screen *screen, size_t column);

// A stranger's text, made printable and cut to `width` columns.
void screen_text(struct screen *screen, struct slice bytes, size_t width);

// The same, but a path is cut at its start.
void screen_path(struct screen *screen, struct slice path, size_t width);

// The name and arguments of a process, cut likewise.
void screen_command(struct screen *screen, const struct process_history *profile, size_t width);

// A process table's first two columns, COMMAND_COLUMNS wide: its head, and a row.
#define COMMAND_COLUMNS 36
void screen_table_head(struct screen *screen, enum style style, const char *title);
void screen_table_row(struct screen *screen, const struct process_history *profile);

// A row of such a table for one mapping, up to the same column.
void screen_mapping_row(struct screen *screen, struct slice path);
