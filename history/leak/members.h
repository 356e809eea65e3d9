// What the processes of a group, or of the machine, did while one of its metrics grew.
#pragma once

#include "history/history.h"

struct member_growth {
    size_t count;     // of the processes that were there during that time
    size_t recorders; // among them

    // Those that have a leak of that metric.
    size_t leakers;
    int64_t leaked;
    const struct process_history *top_leaker;

    // Those that were there all the time, and are judged.
    int64_t lasting_rise;
    int64_t top_rise;
    const struct process_history *top_riser;

    int64_t rise; // of them all
};

// `group` is NULL for the machine. `metric` is one of a process.
struct member_growth members_during(const struct history *history, const struct group *group,
                                    const struct leak *leak, enum metric metric);

// The last to have been born of those that were there at the leak's end; NULL for none.
const struct process_history *members_youngest(const struct history *history,
                                               const struct group *group, const struct leak *leak);
