// A process's counters, from whichever of its files there are.
#include "engine/process_state.h"

#include "engine/sources/open_files.h"
#include "engine/units.h"

#include <stdlib.h>

// A value too large for Perfetto's 64 signed bits is absent, not wrapped.
static void set(struct metric_values *counters, enum metric counter, uint64_t value,
                uint64_t factor)
{
    int64_t scaled;
    if (scale_value(value, factor, &scaled))
        metric_set(counters, counter, scaled);
}

static void set_ticks(struct metric_values *counters, enum metric counter, uint64_t ticks,
                      const struct manifest *manifest)
{
    int64_t ns;
    if (ticks_to_ns(ticks, manifest->ticks_per_s, &ns))
        metric_set(counters, counter, ns);
}

// Sets the rows that are fields of one file, whose sizes are in kB.
static void set_fields(struct metric_values *counters, enum metric_source source, uint32_t present,
                       const uint64_t *fields)
{
    for (enum metric metric = 0; metric < PROCESS_METRIC_COUNT; metric++) {
        const struct metric_info *info = &metric_table[metric];
        if (info->source == source && (present & BIT(info->field)))
            set(counters, metric, fields[info->field], info->unit == UNIT_BYTES ? KIB : 1);
    }
}

bool status_has(const struct status_figures *status, enum status_field field)
{
    return status->present & BIT(field);
}

static bool shows_memory(const struct status_figures *status)
{
    return status_has(status, STATUS_VM_SIZE_KB) || status_has(status, STATUS_VM_RSS_KB);
}

// Once the main thread has exited, only the other threads' status shows the memory.
static const struct status_figures *memory_status(const struct process_state *state)
{
    if (file_set_has(&state->files, FILE_STATUS) && shows_memory(&state->task.status))
        return &state->task.status;
    if (state->view.is_zombie)
        return NULL;
    const struct status_figures *found = NULL;
    IDMAP_FOR_EACH (const struct thread_state, thread, &state->view.threads) {
        if (thread->view.tid == state->view.key.pid ||
            !file_set_has(&thread->files, FILE_THREAD_STATUS) ||
            !shows_memory(&thread->task.status))
            continue;
        if (thread->files.fresh & BIT(FILE_THREAD_STATUS))
            return &thread->task.status;
        if (!found)
            found = &thread->task.status;
    }
    return found;
}

static void set_memory(struct metric_values *counters, const struct process_state *state,
                       const struct manifest *manifest)
{
    const struct status_figures *status = memory_status(state);
    const struct stat_figures *stat = &state->task.stat;
    if (status) {
        set_fields(counters, FROM_STATUS, status->present, status->values);
    } else if (file_set_has(&state->files, FILE_STATUS) && state->task.status.state) {
        return; // it has no address space; smemcap's status is only a uid
    } else if (file_set_has(&state->files, FILE_STATM) && state->statm_size_pages > 0) {
        set(counters, METRIC_VIRT, state->statm_size_pages, manifest->page_bytes);
        set(counters, METRIC_RSS, state->statm_resident_pages, manifest->page_bytes);
    } else if (file_set_has(&state->files, FILE_STAT) && stat->vsize_bytes > 0) {
        set(counters, METRIC_VIRT, stat->vsize_bytes / KIB, KIB);
        set(counters, METRIC_RSS, (uint64_t)stat->rss_pages, manifest->page_bytes);
    }
}

static void set_activity(struct metric_values *counters, const struct process_state *state,
                         const struct manifest *manifest)
{
    const struct stat_figures *stat = &state->task.stat;
    const struct status_figures *status = &state->task.status;
    if (file_set_has(&state->files, FILE_STAT)) {
        set_ticks(counters, METRIC_USER_NS, stat->utime_ticks, manifest);
        set_ticks(counters, METRIC_KERNEL_NS, stat->stime_ticks, manifest);
    }
    if (state->view.is_kthread)
        return; // always one thread and no faults: three flat tracks each would bury the rest
    if (file_set_has(&state->files, FILE_STAT)) {
        set(counters, METRIC_MINOR_FAULTS, stat->minor_faults, 1);
        set(counters, METRIC_MAJOR_FAULTS, stat->major_faults, 1);
        if (stat->threads > 0)
            metric_set(counters, METRIC_THREADS, stat->threads);
    } else if (file_set_has(&state->files, FILE_STATUS) && status_has(status, STATUS_THREADS)) {
        set(counters, METRIC_THREADS, status->values[STATUS_THREADS], 1);
    }
}

static void set_smaps(struct metric_values *counters, const struct process_state *state)
{
    // The sum over smaps falls short of the rollup, since the kernel rounds each mapping down.
    const struct smaps_usage *usage = NULL;
    if (file_set_has(&state->files, FILE_SMAPS_ROLLUP))
        usage = &state->smaps->rollup;
    else if (file_set_has(&state->files, FILE_SMAPS))
        usage = &state->smaps->total;
    if (usage)
        set_fields(counters, FROM_SMAPS, usage->present, usage->kb);
}

