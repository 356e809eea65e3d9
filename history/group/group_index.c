#include "history/group/group_index.h"

#include "history/amount.h"
#include "history/group/label.h"
#include "history/history.h"
#include "history/leak/judge.h"

#include <search.h>
#include <stdlib.h>

enum merit {
    MERIT_RECENCY, // a service may be started again
    MERIT_LEAK,
    MERIT_PEAK,
    MERIT_TROUBLE,
    MERIT_COUNT
};

#define KEPT_FOR_EACH_MERIT (GROUP_INDEX_MAX_DEPARTED / 2 / MERIT_COUNT)

struct ranked {
    struct group *group;
    uint64_t key;
};

int64_t group_limit(const struct group *group)
{
    int64_t lowest = 0;
    for (; group; group = group->parent) {
        int64_t limit = subject_last(&group->subject, METRIC_LIMIT);
        if (limit > 0 && (lowest == 0 || limit < lowest))
            lowest = limit;
    }
    return lowest;
}

bool group_contains(const struct group *group, const struct group *inner)
{
    while (inner && inner->depth > group->depth)
        inner = inner->parent;
    return inner == group;
}

static int compare_names(const void *a, const void *b)
{
    const struct subject *left = a;
    const struct subject *right = b;
    int order = ORDER_DESCENDING(left->kind, right->kind);
    return order ? order : slice_compare(buffer_slice(&left->name), buffer_slice(&right->name));
}

static void group_done(struct group *group)
{
    subject_done(&group->subject);
    totals_done(&group->totals);
    free(group->members.items);
    free(group->leaking_within.items);
    buffer_done(&group->label);
    buffer_done(&group->restarted_name);
}

static void free_group(struct group_index *index, struct group *group)
{
    if (group->subject.kind != SUBJECT_TREE && !group->glob)
        tdelete(group, &index->by_name, compare_names);
    group_done(group);
    free(group);
}

static void free_groups(struct group_index *index, group_list *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free_group(index, groups->items[i]);
    free(groups->items);
}

void group_index_done(struct group_index *index)
{
    free_groups(index, &index->list);
    free_groups(index, &index->globs);
    group_done(&index->all);
    free(index->dirty.items);
}

struct group *group_index_find(const struct group_index *index, enum subject_kind kind,
                               struct slice name)
{
    struct subject key;
    key.kind = kind;
    key.name = (struct buffer){.data = (char *)name.data, .size = name.size};
    struct group *const *found = tfind(&key, &index->by_name, compare_names);
    return found ? *found : NULL;
}

static struct group *add_group(struct history *history, group_list *list, enum subject_kind kind,
                               struct slice name, struct group *parent)
{
    struct group *group = calloc(1, sizeof *group);
    if (!group)
        return NULL;
    history_start_subject(history, &group->subject, kind);
    if (buffer_assign(&group->subject.name, name) < 0 || LIST_PUSH(list, group) < 0) {
        group_done(group);
        free(group);
        return NULL;
    }
    group->parent = parent;
    if (parent) {
        group->depth = parent->depth + 1;
        parent->references++;
    }
    return group;
}

static struct group *obtain(struct history *history, enum subject_kind kind, struct slice name,
                            struct group *parent)
{
    struct group_index *index = &history->groups;
    struct group *group = group_index_find(index, kind, name);
    if (group)
        return group;
    group = add_group(history, &index->list, kind, name, parent);
    if (!group || !tsearch(group, &index->by_name, compare_names))
        return NULL;
    return kind == SUBJECT_CGROUP && cgroup_label_append(&group->label, name) < 0 ? NULL : group;
}

struct group *group_index_obtain_cgroup(struct history *history, struct slice path)
{
    struct group *group = group_index_find(&history->groups, SUBJECT_CGROUP, path);
    if (group)
        return group;
    // What lies outside the reader's cgroup namespace is not under its root.
    bool is_outside = slice_starts_with(path, SLICE("/../")) || slice_equals(path, SLICE("/.."));
    for (size_t size = 1; size < path.size && !is_outside; size++) {
        if (size > 1 && path.data[size] != '/')
            continue;
        group = obtain(history, SUBJECT_CGROUP, (struct slice){path.data, size}, group);
        if (!group)
            return NULL;
        if (group->depth + 1 == GROUP_MAX_DEPTH)
            break;
    }
    return obtain(history, SUBJECT_CGROUP, path, group);
}

struct group *group_index_obtain_name(struct history *history, struct slice name)
{
    return obtain(history, SUBJECT_NAME, name, NULL);
}

