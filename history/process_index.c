#include "history/process_index.h"

#include "history/amount.h"
#include "history/leak/verdict.h"

#include <stdlib.h>

struct owners {
    struct process_history *by_age[ROSTER_OWNERS];
};

enum merit {
    MERIT_RECENCY, // ftrace events lag, and a process may come back
    MERIT_LEAK,
    MERIT_PEAK,
    MERIT_CPU,
    MERIT_COUNT
};

#define KEPT_FOR_EACH_MERIT (ROSTER_MAX_DEPARTED / 2 / MERIT_COUNT)

struct candidate {
    struct process_history *profile;
    int64_t merit;
};

void process_index_done(struct process_index *process_index)
{
    for (size_t i = 0; i < process_index->profiles.count; i++)
        process_history_free(process_index->profiles.items[i]);
    free(process_index->profiles.items);
    idmap_clear(&process_index->owners, NULL);
}

struct process_history *process_index_add(struct process_index *process_index, int32_t pid)
{
    struct owners *owners = idmap_obtain(&process_index->owners, (uint32_t)pid, sizeof *owners);
    struct process_history *profile = owners ? calloc(1, sizeof *profile) : NULL;
    if (!profile || LIST_PUSH(&process_index->profiles, profile) < 0) {
        free(profile);
        return NULL;
    }
    profile->pid = pid;
    *owners = (struct owners){{profile, owners->by_age[0]}};
    return profile;
}

struct process_history *process_index_owner(const struct process_index *process_index, int32_t pid,
                                            size_t age)
{
    const struct owners *owners = idmap_find(&process_index->owners, (uint32_t)pid);
    return owners ? owners->by_age[age] : NULL;
}

void process_index_swap_owners(struct process_index *process_index, int32_t pid)
{
    struct owners *owners = idmap_find(&process_index->owners, (uint32_t)pid);
    if (owners)
        *owners = (struct owners){{owners->by_age[1], owners->by_age[0]}};
}

static void forget(struct process_index *process_index, struct process_history *profile)
{
    if (process_index->on_evict)
        process_index->on_evict(process_index->context, profile);
    struct owners *owners = idmap_find(&process_index->owners, (uint32_t)profile->pid);
    if (owners) {
        for (size_t age = 0; age < ROSTER_OWNERS; age++)
            if (owners->by_age[age] == profile)
                owners->by_age[age] = NULL;
        if (!owners->by_age[0] && !owners->by_age[1])
            idmap_remove(&process_index->owners, owners);
    }
    process_history_free(profile);
    process_index->forgotten++;
}

static int64_t merit_of(const struct process_history *profile, enum merit merit,
                        uint64_t recording_ns)
{
    if (merit == MERIT_RECENCY)
        return (int64_t)(profile->span.end_ns / 2);
    if (merit == MERIT_PEAK)
        return profile->gauges[GAUGE_RSS].peak;
    if (merit == MERIT_CPU)
        return process_history_cpu_ns(profile);
    struct verdict verdict = verdict_for(profile, recording_ns);
    return verdict.leaked_bytes + (int64_t)verdict.leak_count;
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;
    int order = ORDER_DESCENDING(left->merit, right->merit);
    return order ? order : process_history_compare_identity(left->profile, right->profile);
}

// Moves the best by each merit to the front, and returns how many they are.
static size_t choose(struct candidate *candidates, size_t count, uint64_t recording_ns)
{
    size_t chosen = 0;
    for (enum merit merit = 0; merit < MERIT_COUNT && chosen < count; merit++) {
        for (size_t i = chosen; i < count; i++)
            candidates[i].merit = merit_of(candidates[i].profile, merit, recording_ns);
        qsort(candidates + chosen, count - chosen, sizeof *candidates, compare_candidates);
        chosen = MIN(count, chosen + KEPT_FOR_EACH_MERIT);
    }
    return chosen;
}

int process_index_prune(struct process_index *process_index, uint64_t recording_ns)
{
    process_history_list *profiles = &process_index->profiles;
    if (profiles->count <= MAX(process_index->prune_at, ROSTER_MAX_DEPARTED))
        return 0;
    struct candidate *candidates = calloc(profiles->count, sizeof *candidates);
    if (!candidates)
        return -ENOMEM;

    size_t count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        struct process_history *profile = profiles->items[i];
        if (profile->present || profile->at_start || profile->pinned)
            profiles->items[kept++] = profile;
        else
            candidates[count++].profile = profile;
    }
    size_t chosen = count > ROSTER_MAX_DEPARTED ? choose(candidates, count, recording_ns) : count;
    for (size_t i = 0; i < count; i++) {
        if (i < chosen)
            profiles->items[kept++] = candidates[i].profile;
        else
            forget(process_index, candidates[i].profile);
    }
    profiles->count = kept;
    process_index->prune_at = kept + MAX(ROSTER_MAX_DEPARTED / 2, kept / 8);
    free(candidates);
    return 0;
}
