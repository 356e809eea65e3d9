// The frequencies of each CPU: the table that Perfetto's cpu_freq_indices point into. It is fixed
// once between key frames, from sysfs and from the time_in_state files of that frame.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "engine/machine_view.h"
#include "frame/file_id.h"

// Starts zeroed.
struct frequencies {
    struct idmap arrived; // the open frame's sysfs lists, by CPU and kind
    struct idmap cpus;
    bool fixed;
    LIST(struct cpu_frequencies) view;
    LIST(uint32_t) policies; // the first CPU of each run of equal sysfs lists
};

void frequencies_done(struct frequencies *table);

MUST_CHECK int frequencies_file(struct frequencies *table, const struct file_id *id,
                                struct slice bytes, struct parse_error *error);

// Starts a new table on a key frame, and takes in the frame's sysfs lists unless it is fixed.
MUST_CHECK int frequencies_commit(struct frequencies *table, bool is_key);
void frequencies_abort(struct frequencies *table);

// The first CPU of the nth policy; n itself where sysfs does not tell.
uint32_t frequencies_policy(const struct frequencies *table, uint32_t n);

// Before the table is fixed, adds a frequency that it lacks.
MUST_CHECK int frequencies_add(struct frequencies *table, uint32_t cpu, uint32_t khz);

// Gives an empty view if the table is fixed already or still empty.
MUST_CHECK int frequencies_fix(struct frequencies *table, uint64_t cpu_count,
                               struct frequency_table_view *view);

// From 1, over all CPUs' lists laid end to end; 0 if it is not there.
uint32_t frequencies_index(const struct frequencies *table, uint32_t cpu, uint32_t khz);
