#include "moment/filtered_changes.h"

#include <stdlib.h>
#include <xxhash.h>

struct shown_process {
    struct process view; // first, since sinks take the map's values for that
    uint64_t cgroup_hash;
};

void filtered_changes_forget(struct filtered_changes *filtered)
{
    idmap_clear(&filtered->processes, NULL);
    idmap_clear(&filtered->cgroups, NULL);
    idmap_clear(&filtered->tasks, NULL);
}

void filtered_changes_done(struct filtered_changes *filtered)
{
    filtered_changes_forget(filtered);
    free(filtered->gone.items);
    free(filtered->changed.items);
    free(filtered->moved.items);
    free(filtered->gone_cgroups.items);
    free(filtered->changed_cgroups.items);
    free(filtered->all_cgroups.items);
}

int filtered_changes_note_task(struct filtered_changes *filtered, int32_t tid, bool is_in)
{
    bool *task = idmap_obtain(&filtered->tasks, (uint64_t)tid, sizeof *task);
    if (task)
        *task = is_in;
    return task ? 0 : -ENOMEM;
}

bool filtered_changes_has_task(struct filtered_changes *filtered, int32_t tid, int32_t pid,
                               struct slice name)
{
    const bool *known = pid ? idmap_find(&filtered->tasks, (uint64_t)pid) : NULL;
    if (!known)
        known = idmap_find(&filtered->tasks, (uint64_t)tid);
    bool is_in = filter_has_pid(filtered->filter, pid ? pid : tid) ||
                 (known ? *known : filter_has_name(filtered->filter, name, SLICE("")));
    filtered->has_matched |= is_in;
    return is_in;
}

static bool matches(const struct filter *filter, const struct process *process)
{
    return filter_has_pid(filter, process->key.pid) ||
           filter_has_name(filter, buffer_slice(&process->name),
                           buffer_slice(&process->arguments)) ||
           filter_has_cgroup(filter, buffer_slice(&process->cgroup));
}

static void restate(struct metric_values *values)
{
    values->changed = values->first = values->present;
    values->ended = 0;
}

static int note_tasks(struct filtered_changes *filtered, const struct process *process, bool is_in)
{
    int result = 0;
    if (process->announce)
        result = filtered_changes_note_task(filtered, process->key.pid, is_in);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        if (result == 0 && (thread->announce || process->announce))
            result = filtered_changes_note_task(filtered, thread->tid, is_in);
    return result;
}

static int take_process(struct filtered_changes *filtered, const struct process *process)
{
    uint64_t pid = (uint64_t)process->key.pid;
    struct shown_process *shown = idmap_find(&filtered->processes, pid);
    bool enters = !shown && process->announce && matches(filtered->filter, process);
    if (enters && !(shown = idmap_obtain(&filtered->processes, pid, sizeof *shown)))
        return -ENOMEM;
    int result = note_tasks(filtered, process, shown != NULL);
    if (result < 0 || !shown)
        return result;

    shown->view = *process;
    if (enters) {
        filtered->has_matched = shown->view.is_new = true;
        shown->view.mappings.changed = process->mappings.present;
        restate(&shown->view.counters);
    }
    uint64_t hash = XXH3_64bits(process->cgroup.data, process->cgroup.size);
    if (enters || hash != shown->cgroup_hash)
        result = LIST_PUSH(&filtered->moved, &shown->view);
    shown->cgroup_hash = hash;
    return result < 0 ? result : LIST_PUSH(&filtered->changed, &shown->view);
}

static int apply_to_processes(struct filtered_changes *filtered, struct frame_changes *changes)
{
    filtered->gone.count = filtered->changed.count = filtered->moved.count = 0;
    int result = 0;
    for (size_t i = 0; i < changes->gone_count && result == 0; i++) {
        void *shown = idmap_find(&filtered->processes, (uint64_t)changes->gone[i].pid);
        if (shown) {
            idmap_remove(&filtered->processes, shown);
            result = LIST_PUSH(&filtered->gone, changes->gone[i]);
        }
    }
    for (size_t i = 0; i < changes->changed_count && result == 0; i++)
        result = take_process(filtered, changes->changed[i]);
    changes->gone = filtered->gone.items;
    changes->gone_count = filtered->gone.count;
    changes->changed = filtered->changed.items;
    changes->changed_count = filtered->changed.count;
    changes->processes = &filtered->processes;
    return result;
}

static bool holds(const struct cgroup *cgroup, const struct process *process)
{
    return process->cgroup.size > 0 &&
           cgroup_path_is_under(buffer_slice(&process->cgroup), buffer_slice(&cgroup->path));
}

// Those above a process count too, since their limits bind it.
static bool cgroup_enters(const struct filtered_changes *filtered, const struct cgroup *cgroup,
                          bool is_new)
{
    for (size_t i = 0; i < filtered->moved.count; i++)
        if (holds(cgroup, filtered->moved.items[i]))
            return true;
    if (!is_new)
        return false;
    IDMAP_FOR_EACH (const struct process, process, &filtered->processes)
        if (holds(cgroup, process))
            return true;
    return filter_has_cgroup(filtered->filter, buffer_slice(&cgroup->path));
}

static int take_cgroup(struct filtered_changes *filtered, const struct cgroup *cgroup,
                       bool has_changed)
{
    struct cgroup *shown = idmap_find(&filtered->cgroups, cgroup->id);
    bool enters = !shown && cgroup_enters(filtered, cgroup, has_changed && cgroup->is_new);
    if (enters && !(shown = idmap_obtain(&filtered->cgroups, cgroup->id, sizeof *shown)))
        return -ENOMEM;
    if (!shown)
        return 0;
    *shown = *cgroup;
    if (enters) {
        filtered->has_matched = shown->is_new = shown->announce = true;
        restate(&shown->counters);
    }
    int result = enters || has_changed ? LIST_PUSH(&filtered->changed_cgroups, shown) : 0;
    return result < 0 ? result : LIST_PUSH(&filtered->all_cgroups, shown);
}

static int apply_to_cgroups(struct filtered_changes *filtered, struct cgroup_changes *cgroups)
{
    filtered->gone_cgroups.count = filtered->changed_cgroups.count = 0;
    filtered->all_cgroups.count = 0;
    int result = 0;
    for (size_t i = 0; i < cgroups->gone_count && result == 0; i++) {
        void *shown = idmap_find(&filtered->cgroups, cgroups->gone[i]->id);
        if (shown) {
            idmap_remove(&filtered->cgroups, shown);
            result = LIST_PUSH(&filtered->gone_cgroups, cgroups->gone[i]);
        }
    }
    for (size_t i = 0, next = 0; i < cgroups->count && result == 0; i++) {
        bool has_changed =
            next < cgroups->changed_count && cgroups->changed[next]->id == cgroups->all[i]->id;
        next += has_changed;
        result = take_cgroup(filtered, cgroups->all[i], has_changed);
    }
    *cgroups = (struct cgroup_changes){
        .gone = filtered->gone_cgroups.items,
        .gone_count = filtered->gone_cgroups.count,
        .changed = filtered->changed_cgroups.items,
        .changed_count = filtered->changed_cgroups.count,
        .all = filtered->all_cgroups.items,
        .count = filtered->all_cgroups.count,
    };
    return result;
}

int filtered_changes_apply(struct filtered_changes *filtered, struct frame_changes *changes)
{
    int result = apply_to_processes(filtered, changes);
    if (changes->command &&
        !filtered_changes_has_task(filtered, changes->command->pid, 0, SLICE("")))
        changes->command = NULL;
    return result < 0 ? result : apply_to_cgroups(filtered, &changes->cgroups);
}
