#include "report/diff/group_changes.h"

#include "history/amount.h"
#include "report/bystanders.h"

#include <stdlib.h>

typedef LIST(struct group_figures) figures_list;

static int compare_names(const struct group *a, const struct group *b)
{
    int order = ORDER_DESCENDING(b->subject.kind, a->subject.kind);
    return order ? order
                 : slice_compare(buffer_slice(&a->subject.name), buffer_slice(&b->subject.name));
}

static int sort_by_name(const void *a, const void *b)
{
    const struct group_figures *left = a;
    const struct group_figures *right = b;
    int order = compare_names(left->group, right->group);
    if (order == 0)
        order = ORDER_DESCENDING(left->peak, right->peak);
    return order ? order : ORDER_DESCENDING(right->group->subject.id, left->group->subject.id);
}

// A total is only sampled, but the kernel tells of one process's peak between samples.
static int find_member_peaks(const struct history *history, struct idmap *peaks)
{
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        if (!process->name_group)
            continue;
        int64_t *peak = idmap_obtain(peaks, process->name_group->subject.id, sizeof *peak);
        if (!peak)
            return -ENOMEM;
        *peak = MAX(*peak, subject_peak(&process->subject, METRIC_RSS));
    }
    return 0;
}

static int list_figures(const struct history *history, bool is_start, figures_list *list)
{
    struct idmap member_peaks = {0};
    int result = find_member_peaks(history, &member_peaks);
    for (size_t i = 0; i < history->groups.list.count && result == 0; i++) {
        const struct group *group = history->groups.list.items[i];
        const struct subject *subject = &group->subject;
        const struct metric_history *memory = subject_metric(subject, METRIC_MEMORY);
        const int64_t *member_peak = idmap_find(&member_peaks, subject->id);
        struct group_figures figures = {group, group->process_count,
                                        MAX(memory->peak, member_peak ? *member_peak : 0),
                                        group->present ? memory->last : 0};
        if (figures.peak == 0 || group_is_of_bystanders(history, group) ||
            (is_start && subject->first_sample > 0) ||
            (subject->kind != SUBJECT_NAME && group_is_trivial(group)))
            continue;
        if (is_start)
            figures = (struct group_figures){
                group, (uint64_t)subject_metric(subject, METRIC_PROCESSES)->first, memory->first,
                memory->first};
        result = LIST_PUSH(list, figures);
    }
    idmap_clear(&member_peaks, NULL);
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, sort_by_name);
    return result;
}

static int sort_by_growth(const void *a, const void *b)
{
    const struct group_change *left = a;
    const struct group_change *right = b;
    int order = ORDER_DESCENDING(left->after.peak - left->before.peak,
                                 right->after.peak - right->before.peak);
    return order ? order
                 : sort_by_name(left->after.group ? &left->after : &left->before,
                                right->after.group ? &right->after : &right->before);
}

int group_changes_find(const struct history *before, const struct history *after,
                       group_changes *changes)
{
    figures_list old = {0};
    figures_list new = {0};
    int result = list_figures(before, before == after, &old);
    if (result == 0)
        result = list_figures(after, false, &new);
    for (size_t i = 0, j = 0; result == 0 && (i < old.count || j < new.count);) {
        int order = i == old.count   ? 1
                    : j == new.count ? -1
                                     : compare_names(old.items[i].group, new.items[j].group);
        struct group_change change = {0};
        if (order <= 0)
            change.before = old.items[i++];
        if (order >= 0)
            change.after = new.items[j++];
        result = LIST_PUSH(changes, change);
    }
    free(old.items);
    free(new.items);
    if (changes->count > 0)
        qsort(changes->items, changes->count, sizeof *changes->items, sort_by_growth);
    return result;
}
