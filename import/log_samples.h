// Cuts a home-made log into samples.
#pragma once

#include "base/idmap.h"
#include "import/import_file.h"
#include "parsers/logs/sample_line.h"

#define UNKNOWN_PID 4194304 // one above the highest that Linux gives

// A row of a table or a copy of a file, as the bytes of a frame's file.
struct sample_part {
    enum file_kind kind;
    int32_t pid;
    size_t offset;
    size_t size;
    uint64_t name_hash; // 0 if unknown
    int64_t rss_kb;
};

struct log_sample {
    struct log_time time; // zeroed if it has none
    LIST(struct sample_part) parts;
    struct buffer bytes;
    struct top_memory memory;
    size_t tables;
    size_t rows;
    uint64_t task_count; // as top states it, else 0
    size_t repeats;      // of a table or a file under one time
    bool is_cut;         // the log ends inside it
};

// Starts zeroed, but for `import`, `has_kills` and `lines.file`.
struct log_samples {
    struct import *import;
    bool has_kills; // and so lines of a system's log
    struct line_reader lines;
    struct cursor block;
    struct sample_scanner scanner;
    struct buffer clean;
    struct sample_line line;
    bool has_line; // that begins the next sample
    bool has_ended;
    int damage;

    struct log_time day;  // pidstat's
    bool times_follow;    // their samples
    bool has_time_line;   // in this sample
    bool has_sample;      // before this one
    struct idmap seen;    // the kinds of part that each pid has in this sample
    struct buffer copied; // the open file
    struct sample_part copy;
    bool copy_has_size;
    bool has_rss;
    bool is_in_table;
    size_t unread_lines; // since its last row
    size_t bad_rows;     // such lines that another row followed

    struct log_sample sample;
};

// Gives 1 with the next sample in `samples->sample`, or 0 at the end.
MUST_CHECK int log_samples_next(struct log_samples *samples);
void log_samples_done(struct log_samples *samples);

static inline bool log_time_is_known(const struct log_time *time)
{
    return time->has_clock || time->has_epoch;
}
