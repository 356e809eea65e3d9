#include "history/process_index.h"

#include "history/amount.h"
#include "history/group/membership.h"
#include "history/history.h"
#include "history/leak/judge.h"

#include <stdlib.h>

struct owners {
    struct process_history *by_age[PROCESS_INDEX_OWNERS];
};

enum merit {
    MERIT_RECENCY, // ftrace events lag, and a process may come back
    MERIT_LEAK,
    MERIT_PEAK,
    MERIT_CPU,
    MERIT_COUNT
};

#define KEPT_FOR_EACH_MERIT (PROCESS_INDEX_MAX_DEPARTED / 2 / MERIT_COUNT)

struct candidate {
    struct process_history *process;
    int64_t merit;
};

void process_index_done(struct process_index *index)
{
    for (size_t i = 0; i < index->list.count; i++)
        process_history_free(index->list.items[i]);
    free(index->list.items);
    idmap_clear(&index->owners, NULL);
}

struct process_history *process_index_add(struct process_index *index, int32_t pid)
{
    struct owners *owners = idmap_obtain(&index->owners, (uint32_t)pid, sizeof *owners);
    struct process_history *process = owners ? calloc(1, sizeof *process) : NULL;
    if (!process || LIST_PUSH(&index->list, process) < 0) {
        free(process);
        return NULL;
    }
    process->pid = pid;
    *owners = (struct owners){{process, owners->by_age[0]}};
    return process;
}

struct process_history *process_index_owner(const struct process_index *index, int32_t pid,
                                            size_t age)
{
    const struct owners *owners = idmap_find(&index->owners, (uint32_t)pid);
    return owners ? owners->by_age[age] : NULL;
}

void process_index_swap_owners(struct process_index *index, int32_t pid)
{
    struct owners *owners = idmap_find(&index->owners, (uint32_t)pid);
    if (owners)
        *owners = (struct owners){{owners->by_age[1], owners->by_age[0]}};
}

static void forget(struct process_index *index, struct process_history *process)
{
    if (index->on_evict)
        index->on_evict(index->context, process);
    membership_release(process);
    struct owners *owners = idmap_find(&index->owners, (uint32_t)process->pid);
    if (owners) {
        for (size_t age = 0; age < PROCESS_INDEX_OWNERS; age++)
            if (owners->by_age[age] == process)
                owners->by_age[age] = NULL;
        if (!owners->by_age[0] && !owners->by_age[1])
            idmap_remove(&index->owners, owners);
    }
    process_history_free(process);
    index->forgotten++;
}

static int64_t merit_of(const struct process_history *process, enum merit merit)
{
    if (merit == MERIT_RECENCY)
        return (int64_t)(process->subject.span.end_ns / 2);
    if (merit == MERIT_PEAK)
        return subject_peak(&process->subject, METRIC_RSS);
    if (merit == MERIT_CPU)
        return process_history_cpu_ns(process);
    return verdict_weight(&process->subject.verdict);
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;
    int order = ORDER_DESCENDING(left->merit, right->merit);
    return order ? order : process_history_compare_identity(left->process, right->process);
}

// Moves the best by each merit to the front, and returns how many they are.
static size_t choose(struct candidate *candidates, size_t count)
{
    size_t chosen = 0;
    for (enum merit merit = 0; merit < MERIT_COUNT && chosen < count; merit++) {
        for (size_t i = chosen; i < count; i++)
            candidates[i].merit = merit_of(candidates[i].process, merit);
        qsort(candidates + chosen, count - chosen, sizeof *candidates, compare_candidates);
        chosen = MIN(count, chosen + KEPT_FOR_EACH_MERIT);
    }
    return chosen;
}

int process_index_prune(struct history *history)
{
    struct process_index *index = &history->processes;
    process_history_list *list = &index->list;
    if (list->count <= MAX(index->prune_at, PROCESS_INDEX_MAX_DEPARTED))
        return 0;
    struct candidate *candidates = calloc(list->count, sizeof *candidates);
    if (!candidates)
        return -ENOMEM;

    size_t count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct process_history *process = list->items[i];
        if (process->membership.is_listed || process->at_start || process->pinned)
            list->items[kept++] = process;
        else
            candidates[count++].process = process;
    }
    int result = 0;
    bool has_too_many = count > PROCESS_INDEX_MAX_DEPARTED;
    for (size_t i = 0; i < count && has_too_many && result == 0; i++)
        result = judge_process(history, candidates[i].process);
    size_t chosen = has_too_many && result == 0 ? choose(candidates, count) : count;
    for (size_t i = 0; i < count; i++) {
        if (i < chosen)
            list->items[kept++] = candidates[i].process;
        else
            forget(index, candidates[i].process);
    }
    list->count = kept;
    index->prune_at = kept + MAX(PROCESS_INDEX_MAX_DEPARTED / 2, kept / 8);
    free(candidates);
    return result;
}
