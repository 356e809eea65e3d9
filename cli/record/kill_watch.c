#include "cli/record/kill_watch.h"

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct kill_watch *watch = context;
    watch->has_selection = manifest->selection[0];
    return 0;
}

// Bounded, so that a sum cannot overflow.
static int64_t kills_of(const struct cgroup *cgroup)
{
    return MIN(metric_get(&cgroup->counters, METRIC_CGROUP_LOCAL_OOM_KILL), INT32_MAX);
}

static void take_count(struct kill_watch *watch, int64_t *before, int64_t now)
{
    if (watch->has_counted && now > *before)
        snapshot_output_note_kill(watch->snapshot);
    *before = now;
}

// Without the kernel's log, the counters are all that tells of a kill.
static int take_sample(void *context, const struct frame_changes *sample)
{
    struct kill_watch *watch = context;
    for (size_t i = 0; i < sample->machine.counter_count && !watch->has_selection; i++)
        if (sample->machine.counters[i].metric == METRIC_MACHINE_OOM_KILL)
            take_count(watch, &watch->machine_kills, sample->machine.counters[i].value);

    const struct cgroup_changes *cgroups = &sample->cgroups;
    for (size_t i = 0; i < cgroups->gone_count; i++)
        watch->cgroup_kills -= kills_of(cgroups->gone[i]);
    if (cgroups->changed_count > 0) {
        int64_t kills = 0;
        for (size_t i = 0; i < cgroups->count; i++)
            kills += kills_of(cgroups->all[i]);
        take_count(watch, &watch->cgroup_kills, kills);
    }
    watch->has_counted = true;
    return 0;
}

static int take_kill(void *context, const struct kill *kill)
{
    struct kill_watch *watch = context;
    if (kill->kind != KILL_SIGNAL && !kill->is_unconfirmed && !kill->is_unselected)
        snapshot_output_note_kill(watch->snapshot);
    return 0;
}

// The engine looks for kills among ftrace's events only for a sink that takes these.
static int take_derived(void *context, const struct derived_counter *counter)
{
    (void)context;
    (void)counter;
    return 0;
}

struct sink kill_watch_sink(struct kill_watch *watch)
{
    return (struct sink){.manifest = take_manifest,
                         .sample = take_sample,
                         .derived = take_derived,
                         .kill = take_kill,
                         .context = watch};
}
