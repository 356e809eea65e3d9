// The header of a table of processes, by procps, busybox, toybox or Android.
#pragma once

#include "parsers/cursor.h"
#include "parsers/logs/process_row.h"

#define TABLE_MAX_COLUMNS 64
#define TABLE_MOST_TIME_WORDS 7 // before a header or a row

enum table_column_kind {
    COLUMN_WORD, // of no interest
    COLUMN_PID,
    COLUMN_THREAD,
    COLUMN_COUNT,   // gives its figure if it is a number
    COLUMN_SIZE,    // gives its figure
    COLUMN_SHARED,  // the part of the RSS that is not anonymous
    COLUMN_PERCENT, // only checked
    COLUMN_POLICY,
    COLUMN_STATE,
    COLUMN_STARTED, // one, two or five words
    COLUMN_TEXT,    // a name or a command line
};

struct table_column {
    enum table_column_kind kind;
    enum row_figure figure;
    size_t offset; // of its heading in the line
};

enum table_tool {
    TOOL_PS,
    TOOL_TOP,
    TOOL_PIDSTAT,
};

struct table_columns {
    size_t count;
    struct table_column at[TABLE_MAX_COLUMNS];
    enum table_tool tool;
    bool has_times;   // before each row
    bool has_threads; // so that a pid comes once for each
    uint32_t figures; // a bit for each row_figure
};

// Whether the line is a header: it has PID, and no word that could not be a heading.
/*@ requires sound(line);
    assigns *out; */
bool table_columns_parse(struct cursor line, struct table_columns *out);
