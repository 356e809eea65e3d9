// Every counter value as one flat row, for the JSON and CSV exports.
#pragma once

#include "engine/sink.h"

#define NO_ID (-1)

struct counter_row {
    uint64_t ts_ns;
    int32_t pid; // NO_ID for the machine's
    int32_t tid; // NO_ID unless it is a thread's
    int32_t cpu; // NO_ID unless it is a CPU's
    struct slice name;
    const char *counter;
    int64_t value;
    bool from_ftrace;
    uint64_t read_ns; // not 0 if the value was read earlier than ts_ns
};

struct row_writer {
    int (*write)(void *context, const struct counter_row *row);
    void *context;
};

MUST_CHECK int rows_of_machine(struct row_writer writer, const struct frame_changes *sample);
MUST_CHECK int rows_of_process(struct row_writer writer, const struct frame *frame,
                               const struct process *process);
struct counter_row row_of_derived(const struct derived_counter *derived);
