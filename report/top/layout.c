#include "report/top/layout.h"

#include "report/top/keys.h"

#define KEY_NAMES_WIDTH 20

static size_t lines_left(const struct canvas *canvas)
{
    return canvas->lines - canvas->screen.lines;
}

static void go_to_last_line(struct canvas *canvas)
{
    while (lines_left(canvas) > 1)
        canvas_end_line(canvas);
}

static void draw_title(struct canvas *canvas, const char *title)
{
    canvas->style = CANVAS_TITLE;
    canvas_print(canvas, "%s", title);
    canvas_end_line(canvas);
}

static void draw_help(struct top *top, struct canvas *canvas)
{
    draw_title(canvas, "Keys of proctape top");
    size_t count = 0;
    while (key_bindings[count].names)
        count++;
    top->page_lines = MAX(lines_left(canvas), 2) - 1;
    top->scroll = MIN(top->scroll, count - MIN(count, top->page_lines));
    for (size_t i = top->scroll; i < count && lines_left(canvas) > 1; i++) {
        canvas->style = CANVAS_TITLE;
        canvas_print(canvas, "  %-*s", KEY_NAMES_WIDTH, key_bindings[i].names);
        canvas->style = CANVAS_PLAIN;
        canvas_print(canvas, "%s", key_bindings[i].help);
        canvas_end_line(canvas);
    }
}

static void draw_findings(struct top *top, struct canvas *canvas)
{
    draw_title(canvas, top->finding_count ? "Findings, the most important first" : "No findings");
    top->scroll = MIN(top->scroll, MAX(top->finding_count, 1) - 1);
    for (size_t i = top->scroll; i < top->finding_count && lines_left(canvas) > 2; i++) {
        canvas_end_line(canvas);
        canvas_print(canvas, "%zu. ", i + 1);
        canvas_paragraph(canvas, buffer_slice(&top->events.items[i].text), lines_left(canvas) - 1);
    }
}

static void draw_last_line(const struct top *top, struct canvas *canvas)
{
    go_to_last_line(canvas);
    if (top->mode == TOP_ASKS_FILTER || top->mode == TOP_ASKS_TIME) {
        canvas->style = CANVAS_TITLE;
        canvas_print(canvas, top->mode == TOP_ASKS_TIME ? "Go to (03:12, 90s, -10m, kill, peak): "
                                                        : "Filter: ");
        canvas->style = CANVAS_PLAIN;
        canvas_path(canvas, buffer_slice(&top->typed), SIZE_MAX);
        canvas->has_cursor = true;
        return;
    }
    canvas->style = CANVAS_FAINT;
    canvas_print(canvas, "%s",
                 top->mode != TOP_TABLE
                     ? "Up and Down scroll; any other key goes back"
                     : "? keys  t/T step  b time  f finding  g group  < > sort  / filter  q quit");
}

int top_draw(struct top *top, struct canvas *canvas)
{
    canvas_clear(canvas);
    int result = 0;
    if (top->mode == TOP_HELP) {
        draw_help(top, canvas);
    } else if (top->mode == TOP_FINDINGS) {
        draw_findings(top, canvas);
    } else {
        top_draw_heading(top, canvas);
        size_t lines = lines_left(canvas);
        result = top_draw_table(top, canvas, top->is_batch ? lines : MAX(lines, 1) - 1);
    }
    if (!top->is_batch)
        draw_last_line(top, canvas);
    return result < 0 ? result : canvas->screen.error;
}
