// Holds every process of a recording against budgets, those that the history forgets included.
#pragma once

#include "history/history.h"
#include "report/check/budget.h"

#define AUDIT_WORST 5

// One process's figure. It outlives the profile.
struct measurement {
    double value;
    uint64_t ts_ns;
    const char *remark; // may be NULL
    int32_t pid;        // 0 for a victim that is unknown
    size_t name_size;
    char name[PROCESS_HISTORY_NAME_BYTES];
};

enum outcome {
    OUTCOME_KEPT,
    OUTCOME_BROKEN,
    OUTCOME_NO_MATCH,
    OUTCOME_NOT_RECORDED,
};

struct budget_result {
    struct budget budget;
    enum outcome outcome; // once the audit is finished
    uint64_t matched;
    uint64_t measured;
    uint64_t unmeasured; // though it could have had the figure
    uint64_t over;
    double total; // which is what a budget of kills limits
    struct measurement worst[AUDIT_WORST];
    size_t worst_count;
    struct measurement gap; // the first process whose missing figure rules out a pass
    bool has_gap;
};

// Starts zeroed.
struct check {
    struct history history;
    LIST(struct budget_result) tallies;
};

void check_done(struct check *check);
MUST_CHECK int check_add(struct check *check, const struct budget *budget);

// Once the budgets are added.
struct sink check_sink(struct check *check);

// Once the sink is finished.
void check_finish(struct check *check);
