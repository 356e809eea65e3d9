// The lines above the table: when this is, how the machine stands, and what was found.
#include "report/top/layout.h"

#include "history/amount.h"
#include "report/words.h"

#include <inttypes.h>
#include <time.h>

#define FINDING_LINES 3
#define LINES_PER_FINDING_LINE 7
#define LEAST_LINES_FOR_ALL 12

static void draw_time(const struct top *top, struct canvas *canvas)
{
    const struct instant *now = &top->now.instant;
    time_t seconds = (time_t)(now->realtime_ns / NS_PER_S);
    struct tm local;
    char date[48];
    canvas->style = CANVAS_TITLE;
    if (now->realtime_ns && localtime_r(&seconds, &local) &&
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &local))
        canvas_print(canvas, "%s  ", date);
    canvas_print(canvas, "+%s", DURATION_TEXT(time_since(top->start_ns, now->ts_ns)));
    canvas->style = CANVAS_PLAIN;
    canvas_print(canvas, "  sample %" PRIu64 " of %" PRIu64 "  ", now->number,
                 top->now.journal->last.number);
    if (top->is_live && !top->is_batch) {
        canvas->style = top->is_paused ? CANVAS_BAD : CANVAS_PLAIN;
        canvas_print(canvas, top->is_paused ? "paused  " : "live  ");
    }
    canvas->style = CANVAS_FAINT;
    canvas_text(canvas, slice_of(top->host), SIZE_MAX);
    canvas_end_line(canvas);
}

static void draw_machine(const struct top *top, struct canvas *canvas)
{
    const struct instant *now = &top->now.instant;
    const struct row *machine = instant_row(now, MACHINE_ROW_ID);
    size_t count = top->listing.process_count;
    canvas_print(canvas, "%zu process%s", count, plural(count, "es"));
    if (machine && machine->fields[FIELD_MEMORY] != ROW_UNKNOWN) {
        canvas_print(canvas, "; %s", SIZE_TEXT(machine->fields[FIELD_MEMORY]));
        if (machine->fields[FIELD_LIMIT] != ROW_UNKNOWN)
            canvas_print(canvas, " of %s", SIZE_TEXT(machine->fields[FIELD_LIMIT]));
        canvas_print(canvas, " used");
    }
    if (machine && machine->fields[FIELD_SWAP] > 0)
        canvas_print(canvas, ", %s of swap", SIZE_TEXT(machine->fields[FIELD_SWAP]));
    int64_t stalled = machine ? column_value(COLUMN_STALLED, now, machine) : 0;
    if (stalled > 0)
        canvas_print(canvas, "; stalled %s%%", column_format(COLUMN_STALLED, stalled).text);
    canvas_end_line(canvas);
}

static size_t place_on_bar(const struct top *top, const struct canvas *canvas, uint64_t ts_ns)
{
    uint64_t first_ns = journal_start(top->now.journal)->first_ns;
    uint64_t length_ns = top->now.journal->last.ts_ns - first_ns;
    double share = (double)MIN(time_since(first_ns, ts_ns), length_ns) / (double)MAX(length_ns, 1);
    return (size_t)(share * (double)(canvas->columns - 1) + 0.5);
}

// The whole recording from left to right: # is now, ! a finding, and ~ the end of a gap.
static void draw_bar(const struct top *top, struct canvas *canvas)
{
    CLEANUP(buffer_done) struct buffer bar = {0};
    screen_keep_error(&canvas->screen, buffer_reserve(&bar, canvas->columns));
    if (canvas->screen.error < 0)
        return;
    memset(bar.data, '-', canvas->columns);
    for (size_t i = top->events.count; i-- > 0;) {
        const struct top_event *event = &top->events.items[i];
        if (event->has_time)
            bar.data[place_on_bar(top, canvas, event->ts_ns)] = event->kind == TOP_GAP ? '~' : '!';
    }
    bar.data[place_on_bar(top, canvas, top->now.instant.ts_ns)] = '#';
    for (size_t i = 0; i < canvas->columns; i++) {
        char mark = bar.data[i];
        canvas->style = mark == '-' ? CANVAS_FAINT : mark == '!' ? CANVAS_BAD : CANVAS_TITLE;
        canvas_print(canvas, "%c", mark);
    }
    canvas_end_line(canvas);
}

static const struct top_event *gap_before_now(const struct top *top)
{
    const struct instant *now = &top->now.instant;
    for (size_t i = top->finding_count; i < top->events.count; i++)
        if (top->events.items[i].ts_ns > now->previous_ns &&
            top->events.items[i].ts_ns <= now->ts_ns)
            return &top->events.items[i];
    return NULL;
}

// Always the same number of lines, so that the table stays where it is.
static void draw_news(const struct top *top, struct canvas *canvas, size_t lines)
{
    const struct top_event *gap = gap_before_now(top);
    bool has_jumped = top->shown_finding < top->finding_count;
    size_t index = has_jumped ? top->shown_finding : 0;
    size_t used = 0;
    canvas->style = CANVAS_TITLE;
    if (top->reply.message[0]) {
        used = canvas_paragraph(canvas, slice_of(top->reply.message), lines);
    } else if (gap && !(has_jumped && top->finding_place == top->now.instant.number)) {
        used = canvas_paragraph(canvas, buffer_slice(&gap->text), lines);
    } else if (top->finding_count > 0) {
        const struct top_event *finding = &top->events.items[index];
        canvas->style = finding->kind == TOP_TROUBLE ? CANVAS_BAD : CANVAS_TITLE;
        canvas_print(canvas, "Finding %zu of %zu: ", index + 1, top->finding_count);
        canvas->style = CANVAS_PLAIN;
        used = canvas_paragraph(canvas, buffer_slice(&finding->text), lines);
    }
    for (; used < (top->is_batch ? 1 : lines); used++)
        canvas_end_line(canvas);
}

void top_draw_heading(const struct top *top, struct canvas *canvas)
{
    bool has_room = canvas->lines >= LEAST_LINES_FOR_ALL;
    draw_time(top, canvas);
    draw_machine(top, canvas);
    if (has_room && !(top->is_batch && top->is_live))
        draw_bar(top, canvas);
    draw_news(top, canvas, MAX(MIN(canvas->lines / LINES_PER_FINDING_LINE, FINDING_LINES), 1));
}
