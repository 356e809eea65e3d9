#include "tests/unit/history/stage.h"

#include "tests/support/unit.h"

#include <stdlib.h>

void stage_init(struct stage *stage, struct sink sink, uint64_t interval_ns)
{
    static const struct manifest manifest = {.ticks_per_s = 100, .page_bytes = 4096};
    *stage = (struct stage){
        .sink = sink,
        .now_ns = STAGE_START_NS,
        .interval_ns = interval_ns,
        .machine = {{.metric = METRIC_MACHINE_TOTAL, .value = GIB},
                    {.metric = METRIC_MACHINE_AVAILABLE, .value = GIB},
                    {.metric = METRIC_MACHINE_OOM_KILL, .value = 7}},
        .machine_count = 3,
    };
    assert_ok(sink.manifest(sink.context, &manifest));
}

void stage_rename(struct process *process, const char *name)
{
    assert_ok(buffer_assign(&process->name, slice_of(name)));
    assert_ok(buffer_assign(&process->arguments, slice_of(name)));
    process->has_name = process->announce = true;
}

struct process *stage_add(struct stage *stage, int32_t pid, const char *name)
{
    struct process *process = idmap_obtain(&stage->processes, (uint64_t)pid, sizeof *process);
    assert_non_null(process);
    uint64_t start_ns = stage->now_ns == STAGE_START_NS ? NS_PER_S : stage->now_ns;
    *process = (struct process){.key = {pid, start_ns}, .is_new = true, .has_start = true};
    stage_rename(process, name);
    return process;
}

void stage_set(struct process *process, enum metric counter, uint64_t value)
{
    process->counters.present |= BIT(counter);
    process->counters.changed |= BIT(counter);
    process->counters.values[counter] = (int64_t)value;
}

void stage_set_anon(struct process *process, uint64_t bytes)
{
    stage_set(process, METRIC_RSS, bytes);
    stage_set(process, METRIC_RSS_ANON, bytes);
}

static void descriptor_done(void *value)
{
    buffer_done(&((struct descriptor *)value)->path);
}

static void process_done(void *value)
{
    struct process *process = value;
    buffer_done(&process->name);
    buffer_done(&process->arguments);
    buffer_done(&process->cgroup);
    buffer_done(&process->exe);
    idmap_clear(&process->descriptors, descriptor_done);
    free(process->mappings.list.items);
}

void stage_remove(struct stage *stage, struct process *process)
{
    assert_ok(LIST_PUSH(&stage->gone, process->key));
    process_done(process);
    idmap_remove(&stage->processes, process);
}

void stage_set_used(struct stage *stage, uint64_t bytes)
{
    stage->machine[1].value = (int64_t)(GIB - bytes);
}

void stage_count_oom_kill(struct stage *stage)
{
    stage->machine[2].value++;
}

void stage_set_machine(struct stage *stage, enum metric metric, int64_t value)
{
    size_t at = 0;
    while (at < stage->machine_count && stage->machine[at].metric != metric)
        at++;
    assert_true(at < STAGE_MACHINE_COUNTERS);
    stage->machine_count = MAX(stage->machine_count, at + 1);
    stage->machine[at] = (struct machine_counter){.metric = metric, .value = value};
}

struct cgroup *stage_cgroup(struct stage *stage, const char *path)
{
    size_t at = 0;
    while (at < stage->cgroup_count &&
           !slice_equals(buffer_slice(&stage->cgroups[at].path), slice_of(path)))
        at++;
    assert_true(at < STAGE_CGROUPS);
    if (at == stage->cgroup_count) {
        stage->cgroups[stage->cgroup_count++] =
            (struct cgroup){.id = ++stage->last_cgroup_id, .is_new = true};
        assert_ok(buffer_assign(&stage->cgroups[at].path, slice_of(path)));
    }
    return &stage->cgroups[at];
}

void stage_set_cgroup(struct stage *stage, const char *path, enum metric metric, int64_t value)
{
    metric_set(&stage_cgroup(stage, path)->counters, metric, value);
}

void stage_remove_cgroup(struct stage *stage, const char *path)
{
    struct cgroup *cgroup = stage_cgroup(stage, path);
    stage->gone_cgroups[stage->gone_cgroup_count++] = *cgroup;
    struct cgroup *last = &stage->cgroups[--stage->cgroup_count];
    memmove(cgroup, cgroup + 1, (size_t)(last - cgroup) * sizeof *cgroup);
}

