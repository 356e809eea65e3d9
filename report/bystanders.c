#include "report/bystanders.h"

#include "engine/selection.h"

bool group_is_of_bystanders(const struct history *history, const struct group *group)
{
    const struct manifest *manifest = &history->manifest;
    if (!manifest->selection[0] || !group->has_own_figures ||
        subject_peak(&group->subject, METRIC_LIMIT) > 0 ||
        selection_names_task(manifest, 0, 0, SLICE(""), SLICE(""),
                             buffer_slice(&group->subject.name)))
        return false;
    for (size_t i = 0; i < history->processes.list.count; i++)
        if (history->processes.list.items[i]->cgroup == group)
            return false;
    return true;
}
