#include "report/top/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LEAST_CUT_WIDTH 3 // for the dots

void canvas_done(struct canvas *canvas)
{
    screen_done(&canvas->screen);
    free(canvas->spans.items);
}

void canvas_clear(struct canvas *canvas)
{
    screen_clear(&canvas->screen);
    canvas->spans.count = 0;
    canvas->has_cursor = false;
    canvas->style = CANVAS_PLAIN;
}

size_t canvas_room(const struct canvas *canvas)
{
    return canvas->screen.lines < canvas->lines ? canvas->columns - canvas->screen.column : 0;
}

static struct canvas_span begin_span(const struct canvas *canvas)
{
    return (struct canvas_span){.line = canvas->screen.lines,
                                .column = canvas->screen.column,
                                .style = canvas->style,
                                .offset = canvas->screen.text.size};
}

static void end_span(struct canvas *canvas, struct canvas_span span)
{
    span.width = canvas->screen.column - span.column;
    span.size = canvas->screen.text.size - span.offset;
    if (span.size > 0)
        screen_keep_error(&canvas->screen, LIST_PUSH(&canvas->spans, span));
}

static void put(struct canvas *canvas, struct slice bytes, size_t width,
                void (*show)(struct screen *, struct slice, size_t))
{
    struct canvas_span span = begin_span(canvas);
    width = MIN(width, canvas_room(canvas));
    if (width >= LEAST_CUT_WIDTH || screen_measure(&canvas->screen, bytes) <= width)
        show(&canvas->screen, bytes, width);
    end_span(canvas, span);
}

void canvas_text(struct canvas *canvas, struct slice bytes, size_t width)
{
    put(canvas, bytes, width, screen_text);
}

void canvas_path(struct canvas *canvas, struct slice bytes, size_t width)
{
    put(canvas, bytes, width, screen_path);
}

void canvas_print(struct canvas *canvas, const char *format, ...)
{
    char words[256];
    va_list values;
    va_start(values, format);
    vsnprintf(words, sizeof words, format, values);
    va_end(values);
    canvas_text(canvas, slice_of(words), SIZE_MAX);
}

void canvas_pad_to(struct canvas *canvas, size_t column)
{
    struct canvas_span span = begin_span(canvas);
    screen_pad_to(&canvas->screen, MIN(column, span.column + canvas_room(canvas)));
    end_span(canvas, span);
}

void canvas_end_line(struct canvas *canvas)
{
    if (canvas->screen.lines < canvas->lines)
        screen_print(&canvas->screen, "\n");
    canvas->style = CANVAS_PLAIN;
}

// The bytes of as many whole words as fit the line; all of them if not even one does.
static size_t fitting_words(struct canvas *canvas, struct slice text)
{
    size_t size = 0;
    for (size_t end = 1; end <= text.size; end++) {
        if (end < text.size && text.data[end] != ' ')
            continue;
        if (screen_measure(&canvas->screen, (struct slice){text.data, end}) > canvas_room(canvas))
            return size > 0 ? size : end;
        size = end;
    }
    return size;
}

size_t canvas_paragraph(struct canvas *canvas, struct slice text, size_t most)
{
    enum canvas_style style = canvas->style;
    size_t lines = 0;
    for (; text.size > 0 && lines < most; lines++) {
        size_t size = lines + 1 < most ? fitting_words(canvas, text) : text.size;
        canvas->style = style;
        canvas_text(canvas, (struct slice){text.data, size}, SIZE_MAX);
        canvas_end_line(canvas);
        size = MIN(size + 1, text.size);
        text = (struct slice){text.data + size, text.size - size};
    }
    return lines;
}

struct slice canvas_span_text(const struct canvas *canvas, const struct canvas_span *span)
{
    return (struct slice){canvas->screen.text.data + span->offset, span->size};
}
