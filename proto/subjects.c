// The tracks of cgroups and mounts, and those of the machine that SysStats lacks.
#include "proto/tracks.h"

// Each is at the top, since Perfetto's UI has long shown only one level of groups.
static int write_subject(struct encoder *encoder, enum top_track top, struct slice path,
                         const struct metric_values *values, bool announce)
{
    struct track_subject subject = {track_of_path(top, path), path};
    struct slice kind = top == TOP_CGROUPS ? SLICE("cgroup") : SLICE("tmpfs");
    int result = announce ? track_describe(encoder, subject.uuid, 0, kind, path) : 0;
    return result < 0
               ? result
               : track_write_values(encoder, subject, values,
                                    top == TOP_CGROUPS ? METRICS_OF_CGROUP : METRICS_OF_MOUNT);
}

// The count of processes is there at every sample, or the trace would end at the last change.
static int write_machine(struct encoder *encoder)
{
    const struct frame_changes *sample = encoder->sample;
    struct track_subject machine = {.uuid = track_of_top(TOP_MACHINE)};
    struct machine_counter processes = {
        .metric = METRIC_MACHINE_PROCESSES,
        .changed = sample->frame->kind != FRAME_EXTRA &&
                   (sample->processes->count > 0 || !encoder->manifest->foreign),
        .first = sample->frame->kind == FRAME_KEY || encoder->manifest->foreign,
        .value = (int64_t)sample->processes->count,
    };
    bool is_described = false;
    int result = 0;
    for (size_t i = 0; i <= sample->machine.counter_count && result == 0; i++) {
        const struct machine_counter *counter =
            i == 0 ? &processes : &sample->machine.counters[i - 1];
        if (!counter->changed || counter->is_quiet || system_has_field(counter->metric))
            continue;
        if (counter->first && !is_described)
            result = track_describe(encoder, machine.uuid, 0, SLICE("machine"), SLICE(""));
        is_described |= counter->first;
        if (result == 0)
            result = track_write_metric(encoder, machine, counter->metric, counter->value,
                                        counter->first);
    }
    return result;
}

int subjects_write(struct encoder *encoder)
{
    const struct frame_changes *sample = encoder->sample;
    int result = write_machine(encoder);
    for (size_t i = 0; i < sample->cgroups.changed_count && result == 0; i++) {
        const struct cgroup *cgroup = sample->cgroups.changed[i];
        result = write_subject(encoder, TOP_CGROUPS, buffer_slice(&cgroup->path), &cgroup->counters,
                               cgroup->announce);
    }
    for (size_t i = 0; i < sample->mounts.count && result == 0; i++) {
        const struct mount *mount = &sample->mounts.all[i];
        struct metric_values values = mount_values(mount);
        values.first = values.changed; // a size can appear at a remount
        result = write_subject(encoder, TOP_MOUNTS, mount->path, &values, mount->announce);
    }
    return result;
}
