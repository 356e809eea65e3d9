#include "report/screen.h"

#include "base/text.h"
#include "parsers/cmdline.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

#define ELLIPSIS "..."
#define ELLIPSIS_WIDTH 3
#define PID_WIDTH 8
#define NAME_END (COMMAND_COLUMNS - PID_WIDTH)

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

static void keep_error(struct screen *screen, int result)
{
    if (screen->error == 0)
        screen->error = result;
}

static void put(struct screen *screen, struct slice bytes)
{
    keep_error(screen, buffer_append(&screen->text, bytes));
}

PRINTF_LIKE(3, 0)
static void print(struct screen *screen, enum style style, const char *format, va_list values)
{
    char words[512];
    vsnprintf(words, sizeof words, format, values);
    bool is_styled = screen->color && style != STYLE_PLAIN;
    if (is_styled)
        put(screen, slice_of(style_codes[style]));
    put(screen, slice_of(words));
    if (is_styled)
        put(screen, SLICE("\033[0m"));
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
    if (screen->column < column)
        screen_print(screen, "%*s", (int)(column - screen->column), "");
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
    keep_error(screen, text_append_printable(&screen->scratch, bytes));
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

static struct slice base_name(struct slice path)
{
    const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
    return slash ? (struct slice){slash + 1, path.size - (size_t)(slash + 1 - path.data)} : path;
}

void screen_command(struct screen *screen, const struct process_history *profile, size_t width)
{
    struct slice name = buffer_slice(&profile->subject.name);
    struct slice arguments = buffer_slice(&profile->arguments);
    struct slice argument;
    // The kernel cuts its name short, and a server may write its role after it.
    if (cmdline_next(&arguments, &argument) && slice_starts_with(base_name(argument), name))
        name = base_name(argument);
    stage(screen, name.size > 0 ? name : SLICE("(no name)"));
    for (bool is_first = true; cmdline_next(&arguments, &argument); is_first = false) {
        // Of a script's path, the end says most.
        bool may_be_script = is_first && slice_starts_with(argument, SLICE("/"));
        stage(screen, SLICE(" "));
        stage(screen, may_be_script && base_name(argument).size ? base_name(argument) : argument);
    }
    put_cut(screen, width, false);
}

void screen_table_head(struct screen *screen, enum style style, const char *title)
{
    screen_print(screen, "\n");
    screen_styled(screen, style, "%s", title);
    screen_pad_to(screen, NAME_END);
    screen_styled(screen, STYLE_FAINT, "%*s", PID_WIDTH, "PID");
}

void screen_table_row(struct screen *screen, const struct process_history *profile)
{
    screen_print(screen, "  ");
    screen_command(screen, profile, NAME_END - 2);
    screen_pad_to(screen, NAME_END);
    screen_print(screen, "%*" PRId32, PID_WIDTH, profile->pid);
}

void screen_mapping_row(struct screen *screen, struct slice path)
{
    screen_print(screen, "    ");
    screen_path(screen, path, COMMAND_COLUMNS - 4);
    screen_pad_to(screen, COMMAND_COLUMNS);
}
