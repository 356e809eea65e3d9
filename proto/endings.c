#include "proto/endings.h"

#include "proto/tracks.h"

#define TASK_STATE_DESTROYED 8

struct open_gauges {
    uint64_t slots;
    uint64_t track;
    unsigned age; // of a process: key frames since it went, from 1. Of a mount: 1 if it may be gone
};

void endings_clear(struct endings *endings)
{
    idmap_clear(&endings->processes, NULL);
    idmap_clear(&endings->cgroups, NULL);
    idmap_clear(&endings->mounts, NULL);
}

// `pid` is 0 unless the subject is a process.
static int write_zeros(struct encoder *encoder, struct open_gauges *gauges, uint64_t slots,
                       enum metric part, int32_t pid)
{
    slots &= gauges->slots;
    gauges->slots &= ~slots;
    int result = pid && slots ? process_stats_write_zeros(encoder, pid, slots) : 0;
    for (; slots && result == 0; slots &= slots - 1) {
        enum metric metric = (enum metric)((int)part + __builtin_ctzll(slots));
        if (!metric_table[metric].perfetto)
            result = track_write_metric(encoder, (struct track_subject){.uuid = gauges->track},
                                        metric, 0, false);
    }
    return result;
}

// `absent_is_zero` has the slots for which that holds.
static int follow(struct encoder *encoder, struct open_gauges *gauges,
                  const struct metric_values *values, uint64_t absent_is_zero, enum metric part,
                  int32_t pid)
{
    int result = write_zeros(encoder, gauges, values->quiet | (absent_is_zero & ~values->present),
                             part, pid);
    for (uint64_t rest = metric_values_to_export(values); rest; rest &= rest - 1) {
        int slot = __builtin_ctzll(rest);
        const struct metric_info *info = &metric_table[(int)part + slot];
        bool is_gauge = info->unit != UNIT_NONE && !(info->flags & METRIC_IS_RUNNING);
        gauges->slots &= ~BIT(slot);
        gauges->slots |= is_gauge && values->values[slot] != 0 ? BIT(slot) : 0;
    }
    return result;
}

static int write_process_end(struct encoder *encoder, int32_t pid)
{
    Pb__TaskState state = PB__TASK_STATE__INIT;
    SET_FIELD(&state, tid, pid);
    SET_FIELD(&state, state, TASK_STATE_DESTROYED);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.task_state = &state;
    return encoder_write(encoder, &packet);
}

// Perfetto takes a pid that is mentioned after its sched_process_free for a new process. So where
// that event is traced, the zeros wait for it and go just before it.
static int end_process(struct endings *endings, struct encoder *encoder, int32_t pid)
{
    struct open_gauges *gauges = idmap_find(&endings->processes, (uint64_t)pid);
    if (!gauges)
        return 0;
    gauges->age = 1;
    if (encoder->sample->traces_ends)
        return 0;
    int result = write_zeros(encoder, gauges, UINT64_MAX, METRICS_OF_PROCESS, pid);
    idmap_remove(&endings->processes, gauges);
    return result < 0 || pid == 0 ? result : write_process_end(encoder, pid);
}

static int follow_processes(struct endings *endings, struct encoder *encoder)
{
    const struct frame_changes *sample = encoder->sample;
    if (sample->frame->kind == FRAME_KEY && sample->traces_ends)
        IDMAP_FOR_EACH (struct open_gauges, gauges, &endings->processes)
            if (gauges->age > 0 && ++gauges->age > 2)
                idmap_remove(&endings->processes, gauges);

    int result = 0;
    for (size_t i = 0; i < sample->gone_count && result == 0; i++)
        result = end_process(endings, encoder, sample->gone[i].pid);
    for (size_t i = 0; i < sample->changed_count && result == 0; i++) {
        const struct process *process = sample->changed[i];
        struct open_gauges *gauges =
            idmap_obtain(&endings->processes, (uint64_t)process->key.pid, sizeof *gauges);
        if (!gauges)
            return -ENOMEM;
        uint64_t track = track_of_process(process->key);
        *gauges = (struct open_gauges){gauges->track == track ? gauges->slots : 0, track, 0};
        result = follow(encoder, gauges, &process->counters, process->is_zombie ? UINT64_MAX : 0,
                        METRICS_OF_PROCESS, process->key.pid);
    }
    return result;
}

