// Picks the lines that tell of kills out of a log, and says where each report begins.
#pragma once

#include "parsers/logs/kill_line.h"

enum line_role {
    LINE_IGNORED,
    LINE_BEGINS, // a report, and so ends the one before
    LINE_CONTINUES,
};

// Starts zeroed, but for `kernel_only`.
struct kill_splitter {
    // For /dev/kmsg as it is written: what programs wrote there is ignored, and so is a part of a
    // report whose start was not seen.
    bool kernel_only;

    bool is_open;
    enum kill_line_kind reached; // the furthest in the report's order
    bool is_of_cgroup;
    bool is_of_machine;
    bool is_group;
    int32_t victim;
    struct log_time time; // of the last line that had one
};

/*@ requires sound(line->rest);
    assigns *splitter; */
enum line_role kill_splitter_place(struct kill_splitter *splitter, const struct kill_line *line);

// Parses a line, which may have its newline, and places it.
/*@ requires readable(text);
    assigns *splitter, *line; */
enum line_role kill_splitter_take(struct kill_splitter *splitter, struct slice text,
                                  struct kill_line *line);
