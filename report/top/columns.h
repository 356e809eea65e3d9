// The figures that `top` has for each line.
#pragma once

#include "report/journal/instant.h"

#define CELL_UNKNOWN INT64_MIN

// From left to right.
enum column {
    COLUMN_PID,
    COLUMN_PROCESSES,
    COLUMN_UID,
    COLUMN_STATE,
    COLUMN_CPU,
    COLUMN_MEMORY,
    COLUMN_GROWTH,
    COLUMN_LIMIT,
    COLUMN_STALLED,
    COLUMN_ANON,
    COLUMN_PSS,
    COLUMN_SWAP,
    COLUMN_THREADS,
    COLUMN_FDS,
    COLUMN_NAME, // takes the rest of the line, and has no figure
    COLUMN_COUNT
};

enum cell_type {
    CELL_NUMBER,
    CELL_LETTER,
    CELL_SIZE,
    CELL_SIZE_CHANGE, // since the sample before
    CELL_TIME_SHARE,  // of the time since then, in millionths
    CELL_MEMBERS,     // counts processes
    CELL_NAME,
};

struct column_info {
    const char *word; // for --sort
    const char *title;
    unsigned width;
    enum cell_type type;
    enum row_field field;
    unsigned rank; // on a narrow screen, the highest are left out
    bool ascends;
    bool sums; // a group's is the sum of its processes'
};

extern const struct column_info column_table[COLUMN_COUNT];

// The row's own figure, or CELL_UNKNOWN.
int64_t column_value(enum column column, const struct instant *instant, const struct row *row);

struct cell {
    char text[24];
};

struct cell column_format(enum column column, int64_t value);
