// What the processes of a group, or of the machine, did while one of its metrics grew.
#pragma once

#include "history/history.h"

// Gives each group that has a leak the lists that the rest of this file reads, so that ruling on it
// takes no time for others' processes.
MUST_CHECK int members_list(struct history *history);

struct members {
    struct process_history *const *items;
    size_t count;
};

// `group` is NULL for the machine.
struct members members_of(const struct history *history, const struct group *group);

struct member_growth {
    size_t count;     // of the processes that were there during that time
    size_t recorders; // among them

    // Those that have a leak of that metric.
    size_t leakers;
    int64_t leaked;
    const struct process_history *top_leaker;

    // Those that were there all the time, are judged, and rose throughout.
    int64_t lasting_rise;
    int64_t top_rise;
    const struct process_history *top_riser;

    int64_t rise; // of them all
};

// `metric` is one of a process.
struct member_growth members_during(const struct history *history, const struct group *group,
                                    const struct leak *leak, enum metric metric);

// One of those that came during the leak and stayed, of the name that gained most; NULL for none.
const struct process_history *members_typical_newcomer(const struct group *group,
                                                       const struct leak *leak);
