// What a run saw and what it could not use.
#pragma once

#include "frame/file_id.h"
#include "parsers/parse_error.h"

struct ftrace_totals {
    uint64_t events;
    uint64_t kills;
    uint64_t lost_events;
    uint64_t losses; // gaps, whether or not the kernel gave their size
    uint64_t bad_pages;
    uint64_t bad_records;
    uint64_t bad_lines;
    uint64_t unknown_events; // records whose format file is missing
    uint64_t rss_unknown_members;
    uint64_t rss_negative_sizes;
    uint64_t rss_unknown_owners;
};

struct engine_stats {
    uint64_t frames;
    uint64_t samples;
    uint64_t processes; // ever seen
    uint64_t live_processes;
    uint64_t skipped_ticks;
    uint64_t kills; // signs of one, from any source: a kill may count more than once
    uint64_t denied[FILE_KIND_COUNT]; // reads refused for want of permission
    uint64_t unreadable_files;        // for any other reason, size included
    char first_unreadable_path[FILE_PATH_SIZE];
    int first_unreadable_error;
    uint64_t malformed_files;
    char first_malformed_path[FILE_PATH_SIZE];
    struct parse_error first_malformed_error;
    struct ftrace_totals ftrace;
};
