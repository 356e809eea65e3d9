// Every live process: takes a frame's files and notes, and works out what changed.
#pragma once

#include "base/failure.h"
#include "engine/process_lookup.h"
#include "engine/sink.h"

struct task_parse;

struct process_table *process_table_new(const struct manifest *manifest, struct failure *failure);
void process_table_free(struct process_table *table);

// A file of a process, a thread, a descriptor or cpufreq. -EINVAL, with `error`, if malformed.
// `ready` is the parse of `bytes`, or NULL.
MUST_CHECK int process_table_file(struct process_table *table, const struct file_id *id,
                                  struct slice bytes, const struct task_parse *ready,
                                  struct parse_error *error);
MUST_CHECK int process_table_note(struct process_table *table, const struct frame_note *note);

// For the key frame after a reboot, in which a pid and a start time may both recur.
void process_table_end_all(struct process_table *table);

// Fills in the process part of `sample`, which holds until process_table_end_frame.
MUST_CHECK int process_table_commit(struct process_table *table, struct frame_changes *sample);

// After the sink has had the sample, and for a frame that is aborted.
void process_table_end_frame(struct process_table *table);