struct group *group_index_add_tree(struct history *history, struct slice name, struct group *parent)
{
    return add_group(history, &history->groups.list, SUBJECT_TREE, name, parent);
}

const struct group *history_add_glob(struct history *history, const char *glob)
{
    struct group *group =
        add_group(history, &history->groups.globs, SUBJECT_NAME, slice_of(glob), NULL);
    if (group)
        group->glob = glob;
    return group;
}

int group_index_touch(struct group_index *index, struct group *group)
{
    if (group->is_dirty)
        return 0;
    int result = LIST_PUSH(&index->dirty, group);
    group->is_dirty = result == 0;
    return result;
}

int64_t group_shmem(const struct history *history, const struct group *group)
{
    // Unrelated programs can share a segment too, and only the machine's figure shows that.
    int64_t most = subject_last(&history->machine.subject, METRIC_MACHINE_SHMEM);
    int64_t shmem = totals_of(&group->totals, PART_SHMEM);
    return most > 0 ? MIN(shmem, most) : shmem;
}

// Logs and old kernels do not say which pages are shared, so a sum can pass all that there is.
static int64_t within_machine(const struct history *history, int64_t bytes)
{
    const struct subject *machine = &history->machine.subject;
    int64_t total = subject_last(machine, METRIC_LIMIT);
    int64_t anon = subject_last(machine, METRIC_MACHINE_ANON_PAGES);
    int64_t cached = subject_last(machine, METRIC_MACHINE_CACHED);
    if (history->manifest.foreign && anon > 0 && cached > 0)
        total = MIN(total, anon + cached);
    return total > 0 ? MIN(bytes, total + subject_last(machine, METRIC_SWAP_USED)) : bytes;
}

static int store_totals(const struct history *history, struct group *group, uint64_t ts_ns)
{
    const struct totals *totals = &group->totals;
    int64_t anon = totals_of(totals, PART_ANON);
    const struct {
        enum metric metric;
        bool applies;
        int64_t value;
    } figures[] = {
        {METRIC_PROCESSES, true, totals_of(totals, PART_PROCESSES)},
        {METRIC_ZOMBIES, true, totals_of(totals, PART_ZOMBIES)},
        {METRIC_SHMEM_TOUCHED,
         group->touched_bytes > 0 || group->has_files_now || group == &history->groups.all,
         group->touched_bytes},
        {METRIC_MEMORY, !group->has_files_now,
         within_machine(history,
                        anon + totals_of(totals, PART_FILE) + group_shmem(history, group))},
        {METRIC_PRIVATE, !group->has_files_now, anon - totals_of(totals, PART_LAZY_FREE)},
    };
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(figures) && result == 0; i++)
        if (figures[i].applies)
            result =
                subject_set(&group->subject, figures[i].metric, ts_ns, amount_of(figures[i].value));
    return result;
}

int group_index_commit(struct history *history, uint64_t ts_ns)
{
    group_list *dirty = &history->groups.dirty;
    int result = 0;
    for (size_t i = 0; i < dirty->count; i++) {
        struct group *group = dirty->items[i];
        bool present = group->has_files_now || totals_of(&group->totals, PART_PROCESSES) > 0 ||
                       totals_of(&group->totals, PART_ZOMBIES) > 0;
        if (group->subject.metrics.count == 0) { // it may have been made before the first frame
            group->subject.span = (struct time_span){.start_ns = ts_ns, .end_ns = ts_ns};
            group->subject.first_sample = history->span.samples;
        }
        if (group->present && !present)
            subject_watched_until(&group->subject, history->last_sample_ns, history->span.samples);
        group->present = present;
        group->stored_ns = ts_ns;
        group->is_dirty = false;
        if (result == 0)
            result = store_totals(history, group, ts_ns);
    }
    dirty->count = 0;
    return result;
}

static uint64_t merit_of(const struct group *group, enum merit merit)
{
    if (merit == MERIT_RECENCY)
        return group->subject.span.end_ns;
    if (group_is_trivial(group))
        return 0;
    if (merit == MERIT_PEAK)
        return (uint64_t)subject_peak(&group->subject, METRIC_MEMORY);
    if (merit == MERIT_TROUBLE)
        return (uint64_t)group_stalled_ns(group) / NS_PER_S + group->plain_restarts;
    return (uint64_t)verdict_weight(&group->subject.verdict);
}

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *left = a;
    const struct ranked *right = b;
    int order = ORDER_DESCENDING(left->key, right->key);
    return order ? order : ORDER_DESCENDING(left->group->subject.id, right->group->subject.id);
}

