// Every counter value as one flat row, for the JSON and CSV exports.
#pragma once

#include "engine/sink.h"

#define NO_ID (-1)

struct counter_row {
    uint64_t ts_ns;
    int32_t pid;             // NO_ID unless it is a process's
    int32_t tid;             // NO_ID unless it is a thread's
    int32_t cpu;             // NO_ID unless it is a CPU's
    const char *subject_key; // "cgroup" or "mount" if `name` is the path of one; else NULL
    struct slice name;
    const char *counter;
    int64_t value;
    bool is_unset; // a limit was lifted, so there is no value
    const char *source;
    uint64_t read_ns; // not 0 if the value was read earlier than ts_ns
};

struct row_writer {
    int (*write)(void *context, const struct counter_row *row);
    void *context;
    uint64_t trace_level;
};

// The machine, cgroups and mounts.
MUST_CHECK int rows_of_other_subjects(struct row_writer writer, const struct frame_changes *sample);
MUST_CHECK int rows_of_process(struct row_writer writer, const struct frame *frame,
                               const struct process *process);
MUST_CHECK int row_of_derived(struct row_writer writer, const struct derived_counter *derived);
