// The table's head, its rows, and the line below them that tells more of the chosen one.
#include "report/top/layout.h"

#include "parsers/cmdline.h"
#include "report/top/recent.h"
#include "report/words.h"

#define LEAST_NAME_WIDTH 20
#define NAME_SHARE 0.4 // of the line, which figures leave to the name and the history

static const char *const name_titles[] = {
    [ROW_PROCESS] = "COMMAND", [ROW_CGROUP] = "CGROUP", [ROW_NAME] = "NAME", [ROW_TREE] = "TREE"};

struct table {
    struct top *top;
    struct canvas *canvas;
    bool is_shown[COLUMN_COUNT];
    size_t widths[COLUMN_COUNT];
    struct recent recent; // of the chosen line
    struct buffer words;
};

static void table_done(struct table *table)
{
    buffer_done(&table->words);
}

static size_t column_width(const struct top_listing *listing, enum column column)
{
    size_t width = column_table[column].width;
    for (size_t i = 0; i < listing->lines.count; i++)
        if (column_table[column].type == CELL_NUMBER && listing->lines.items[i].cells[column] > 999)
            width = MAX(width,
                        strlen(column_format(column, listing->lines.items[i].cells[column]).text));
    return width;
}

// The one that sorts, then the others by rank for as long as they fit.
static void choose_columns(struct table *table)
{
    const struct top *top = table->top;
    size_t columns = table->canvas->columns;
    size_t used = MAX(LEAST_NAME_WIDTH, (size_t)((double)columns * NAME_SHARE));
    for (unsigned turn = 0; turn <= COLUMN_COUNT; turn++) {
        for (enum column i = 0; i < COLUMN_NAME; i++) {
            bool sorts = i == top->options.sort;
            if ((sorts ? 0 : column_table[i].rank + 1) != turn || !top->listing.has_column[i])
                continue;
            table->widths[i] = column_width(&top->listing, i);
            if (!sorts && used + table->widths[i] + 1 > columns)
                return;
            table->is_shown[i] = true;
            used += table->widths[i] + 1;
        }
    }
}

static const char *sort_mark(const struct listing_options *options, enum column column)
{
    bool ascends = column_table[column].ascends != options->reversed;
    return options->sort != column ? "" : ascends ? "^" : "v";
}

static void draw_head(const struct table *table)
{
    const struct listing_options *options = &table->top->options;
    struct canvas *canvas = table->canvas;
    canvas->style = CANVAS_HEAD;
    for (enum column i = 0; i < COLUMN_NAME; i++) {
        bool is_of_groups = i == COLUMN_MEMORY && options->grouping != ROW_PROCESS;
        if (table->is_shown[i])
            canvas_print(canvas, "%*s%1s", (int)table->widths[i],
                         is_of_groups ? "MEMORY" : column_table[i].title, sort_mark(options, i));
    }
    canvas_print(canvas, " %s%s", name_titles[options->grouping], sort_mark(options, COLUMN_NAME));
    if (options->filter.size > 0) {
        canvas_print(canvas, " with ");
        canvas_text(canvas, buffer_slice(&options->filter), SIZE_MAX);
    }
    if (!table->top->is_batch)
        canvas_pad_to(canvas, canvas->columns);
    canvas_end_line(canvas);
}

// Its name, or the program as it was called, and then its arguments.
static struct slice command_of(struct table *table, const struct row *row)
{
    struct slice name = row_text(row, ROW_TEXT_NAME);
    struct slice arguments = row_text(row, ROW_TEXT_ARGUMENTS);
    struct slice argument;
    if (cmdline_next(&arguments, &argument) && (table->top->shows_paths || name.size == 0))
        name = argument;
    int result = buffer_assign(&table->words, name.size > 0 ? name : SLICE("(no name)"));
    while (result == 0 && cmdline_next(&arguments, &argument)) {
        result = buffer_append(&table->words, SLICE(" "));
        if (result == 0)
            result = buffer_append(&table->words, argument);
    }
    screen_keep_error(&table->canvas->screen, result);
    return buffer_slice(&table->words);
}

