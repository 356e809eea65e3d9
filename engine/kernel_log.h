// The kernel's log, and anybody's log that is given as input, to kills.
#pragma once

#include "engine/sink.h"

struct kernel_log;

struct kernel_log *kernel_log_new(const struct manifest *manifest, const struct sink *sink);
void kernel_log_free(struct kernel_log *log);

// FILE_KERNEL_LOG or FILE_LOG_TEXT.
MUST_CHECK int kernel_log_file(struct kernel_log *log, enum file_kind kind, struct slice bytes);

// The kill sources that a log given as input has been searched for.
uint32_t kernel_log_sources(const struct kernel_log *log);

// Tells the sink of the frame's kills, at the frame's time. After the sink has had the sample.
MUST_CHECK int kernel_log_commit(struct kernel_log *log, const struct frame *frame);
void kernel_log_abort(struct kernel_log *log);
