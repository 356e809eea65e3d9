#include "report/table.h"

#include "base/name_match.h"
#include "parsers/cmdline.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define GAP 2
#define LEAST_NAME_END 18

void table_done(struct table *table)
{
    for (size_t i = 0; i < table->rows.count; i++)
        buffer_done(&table->rows.items[i].name);
    free(table->rows.items);
}

// NULL after an error.
static struct table_row *last_row(struct table *table)
{
    assert(table->screen->error < 0 || table->rows.count > 0);
    return table->screen->error < 0 ? NULL : &table->rows.items[table->rows.count - 1];
}

void table_add_row(struct table *table, enum row_kind kind, struct slice name)
{
    screen_keep_error(table->screen, LIST_PUSH(&table->rows, (struct table_row){.kind = kind}));
    table_extend_name(table, name);
}

void table_extend_name(struct table *table, struct slice bytes)
{
    struct table_row *row = last_row(table);
    if (row)
        screen_keep_error(table->screen, buffer_append(&row->name, bytes));
}

void table_add_cell(struct table *table, const char *format, ...)
{
    struct table_row *row = last_row(table);
    if (!row)
        return;
    assert(row->cell_count < TABLE_COLUMNS && table->heads[row->cell_count]);
    struct words *cell = &row->cells[row->cell_count++];
    va_list values;
    va_start(values, format);
    vsnprintf(cell->text, sizeof cell->text, format, values);
    va_end(values);
}

void table_add_process(struct table *table, const struct process_history *process)
{
    struct slice name = process_history_name(process);
    struct slice arguments = buffer_slice(&process->arguments);
    struct slice argument;
    // The kernel cuts its name short, and a server may write its role after it.
    if (cmdline_next(&arguments, &argument) && slice_starts_with(program_base_name(argument), name))
        name = program_base_name(argument);
    table_add_row(table, ROW_NAME, name.size > 0 ? name : SLICE("(no name)"));
    for (bool is_first = true; cmdline_next(&arguments, &argument); is_first = false) {
        // Of a script's path, the end says most.
        struct slice base = program_base_name(argument);
        bool may_be_script = is_first && slice_starts_with(argument, SLICE("/")) && base.size > 0;
        table_extend_name(table, SLICE(" "));
        table_extend_name(table, may_be_script ? base : argument);
    }
    if (pid_is_real(process->pid))
        table_add_cell(table, "%" PRId32, process->pid);
    else
        table_add_cell(table, "%s", "");
}

void table_add_group(struct table *table, const struct group *group)
{
    enum subject_kind kind = group->subject.kind;
    bool is_path = kind == SUBJECT_CGROUP && group->label.size == 0;
    table_add_row(table, is_path ? ROW_PATH : ROW_NAME,
                  buffer_slice(group->label.size > 0 ? &group->label : &group->subject.name));
    if (kind == SUBJECT_TREE)
        table_extend_name(table, SLICE(" and descendants"));
    else if (kind == SUBJECT_NAME && group->process_count > 1)
        table_extend_name(table, SLICE(", all"));
}

struct layout {
    size_t name_end;
    size_t widths[TABLE_COLUMNS]; // 0 for a column that is left out
};

static size_t indent_of(const struct table_row *row)
{
    return row->kind == ROW_SUBPATH || row->kind == ROW_NOTE ? 4 : 2;
}

static struct layout lay_out(struct table *table)
{
    struct layout layout = {.name_end = strlen(table->title)};
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        size_t end = indent_of(row) + screen_measure(table->screen, buffer_slice(&row->name));
        if (row->kind != ROW_NOTE)
            layout.name_end = MAX(layout.name_end, end);
        for (size_t column = 0; column < row->cell_count; column++)
            layout.widths[column] = MAX(layout.widths[column], strlen(row->cells[column].text));
    }
    size_t room = screen_columns(table->screen);
    for (size_t column = 0; column < TABLE_COLUMNS; column++) {
        if (layout.widths[column] == 0)
            continue;
        layout.widths[column] = MAX(layout.widths[column], strlen(table->heads[column]));
        room -= MIN(room, GAP + layout.widths[column]);
    }
    room = MAX(room, MAX(LEAST_NAME_END, strlen(table->title)));
    layout.name_end = MIN(layout.name_end, room);
    return layout;
}

// `row` is NULL for the heads.
static void show_cells(struct table *table, const struct layout *layout,
                       const struct table_row *row)
{
    size_t end = layout->name_end;
    for (size_t column = 0; column < TABLE_COLUMNS; column++) {
        size_t width = layout->widths[column];
        if (width == 0)
            continue;
        const char *text = row ? row->cells[column].text : table->heads[column];
        end += GAP + width;
        if (!text[0])
            continue;
        screen_pad_to(table->screen, end - (table->heads[column][0] ? strlen(text) : width));
        screen_styled(table->screen, row ? STYLE_PLAIN : STYLE_FAINT, "%s", text);
    }
    screen_print(table->screen, "\n");
}

void table_show(struct table *table)
{
    struct screen *screen = table->screen;
    if (table->rows.count == 0 || screen->error < 0)
        return;
    struct layout layout = lay_out(table);
    if (screen->lines > 0)
        screen_print(screen, "\n");
    screen_styled(screen, STYLE_TITLE, "%s", table->title);
    show_cells(table, &layout, NULL);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        struct slice name = buffer_slice(&row->name);
        screen_pad_to(screen, indent_of(row));
        if (row->kind == ROW_NOTE) {
            screen_wrapped(screen, STYLE_FAINT, name, indent_of(row));
            continue;
        }
        (row->kind == ROW_NAME ? screen_text : screen_path)(screen, name,
                                                            layout.name_end - indent_of(row));
        show_cells(table, &layout, row);
    }
}
