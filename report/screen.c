#include "report/screen.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

#define ELLIPSIS "..."
#define ELLIPSIS_WIDTH 3
#define DEFAULT_COLUMNS 80
#define LEAST_COLUMNS 40
#define STYLE_END "\033[0m"

static const char *const style_codes[] = {
    [STYLE_TITLE] = "\033[1m",
    [STYLE_FAINT] = "\033[2m",
    [STYLE_BAD] = "\033[1;31m",
    [STYLE_GOOD] = "\033[32m",
};

void screen_done(struct screen *screen)
{
    buffer_done(&screen->text);
    buffer_done(&screen->scratch);
}

void screen_clear(struct screen *screen)
{
    screen->text.size = screen->column = screen->lines = 0;
}

int screen_write(const struct screen *screen, struct output output)
{
    return screen->error < 0 ? screen->error : output_write(output, buffer_slice(&screen->text));
}

void screen_keep_error(struct screen *screen, int result)
{
    if (screen->error == 0)
        screen->error = result;
}

size_t screen_columns(const struct screen *screen)
{
    return screen->format.columns ? MAX(screen->format.columns, LEAST_COLUMNS) : DEFAULT_COLUMNS;
}

static void put(struct screen *screen, struct slice bytes)
{
    screen_keep_error(screen, buffer_append(&screen->text, bytes));
}

static void put_styled(struct screen *screen, enum style style, struct slice text)
{
    bool is_styled = screen->format.color && style != STYLE_PLAIN;
    if (is_styled)
        put(screen, slice_of(style_codes[style]));
    put(screen, text);
    if (is_styled)
        put(screen, SLICE(STYLE_END));
}

PRINTF_LIKE(3, 0)
static void print(struct screen *screen, enum style style, const char *format, va_list values)
{
    char words[512];
    vsnprintf(words, sizeof words, format, values);
    put_styled(screen, style, slice_of(words));
    for (const char *at = words; *at; at++) {
        screen->lines += *at == '\n';
        screen->column = *at == '\n' ? 0 : screen->column + 1;
    }
}

void screen_print(struct screen *screen, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print(screen, STYLE_PLAIN, format, values);
    va_end(values);
}

void screen_styled(struct screen *screen, enum style style, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print(screen, style, format, values);
    va_end(values);
}

void screen_pad_to(struct screen *screen, size_t column)
{
    for (; screen->column < column; screen->column++)
        put(screen, SLICE(" "));
}

// The longest beginning of valid UTF-8 text that fits `room` columns, and its width.
static struct slice take_columns(struct slice text, size_t room, size_t *width)
{
    size_t size = 0;
    for (*width = 0; size < text.size;) {
        utf8proc_int32_t character;
        utf8proc_ssize_t step = utf8proc_iterate((const utf8proc_uint8_t *)text.data + size,
                                                 (utf8proc_ssize_t)(text.size - size), &character);
        size_t columns = (size_t)utf8proc_charwidth(character);
        if (step <= 0 || *width + columns > room)
            break;
        size += (size_t)step;
        *width += columns;
    }
    return (struct slice){text.data, size};
}

// Shows what is in the scratch buffer.
static void put_cut(struct screen *screen, size_t room, bool keep_end)
{
    struct slice text = buffer_slice(&screen->scratch);
    size_t width;
    take_columns(text, SIZE_MAX, &width);
    bool is_cut = width > room;
    room -= MIN(room, ELLIPSIS_WIDTH);
    if (is_cut && keep_end) {
        size_t skipped = take_columns(text, width - room, &width).size;
        text = (struct slice){text.data + skipped, text.size - skipped};
        screen_print(screen, ELLIPSIS);
    }
    put(screen, take_columns(text, is_cut ? room : SIZE_MAX, &width));
    screen->column += width;
    if (is_cut && !keep_end)
        screen_print(screen, ELLIPSIS);
    screen->scratch.size = 0;
}

static void stage(struct screen *screen, struct slice bytes)
{
    screen_keep_error(screen, text_append_printable(&screen->scratch, bytes));
}

void screen_text(struct screen *screen, struct slice bytes, size_t width)
{
    stage(screen, bytes);
    put_cut(screen, width, false);
}

void screen_path(struct screen *screen, struct slice path, size_t width)
{
    stage(screen, path);
    put_cut(screen, width, true);
}

size_t screen_measure(struct screen *screen, struct slice bytes)
{
    size_t width;
    stage(screen, bytes);
    take_columns(buffer_slice(&screen->scratch), SIZE_MAX, &width);
    screen->scratch.size = 0;
    return width;
}

// Where the word at `from` ends. One blank after a digit is inside it, as is one in "(pid 7)".
static size_t word_end(struct slice text, size_t from)
{
    size_t end = from + 1;
    for (bool is_glued = false; end < text.size; end++) {
        if (text.data[end] != ' ' || slice_ends_with((struct slice){text.data, end}, SLICE("(pid")))
            continue;
        if (is_glued || text.data[end - 1] < '0' || text.data[end - 1] > '9')
            break;
        is_glued = true;
    }
    return end;
}

void screen_wrapped(struct screen *screen, enum style style, struct slice bytes, size_t indent)
{
    stage(screen, bytes);
    struct slice text = buffer_slice(&screen->scratch);
    for (size_t start = 0, end; start < text.size; start = end + 1) {
        size_t used = screen->column;
        for (end = start; end < text.size;) {
            size_t next = word_end(text, end);
            size_t width;
            take_columns((struct slice){text.data + end, next - end}, SIZE_MAX, &width);
            if (end > start && used + width > screen_columns(screen))
                break;
            used += width;
            end = next;
        }
        put_styled(screen, style, (struct slice){text.data + start, end - start});
        screen_print(screen, "\n");
        if (end + 1 < text.size)
            screen_pad_to(screen, indent);
    }
    screen->scratch.size = 0;
}
