// Gives subjects their verdicts. docs/leaks.md has the rules.
#pragma once

#include "history/group/group.h"

struct history;
struct process_history;

// The one judge of growth: each metric that the table lets leak, by its shape alone. The rules for
// each kind of subject then dismiss some of those leaks, and explain the others.
MUST_CHECK int leak_judge(const struct history *history, struct subject *subject);

// These take a leak off the list, so that the next one has its index. A dismissed one is noted.
MUST_CHECK int leak_dismiss(struct verdict *verdict, size_t index, enum look_alike as);
void leak_drop(struct verdict *verdict, size_t index);

// Works out the verdict's rate and size from the leaks that are left.
void leak_sum_up(const struct history *history, struct subject *subject);

// How much another metric, of any subject, rose while a leak grew.
static inline int64_t rise_during(const struct leak *leak, const struct subject *subject,
                                  enum metric metric)
{
    return subject_rise(subject, metric, leak->growth.start_ns, leak->growth.end_ns);
}

MUST_CHECK int judge_process(const struct history *history, struct process_history *process);

// By its shape, with no regard to its members.
MUST_CHECK int judge_group_alone(const struct history *history, struct group *group);

// The groups and the machine, once the processes have been judged.
MUST_CHECK int judge_groups_and_machine(struct history *history);
