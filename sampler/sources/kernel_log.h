// The kernel's reports of kills, from /dev/kmsg. Nothing else of the log is kept.
#pragma once

#include "parsers/logs/kill_splitter.h"
#include "sampler/sources/recorded.h"

struct kernel_log_source {
    int fd;
    bool is_device; // else a plain file or a pipe of such records
    bool lost_records;
    struct kill_splitter splitter;
    struct buffer input;  // from the start of a line that is not whole yet
    struct buffer report; // lines that wait for the kill
    bool report_is_whole;
    struct buffer ready;
};

// Skips what was logged before. Gives a negative errno, with `fd` -1, if it cannot be read.
int kernel_log_source_open(const char *path, struct kernel_log_source *log);
void kernel_log_source_done(struct kernel_log_source *log);

// Reads what has come. True if a kill now waits to be sent.
bool kernel_log_source_read(struct kernel_log_source *log, struct recorded *recorded,
                            struct source_frame *frame);

// Once in a frame, after reading. With `is_last`, also sends a report that is not whole.
void kernel_log_source_send(struct kernel_log_source *log, struct recorded *recorded, bool is_last,
                            struct source_frame *frame);
