// Holds every subject of a recording against budgets, those that the history forgets included.
#pragma once

#include "history/history.h"
#include "report/check/budget.h"

#define CHECK_WORST 5

enum measured {
    MEASURED_PROCESS, // with an empty label, one that is unknown
    MEASURED_TOGETHER,
    MEASURED_CGROUP,
    MEASURED_DESCENDANT, // one of COMMAND's, or itself
};

// One subject's figure. It outlives the subject.
struct measurement {
    enum measured of;
    struct process_label label; // of a cgroup, the end of its path
    double value;
    uint64_t ts_ns;
    const char *remark; // may be NULL
};

enum outcome {
    OUTCOME_KEPT,
    OUTCOME_BROKEN,
    OUTCOME_NO_MATCH, // this and the rest are undecided
    OUTCOME_NOT_RECORDED,
    OUTCOME_UNSEEN_PEAK,
    OUTCOME_NO_BASELINE,
    OUTCOME_DAMAGED,
};

struct budget_result {
    struct budget budget;
    const struct budget_result *baseline; // NULL unless the budget is relative
    double limit;                         // above this it is broken,
    double surely_below; // and up to this kept; they differ if the baseline's figure is in doubt
    const struct group *together;
    enum outcome outcome; // once the check is finished
    uint64_t matched;
    uint64_t measured;
    uint64_t unmeasured; // though it could have had the figure
    uint64_t over;
    double kills;
    struct measurement worst[CHECK_WORST];
    size_t worst_count;
    struct measurement unseen;  // a peak that a match may have had; its value is 0 for none
    struct measurement lacking; // the first match whose missing figure rules out a pass
    bool has_lacking;
    int64_t largest_match;  // RSS
    int64_t largest_other;  // of the processes that do not match; -1 if there is none
    double recorded_cpu_ns; // of all processes
};

// Starts zeroed, and must not move.
struct check {
    struct history history;
    LIST(struct budget_result *) results;
};

void check_done(struct check *check);
MUST_CHECK int check_add(struct check *check, const struct budget *budget);

// Before the sink is used. The baseline is a finished check of the same budgets, and is borrowed.
void check_set_baseline(struct check *check, const struct check *baseline);

// Once the budgets are added.
struct sink check_sink(struct check *check);

// Once the sink is finished.
void check_finish(struct check *check);

// What is held to the limit: the worst figure, or the number of kills.
double budget_result_figure(const struct budget_result *result);

static inline bool outcome_is_decided(enum outcome outcome)
{
    return outcome == OUTCOME_KEPT || outcome == OUTCOME_BROKEN;
}
