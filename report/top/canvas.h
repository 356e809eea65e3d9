// One screen of styled text, for a terminal or for a pipe. Nothing is put past its edges.
#pragma once

#include "report/screen.h"

enum canvas_style {
    CANVAS_PLAIN,
    CANVAS_TITLE,
    CANVAS_FAINT,
    CANVAS_BAD,
    CANVAS_HEAD,
    CANVAS_CHOSEN,
    CANVAS_STYLE_COUNT
};

struct canvas_span {
    size_t line;
    size_t column;
    size_t width;
    enum canvas_style style;
    size_t offset; // in the screen's text
    size_t size;
};

// Starts zeroed, but for the first three. The first error sticks, in `screen.error`.
struct canvas {
    size_t columns;
    size_t lines;
    bool has_utf8;   // else our own marks are ASCII
    bool has_cursor; // after the last span
    enum canvas_style style;
    struct screen screen;
    LIST(struct canvas_span) spans;
};

void canvas_done(struct canvas *canvas);
void canvas_clear(struct canvas *canvas);

// The columns that are left on the line.
size_t canvas_room(const struct canvas *canvas);

// Each adds a span in the canvas's style. Text is made printable, and cut to `width` or to the
// line; a path is cut at its start.
PRINTF_LIKE(2, 3) void canvas_print(struct canvas *canvas, const char *format, ...);
void canvas_text(struct canvas *canvas, struct slice bytes, size_t width);
void canvas_path(struct canvas *canvas, struct slice bytes, size_t width);
void canvas_pad_to(struct canvas *canvas, size_t column);

// Ends the line, and the style.
void canvas_end_line(struct canvas *canvas);

// Fills whole lines, `most` at most; the last is cut. Gives how many.
size_t canvas_paragraph(struct canvas *canvas, struct slice text, size_t most);

struct slice canvas_span_text(const struct canvas *canvas, const struct canvas_span *span);
