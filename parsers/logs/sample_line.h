// One line of a home-made log: what a loop of date, ps, top, pidstat, cat and grep leaves, in any
// mixture.
#pragma once

#include "parsers/logs/table_rows.h"
#include "parsers/logs/top_summary.h"

enum sample_line_kind {
    SAMPLE_LINE_OTHER,
    SAMPLE_LINE_TIME,      // from date
    SAMPLE_LINE_TOP_CLOCK, // a time that stands inside a sample or at its start
    SAMPLE_LINE_DAY,       // pidstat's first
    SAMPLE_LINE_TOP_MEMORY,
    SAMPLE_LINE_TOP_TASKS,
    SAMPLE_LINE_HEADER, // of a table that has sizes
    SAMPLE_LINE_ROW,
    SAMPLE_LINE_COPIED, // of a file of /proc
};

enum copied_file {
    COPIED_NONE,
    COPIED_STATUS,
    COPIED_MEMINFO,
    COPIED_SMAPS,
    COPIED_ROLLUP,
};

// The slices point into the line.
struct sample_line {
    enum sample_line_kind kind;
    struct log_time time; // also of a row or a copied line that has one before it
    struct top_memory memory;
    uint64_t task_count;
    struct process_row row;

    enum copied_file file;
    bool begins_file;
    int32_t pid;       // 0 unless a path or this line tells it
    struct slice key;  // without its colon; empty for the first line of a mapping
    struct slice text; // after the key
};

// Starts zeroed.
struct sample_scanner {
    struct table_columns columns; // of the last header
    bool rows_are_threads;        // and nothing tells of which process
    enum copied_file file;        // that is open
    int32_t named_pid;            // by the last path
    uint64_t first_key;           // of that file: its hash, or the address of its first mapping
};

/*@ requires sound(text);
    assigns *scanner, *out; */
void sample_line_parse(struct sample_scanner *scanner, struct cursor text, struct sample_line *out);