static void draw_name(struct table *table, const struct listing_line *line, size_t spare)
{
    struct canvas *canvas = table->canvas;
    int64_t kind = line->row->fields[FIELD_KIND];
    canvas_print(canvas, "%s",
                 kind != ROW_PROCESS                           ? (line->is_open ? " - " : " + ")
                 : line->is_member                             ? "     "
                 : table->top->options.grouping != ROW_PROCESS ? "   "
                                                               : " ");
    size_t width = canvas_room(canvas) - MIN(spare, canvas_room(canvas));
    if (kind == ROW_CGROUP)
        canvas_path(canvas, row_text(line->row, ROW_TEXT_NAME), width);
    else
        canvas_text(canvas, command_of(table, line->row), width);
}

static void draw_line(struct table *table, const struct listing_line *line)
{
    struct canvas *canvas = table->canvas;
    bool is_chosen = line == top_chosen(table->top) && !table->top->is_batch;
    canvas->style = is_chosen ? CANVAS_CHOSEN : CANVAS_PLAIN;
    for (enum column i = 0; i < COLUMN_NAME; i++)
        if (table->is_shown[i])
            canvas_print(canvas, "%*s ", (int)table->widths[i],
                         column_format(i, line->cells[i]).text);
    bool has_history = is_chosen && canvas_room(canvas) >= LEAST_NAME_WIDTH + RECENT_BARS;
    draw_name(table, line, has_history ? RECENT_BARS + 1 : 0);
    if (is_chosen)
        canvas_pad_to(canvas, canvas->columns - (has_history ? RECENT_BARS : 0));
    canvas->style = CANVAS_PLAIN;
    if (has_history)
        recent_draw(&table->recent, canvas);
    canvas_end_line(canvas);
}

static void draw_details(struct table *table, const struct row *row)
{
    struct canvas *canvas = table->canvas;
    const struct recent *recent = &table->recent;
    if (recent->low != recent->high)
        canvas_print(canvas, "%s to ", SIZE_TEXT(recent->low));
    if (recent->high != ROW_UNKNOWN && recent->length_ns > 0)
        canvas_print(canvas, "%s in the last %s  ", SIZE_TEXT(recent->high),
                     DURATION_TEXT(recent->length_ns));
    int64_t id =
        row->fields[FIELD_KIND] == ROW_CGROUP ? (int64_t)row->id : row->fields[FIELD_IN_CGROUP];
    const struct row *cgroup = id < 0 ? NULL : instant_row(&table->top->now.instant, (uint64_t)id);
    canvas->style = CANVAS_FAINT;
    if (cgroup)
        canvas_path(canvas, row_text(cgroup, ROW_TEXT_NAME), SIZE_MAX);
}

static void scroll_to_chosen(struct top *top)
{
    size_t count = top->listing.lines.count;
    top->first_line = MIN(top->first_line, count - MIN(count, top->page_lines));
    top->first_line = MIN(top->first_line, top->chosen_line);
    if (top->chosen_line - top->first_line >= top->page_lines)
        top->first_line = top->chosen_line + 1 - top->page_lines;
}

int top_draw_table(struct top *top, struct canvas *canvas, size_t lines)
{
    CLEANUP(table_done) struct table table = {.top = top, .canvas = canvas};
    const struct listing_line *chosen = top_chosen(top);
    size_t count = top->listing.lines.count;
    if (lines < 3)
        return 0;
    int result = chosen && !top->is_batch ? recent_read(&top->past, top->now.instant.number,
                                                        chosen->row->id, &table.recent)
                                          : 0;
    if (result < 0)
        return result;
    top->page_lines = lines - (top->is_batch && count < lines ? 1 : 2);
    scroll_to_chosen(top);
    choose_columns(&table);
    draw_head(&table);

    size_t shown = MIN(count - top->first_line, top->page_lines);
    for (size_t i = 0; i < shown; i++)
        draw_line(&table, &top->listing.lines.items[top->first_line + i]);
    for (size_t i = shown; i < top->page_lines && !top->is_batch; i++)
        canvas_end_line(canvas);
    if (top->is_batch && shown < count)
        canvas_print(canvas, "and %zu more, which --all lists", count - shown);
    else if (!top->is_batch && chosen)
        draw_details(&table, chosen->row);
    if (!top->is_batch || shown < count)
        canvas_end_line(canvas);
    return 0;
}