void stage_set_mount(struct stage *stage, const char *path, int64_t used_bytes)
{
    size_t at = 0;
    while (at < stage->mount_count && !slice_equals(stage->mounts[at].path, slice_of(path)))
        at++;
    assert_true(at < STAGE_MOUNTS);
    stage->mount_count = MAX(stage->mount_count, at + 1);
    stage->mounts[at] =
        (struct mount){.path = slice_of(path), .changed = true, .used_bytes = used_bytes};
}

void stage_set_parent(struct process *process, int32_t ppid)
{
    process->has_ppid = process->announce = true;
    process->ppid = ppid;
}

void stage_move(struct process *process, const char *cgroup)
{
    assert_ok(buffer_assign(&process->cgroup, slice_of(cgroup)));
    process->announce = true;
}

void stage_gap(struct stage *stage, uint64_t length_ns, enum gap_cause cause)
{
    struct gap gap = {stage->now_ns - stage->interval_ns, stage->now_ns + length_ns, cause};
    stage->now_ns = gap.to_ns;
    assert_ok(stage->sink.gap(stage->sink.context, &gap));
}

static void forget_gone_cgroups(struct stage *stage)
{
    while (stage->gone_cgroup_count > 0)
        buffer_done(&stage->gone_cgroups[--stage->gone_cgroup_count].path);
}

void stage_sample(struct stage *stage)
{
    const struct cgroup *cgroups[STAGE_CGROUPS];
    const struct cgroup *gone_cgroups[STAGE_CGROUPS];
    for (size_t i = 0; i < STAGE_CGROUPS; i++) {
        cgroups[i] = &stage->cgroups[i];
        gone_cgroups[i] = &stage->gone_cgroups[i];
    }
    LIST(const struct process *) changed = {0};
    IDMAP_FOR_EACH (const struct process, process, &stage->processes)
        if (process->announce || process->counters.changed)
            assert_ok(LIST_PUSH(&changed, process));
    struct frame frame = {.kind = stage->is_extra ? FRAME_EXTRA : FRAME_DELTA,
                          .start_ns = stage->now_ns,
                          .end_ns = stage->now_ns,
                          .realtime_ns = stage->realtime_ns};
    struct frame_changes sample = {
        .frame = &frame,
        .gone = stage->gone.items,
        .gone_count = stage->gone.count,
        .changed = changed.items,
        .changed_count = changed.count,
        .processes = &stage->processes,
        .machine = {.counters = stage->machine, .counter_count = stage->machine_count},
        .cgroups = {.gone = gone_cgroups,
                    .gone_count = stage->gone_cgroup_count,
                    .changed = cgroups,
                    .changed_count = stage->cgroup_count,
                    .all = cgroups,
                    .count = stage->cgroup_count},
        .mounts = {stage->mounts, stage->mount_count},
        .command = stage->command,
        .kill_sources = stage->kill_sources,
    };
    assert_ok(stage->sink.sample(stage->sink.context, &sample));
    free(changed.items);

    IDMAP_FOR_EACH (struct process, process, &stage->processes) {
        process->is_new = process->announce = false;
        process->counters.changed = 0;
        process->mappings.changed = false;
    }
    for (size_t i = 0; i < stage->cgroup_count; i++)
        stage->cgroups[i].is_new = stage->cgroups[i].is_newborn = false;
    forget_gone_cgroups(stage);
    stage->is_extra = false;
    stage->command = NULL;
    stage->realtime_ns += stage->realtime_ns ? stage->interval_ns : 0;
    stage->gone.count = 0;
    stage->now_ns += stage->interval_ns;
}

void stage_trace_anon(struct stage *stage, struct derived_counter counter)
{
    counter.metric = METRIC_RSS_ANON;
    counter.of_process = true;
    assert_ok(stage->sink.derived(stage->sink.context, &counter));
}

void stage_finish(struct stage *stage)
{
    assert_ok(stage->sink.finish(stage->sink.context));
    idmap_clear(&stage->processes, process_done);
    free(stage->gone.items);
    forget_gone_cgroups(stage);
    for (size_t i = 0; i < stage->cgroup_count; i++)
        buffer_done(&stage->cgroups[i].path);
}
