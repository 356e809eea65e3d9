#include "history/group/cgroups.h"

#include "history/amount.h"
#include "history/history.h"

static int64_t figure(const struct cgroup *cgroup, enum metric metric)
{
    return amount_of(metric_get(&cgroup->counters, metric));
}

static bool has(const struct cgroup *cgroup, enum metric metric)
{
    return metric_is_present(&cgroup->counters, metric);
}

// MADV_FREE pages count as anon, but lie on the lists of the page cache.
static int64_t lazy_free_of(const struct cgroup *cgroup)
{
    return figure(cgroup, METRIC_CGROUP_ACTIVE_FILE) + figure(cgroup, METRIC_CGROUP_INACTIVE_FILE) -
           (figure(cgroup, METRIC_CGROUP_FILE) - figure(cgroup, METRIC_CGROUP_SHMEM));
}

// `kernel` came with Linux 5.18.
static int64_t unreclaimable_kernel_of(const struct cgroup *cgroup)
{
    if (has(cgroup, METRIC_CGROUP_KERNEL))
        return amount_of(figure(cgroup, METRIC_CGROUP_KERNEL) -
                         figure(cgroup, METRIC_CGROUP_SLAB_RECLAIMABLE));
    return figure(cgroup, METRIC_CGROUP_SLAB_UNRECLAIMABLE) +
           figure(cgroup, METRIC_CGROUP_PAGE_TABLES) + figure(cgroup, METRIC_CGROUP_KERNEL_STACK);
}

static int store_computed(struct subject *subject, const struct cgroup *cgroup, uint64_t ts_ns)
{
    bool has_lists = has(cgroup, METRIC_CGROUP_ACTIVE_FILE) && has(cgroup, METRIC_CGROUP_FILE) &&
                     has(cgroup, METRIC_CGROUP_INACTIVE_FILE);
    int64_t lazy_free = has_lists ? lazy_free_of(cgroup) : 0;
    const struct {
        enum metric metric;
        bool known;
        int64_t value;
    } figures[] = {
        {METRIC_MEMORY, true,
         amount_of(figure(cgroup, METRIC_CGROUP_USAGE) -
                   figure(cgroup, METRIC_CGROUP_INACTIVE_FILE))},
        {METRIC_LIMIT, has(cgroup, METRIC_CGROUP_MAX) || subject_has(subject, METRIC_LIMIT),
         figure(cgroup, METRIC_CGROUP_MAX)},
        {METRIC_LAZY_FREE, has_lists, lazy_free},
        {METRIC_PRIVATE, has(cgroup, METRIC_CGROUP_ANON),
         amount_of(figure(cgroup, METRIC_CGROUP_ANON) + figure(cgroup, METRIC_CGROUP_SWAP) -
                   MAX(lazy_free, 0))},
        {METRIC_KERNEL_UNRECLAIMABLE, has(cgroup, METRIC_CGROUP_SLAB_RECLAIMABLE),
         unreclaimable_kernel_of(cgroup)},
    };
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(figures) && result == 0; i++)
        if (figures[i].known)
            result = subject_set(subject, figures[i].metric, ts_ns, figures[i].value);
    return result;
}

// The machine's own root has no usage in version 2, and in version 1 it is the machine's.
static bool has_usage(const struct cgroup *cgroup)
{
    bool is_root = slice_equals(buffer_slice(&cgroup->path), SLICE("/"));
    return has(cgroup, METRIC_CGROUP_USAGE) &&
           !(cgroup->is_v1 && is_root && !has(cgroup, METRIC_CGROUP_MAX));
}

static int take_cgroup(struct history *history, const struct cgroup *cgroup, uint64_t ts_ns)
{
    if (cgroup->path.size == 0 || !has_usage(cgroup))
        return 0;
    struct group *group = group_index_obtain_cgroup(history, buffer_slice(&cgroup->path));
    if (!group)
        return -ENOMEM;
    group->has_own_figures = group->has_files_now = true;
    int result = group_index_touch(&history->groups, group);
    for (enum metric metric = METRICS_OF_CGROUP; metric < METRICS_OF_MOUNT && result == 0; metric++)
        if (has(cgroup, metric))
            result = subject_take(&group->subject, metric, ts_ns, figure(cgroup, metric));
    return result < 0 ? result : store_computed(&group->subject, cgroup, ts_ns);
}

static int end_files(struct history *history, struct group *group)
{
    if (!group || !group->has_files_now)
        return 0;
    group->has_files_now = false;
    return group_index_touch(&history->groups, group);
}

int cgroup_groups_take(struct history *history, const struct cgroup_changes *changes,
                       uint64_t ts_ns)
{
    int result = 0;
    for (size_t i = 0; i < changes->gone_count && result == 0; i++)
        result = end_files(history, group_index_find(&history->groups, SUBJECT_CGROUP,
                                                     buffer_slice(&changes->gone[i]->path)));
    for (size_t i = 0; i < changes->changed_count && result == 0; i++)
        result = take_cgroup(history, changes->changed[i], ts_ns);
    return result;
}

int cgroup_groups_end_all(struct history *history)
{
    int result = 0;
    for (size_t i = 0; i < history->groups.list.count && result == 0; i++) {
        subject_restart_counts(&history->groups.list.items[i]->subject);
        result = end_files(history, history->groups.list.items[i]);
    }
    return result;
}
