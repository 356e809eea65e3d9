// Follows a log for its reports of kills, and keeps nothing else of it.
#pragma once

#include "parsers/logs/kill_splitter.h"
#include "sampler/sources/recorded.h"

#include <sys/stat.h>

struct log_follower {
    enum file_kind kind; // FILE_KERNEL_LOG, or FILE_LOG_TEXT for the killers in user space
    const char *path;
    int fd;
    struct stat file; // the kernel's device, a plain file or a pipe
    bool lost_records;
    struct kill_splitter splitter;
    struct buffer input;  // from the start of a line that is not whole yet
    struct buffer report; // lines that wait for the kill
    bool report_is_whole;
    struct buffer ready;
};

// Skips what was logged before. Gives a negative errno, with `fd` -1, if it cannot be read.
int log_follower_open(const char *path, enum file_kind kind, struct log_follower *log);
void log_follower_done(struct log_follower *log);

// Reads what has come. True if a kill now waits to be sent.
bool log_follower_read(struct log_follower *log, struct recorded *recorded,
                       struct source_frame *frame);

// Once in a frame, after reading. With `is_last`, also sends a report that is not whole.
void log_follower_send(struct log_follower *log, struct recorded *recorded, bool is_last,
                       struct source_frame *frame);