static bool is_departed(const struct group *group)
{
    return !group->present && !group->pinned && !group->is_dirty && group->references == 0;
}

// Marks all but the best by each merit.
static void mark_the_rest(struct ranked *candidates, size_t count)
{
    size_t chosen = 0;
    for (enum merit merit = 0; merit < MERIT_COUNT; merit++) {
        for (size_t i = chosen; i < count; i++)
            candidates[i].key = merit_of(candidates[i].group, merit);
        qsort(candidates + chosen, count - chosen, sizeof *candidates, compare_ranked);
        chosen = MIN(count, chosen + KEPT_FOR_EACH_MERIT);
    }
    for (size_t i = chosen; i < count; i++)
        candidates[i].group->is_forgotten = true;
}

static void forget_marked(struct group_index *index)
{
    size_t kept = 0;
    for (size_t i = 0; i < index->list.count; i++) {
        struct group *group = index->list.items[i];
        if (!group->is_forgotten) {
            index->list.items[kept++] = group;
            continue;
        }
        if (index->on_evict)
            index->on_evict(index->context, group);
        if (group->parent)
            group->parent->references--;
        free_group(index, group);
        index->forgotten++;
    }
    index->list.count = kept;
}

int group_index_prune(struct history *history)
{
    struct group_index *index = &history->groups;
    if (index->list.count <= MAX(index->prune_at, GROUP_INDEX_MAX_DEPARTED))
        return 0;
    struct ranked *candidates = calloc(index->list.count, sizeof *candidates);
    if (!candidates)
        return -ENOMEM;
    size_t count = 0;
    for (size_t i = 0; i < index->list.count; i++)
        if (is_departed(index->list.items[i]))
            candidates[count++].group = index->list.items[i];

    int result = 0;
    if (count > GROUP_INDEX_MAX_DEPARTED) {
        for (size_t i = 0; i < count && result == 0; i++)
            result = judge_group_alone(history, candidates[i].group);
        mark_the_rest(candidates, count);
        forget_marked(index);
    }
    index->prune_at = index->list.count + MAX(GROUP_INDEX_MAX_DEPARTED / 2, index->list.count / 8);
    free(candidates);
    return result;
}

static bool has_limit(const struct group *group)
{
    return subject_peak(&group->subject, METRIC_LIMIT) > 0 ||
           subject_has(&group->subject, METRIC_CGROUP_HIGH);
}

// Among groups of the same processes: a cgroup, then a name, then a tree; the innermost first.
static int compare_telling(const void *a, const void *b)
{
    static const int ranks[] = {[SUBJECT_CGROUP] = 2, [SUBJECT_NAME] = 1, [SUBJECT_TREE] = 0};
    const struct group *left = ((const struct ranked *)a)->group;
    const struct group *right = ((const struct ranked *)b)->group;
    int order = ORDER_DESCENDING(left->fingerprint, right->fingerprint);
    if (order == 0)
        order = ORDER_DESCENDING(ranks[left->subject.kind], ranks[right->subject.kind]);
    return order ? order : ORDER_DESCENDING(left->subject.id, right->subject.id);
}

// A cgroup can have a limit, or memory that is in none of its processes.
static bool says_more(const struct group *group, const struct group *first)
{
    int64_t peak = subject_peak(&first->subject, METRIC_MEMORY);
    return group->subject.kind == SUBJECT_CGROUP &&
           (has_limit(group) || subject_peak(&group->subject, METRIC_MEMORY) > peak + peak / 8);
}

int group_index_find_repeats(struct group_index *index)
{
    struct ranked *ranked = calloc(index->list.count + 1, sizeof *ranked);
    if (!ranked)
        return -ENOMEM;
    size_t count = 0;
    for (size_t i = 0; i < index->list.count; i++) {
        struct group *group = index->list.items[i];
        group->repeats = NULL;
        if (group->process_count > 0 && !group_is_trivial(group))
            ranked[count++].group = group;
    }
    qsort(ranked, count, sizeof *ranked, compare_telling);
    for (size_t i = 1, first = 0; i < count; i++) {
        if (ranked[i].group->fingerprint != ranked[first].group->fingerprint)
            first = i;
        else if (!says_more(ranked[i].group, ranked[first].group))
            ranked[i].group->repeats = ranked[first].group;
    }
    free(ranked);
    return 0;
}