static struct open_gauges *obtain(struct idmap *map, uint64_t track)
{
    struct open_gauges *gauges = idmap_obtain(map, track, sizeof *gauges);
    if (gauges)
        *gauges = (struct open_gauges){gauges->slots, track, 0};
    return gauges;
}

static int follow_cgroups(struct endings *endings, struct encoder *encoder)
{
    const struct cgroup_changes *cgroups = &encoder->sample->cgroups;
    int result = 0;
    for (size_t i = 0; i < cgroups->gone_count && result == 0; i++) {
        struct open_gauges *gauges = idmap_find(
            &endings->cgroups, track_of_path(TOP_CGROUPS, buffer_slice(&cgroups->gone[i]->path)));
        if (!gauges)
            continue;
        result = write_zeros(encoder, gauges, UINT64_MAX, METRICS_OF_CGROUP, 0);
        idmap_remove(&endings->cgroups, gauges);
    }
    for (size_t i = 0; i < cgroups->changed_count && result == 0; i++) {
        const struct cgroup *cgroup = cgroups->changed[i];
        struct open_gauges *gauges =
            obtain(&endings->cgroups, track_of_path(TOP_CGROUPS, buffer_slice(&cgroup->path)));
        result = gauges ? follow(encoder, gauges, &cgroup->counters, CGROUP_LIMIT_SLOTS,
                                 METRICS_OF_CGROUP, 0)
                        : -ENOMEM;
    }
    return result;
}

static int follow_mounts(struct endings *endings, struct encoder *encoder)
{
    const struct mount_view *mounts = &encoder->sample->mounts;
    int result = 0;
    for (size_t i = 0; i < mounts->count && result == 0; i++) {
        struct metric_values values = mount_values(&mounts->all[i]);
        struct open_gauges *gauges =
            obtain(&endings->mounts, track_of_path(TOP_MOUNTS, mounts->all[i].path));
        result =
            gauges ? follow(encoder, gauges, &values, UINT64_MAX, METRICS_OF_MOUNT, 0) : -ENOMEM;
    }
    IDMAP_FOR_EACH (struct open_gauges, gauges, &endings->mounts) {
        if (result < 0 || gauges->age++ == 0)
            continue;
        result = write_zeros(encoder, gauges, UINT64_MAX, METRICS_OF_MOUNT, 0);
        idmap_remove(&endings->mounts, gauges);
    }
    return result;
}

static uint64_t just_before(uint64_t ts_ns)
{
    return ts_ns - (ts_ns > 0);
}

int endings_take_sample(struct endings *endings, struct encoder *encoder)
{
    encoder->ts_ns = just_before(encoder->sample->frame->start_ns); // the pid may be used again
    int result = follow_processes(endings, encoder);
    if (result == 0)
        result = follow_cgroups(endings, encoder);
    if (result == 0 && encoder->sample->frame->kind != FRAME_EXTRA)
        result = follow_mounts(endings, encoder);
    return result;
}

int endings_take_events(struct endings *endings, struct encoder *encoder,
                        const struct ftrace_batch *batch)
{
    int result = 0;
    for (size_t i = 0; i < batch->event_count && result == 0 && !batch->manifest->foreign; i++) {
        const struct event *event = &batch->events[i];
        int32_t pid = event->role == ROLE_FREE ? event_subject(event) : 0;
        struct open_gauges *gauges = pid ? idmap_find(&endings->processes, (uint64_t)pid) : NULL;
        if (!gauges)
            continue;
        encoder->ts_ns = just_before(event->ts_ns);
        result = write_zeros(encoder, gauges, UINT64_MAX, METRICS_OF_PROCESS, pid);
        idmap_remove(&endings->processes, gauges);
    }
    return result;
}
