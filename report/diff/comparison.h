// What differs between the start and end of one recording, or between the ends of two.
#pragma once

#include "report/diff/group_changes.h"

enum change_kind {
    CHANGE_GREW,
    CHANGE_SHRANK,
    CHANGE_APPEARED,
    CHANGE_VANISHED,
    CHANGE_NONE, // in RSS and swap together
    CHANGE_KIND_COUNT
};

// A process at one moment.
struct state {
    const struct process_history *process; // NULL if it did not exist
    bool is_first;                         // the process's first figures, not its last
};

struct change {
    enum change_kind kind;
    struct state before;
    struct state after;
    mapping_changes mappings;
};

struct comparison {
    const struct history *before;
    const struct history *after; // may be the same
    LIST(struct change) changes; // from the most grown to the most shrunk
    group_changes groups;
    int64_t rss_before;
    int64_t rss_after;
    bool has_machine;
    int64_t machine_before; // in use
    int64_t machine_after;
    int64_t command_peak_before; // by COMMAND's resource usage; 0 if unknown, or in one recording
    int64_t command_peak_after;
};

// `comparison` starts zeroed, and borrows from the finished histories. Within one history a
// process is matched with itself; across two, with one of the same name and arguments.
MUST_CHECK int comparison_build(struct comparison *comparison, const struct history *before,
                                const struct history *after);
void comparison_done(struct comparison *comparison);

// 0 if the process did not exist.
int64_t state_value(struct state state, enum metric metric);

// The highest RSS up to that moment.
int64_t state_peak(struct state state);

// False if it was not recorded on a side where the process exists.
bool change_knows(const struct change *change, enum metric metric);
int64_t change_in(const struct change *change, enum metric metric);

// The later of its two processes.
const struct process_history *change_process(const struct change *change);