static void set_numbers(struct metric_values *counters, const struct process_state *state)
{
    for (uint64_t rest = state->numbers ? state->numbers->present : 0; rest; rest &= rest - 1) {
        enum metric metric = (enum metric)__builtin_ctzll(rest);
        if (file_set_has(&state->files, metric_table[metric].file))
            metric_set(counters, metric, metric_get(state->numbers, metric));
    }
}

static void set_descriptor_count(struct metric_values *counters, const struct process_state *state,
                                 const struct manifest *manifest)
{
    if (file_set_has(&state->files, FILE_FD_FOLDER)) {
        set(counters, METRIC_FDS, state->fd_entries, 1);
    } else if (manifest->foreign && state->view.descriptors.count > 0) {
        set(counters, METRIC_FDS, state->view.descriptors.count, 1);
    }
}

struct gpu_object {
    uint64_t identity[3];
    const struct descriptor_state *descriptor;
};

static int compare_gpu_objects(const void *left, const void *right)
{
    const struct gpu_object *a = left;
    const struct gpu_object *b = right;
    for (size_t i = 0; i < COUNT_OF(a->identity); i++)
        if (a->identity[i] != b->identity[i])
            return a->identity[i] < b->identity[i] ? -1 : 1;
    return a->descriptor->view.fd - b->descriptor->view.fd;
}

static void add_gpu_bytes(struct metric_values *counters, enum metric counter, bool known,
                          uint64_t bytes)
{
    if (!known ||
        __builtin_add_overflow(counters->values[counter], bytes, &counters->values[counter]))
        counters->present &= ~BIT(counter);
}

// Duplicated and inherited descriptors repeat a client or a buffer: each counts once.
static int set_gpu(struct metric_values *counters, struct process_state *state)
{
    LIST(struct gpu_object) objects = {0};
    IDMAP_FOR_EACH (const struct descriptor_state, descriptor, &state->view.descriptors) {
        const struct proc_fdinfo *gpu = &descriptor->gpu;
        if (!file_set_has(&descriptor->files, FILE_FDINFO) || gpu->kind == FDINFO_OTHER ||
            !(gpu->has_total || gpu->has_resident))
            continue;
        uint64_t id = gpu->has_id ? gpu->id : (uint64_t)descriptor->view.fd;
        struct gpu_object object = {{2U * gpu->kind + gpu->has_id, descriptor->device_hash, id},
                                    descriptor};
        int result = LIST_PUSH(&objects, object);
        if (result < 0) {
            free(objects.items);
            return result;
        }
    }
    // The counters stay, at zero, after the last one is closed.
    state->uses_gpu |= objects.count > 0;
    if (state->uses_gpu)
        counters->present |= BIT(METRIC_DRM_TOTAL) | BIT(METRIC_DRM_RESIDENT) | BIT(METRIC_DMABUF);
    if (objects.count > 0)
        qsort(objects.items, objects.count, sizeof objects.items[0], compare_gpu_objects);

    for (size_t i = 0; i < objects.count; i++) {
        const struct gpu_object *object = &objects.items[i];
        const struct proc_fdinfo *gpu = &object->descriptor->gpu;
        if (i > 0 && memcmp(object->identity, object[-1].identity, sizeof object->identity) == 0)
            continue;
        bool drm = gpu->kind == FDINFO_DRM;
        add_gpu_bytes(counters, drm ? METRIC_DRM_TOTAL : METRIC_DMABUF, gpu->has_total,
                      gpu->total_bytes);
        if (drm)
            add_gpu_bytes(counters, METRIC_DRM_RESIDENT, gpu->has_resident, gpu->resident_bytes);
    }
    free(objects.items);
    return 0;
}

int state_update_counters(struct process_state *state, const struct manifest *manifest,
                          bool restate)
{
    struct metric_values now = {0};
    set_memory(&now, state, manifest);
    set_activity(&now, state, manifest);
    set_smaps(&now, state);
    set_numbers(&now, state);
    set_descriptor_count(&now, state, manifest);
    if (file_set_has(&state->files, FILE_OOM_SCORE_ADJ))
        metric_set(&now, METRIC_OOM_SCORE_ADJ, state->oom_score_adj);
    if (file_set_has(&state->files, FILE_OOM_SCORE))
        metric_set(&now, METRIC_OOM_SCORE, state->oom_score);
    int result = set_gpu(&now, state);
    if (result == 0)
        result = open_files_set_metrics(&now, state, manifest);
    metric_values_update(&state->view.counters, &now, METRICS_OF_PROCESS, manifest->trace_level,
                         restate);
    return result;
}
