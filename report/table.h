// A table of names with figures to their right. Each column is as wide as its content, one that no
// row fills is left out, and the names get the rest of the screen.
#pragma once

#include "report/screen.h"
#include "report/words.h"

#define TABLE_COLUMNS 8

enum row_kind {
    ROW_NAME,
    ROW_PATH,    // cut at its start
    ROW_SUBPATH, // the same, under the row before
    ROW_NOTE,    // under the row before, with no cells
};

struct table_row {
    enum row_kind kind;
    struct buffer name;
    struct words cells[TABLE_COLUMNS];
    size_t cell_count;
};

// Starts zeroed, but for the first three members. Errors stick in the screen.
struct table {
    struct screen *screen;
    const char *title;
    const char *heads[TABLE_COLUMNS]; // a column whose head is "" holds remarks, set flush left
    LIST(struct table_row) rows;
};

void table_done(struct table *table);

void table_add_row(struct table *table, enum row_kind kind, struct slice name);

// A row for a process, under its name and arguments, with its pid as the first cell.
void table_add_process(struct table *table, const struct process_history *process);

// A row for a group, under the name that people know it by.
void table_add_group(struct table *table, const struct group *group);

// These add to the last row.
void table_extend_name(struct table *table, struct slice bytes);
PRINTF_LIKE(2, 3) void table_add_cell(struct table *table, const char *format, ...);

// After an empty line, unless it opens the screen. A table without rows shows nothing.
void table_show(struct table *table);
