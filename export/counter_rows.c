#include "export/counter_rows.h"

#define ROW_AT(time)                                                                               \
    {                                                                                              \
        .ts_ns = (time), .pid = NO_ID, .tid = NO_ID, .cpu = NO_ID, .source = "proc"                \
    }

static int rows_of_machine(struct row_writer writer, const struct frame_changes *sample)
{
    const struct machine_view *machine = &sample->machine;
    struct counter_row row = ROW_AT(sample->frame->start_ns);
    int result = 0;
    for (size_t i = 0; i < machine->counter_count && result == 0; i++) {
        row.counter = metric_table[machine->counters[i].metric].name;
        row.value = machine->counters[i].value;
        if (machine->counters[i].changed && !machine->counters[i].is_quiet)
            result = writer.write(writer.context, &row);
    }
    for (size_t i = 0; i < machine->cpu_count; i++) {
        const struct cpu_counters *cpu = &machine->cpus[i];
        row.cpu = (int32_t)cpu->cpu;
        for (unsigned column = 0; column < cpu->columns && result == 0; column++) {
            row.counter = cpu_time_names[column];
            row.value = cpu->ns[column];
            if (cpu->changed & BIT(column))
                result = writer.write(writer.context, &row);
        }
    }
    return result;
}

// A sparse metric that falls to 0 at a key frame has ended, but is present.
static int rows_of_values(struct row_writer writer, struct counter_row row,
                          const struct metric_values *values, enum metric part, uint64_t unsettable,
                          uint64_t smaps_read_ns)
{
    uint64_t slots =
        metric_values_to_export(values) | (values->ended & (values->present | unsettable));
    int result = 0;
    for (; slots && result == 0; slots &= slots - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(slots);
        const struct metric_info *info = &metric_table[(unsigned)part + slot];
        row.counter = info->name;
        row.value = values->values[slot];
        row.is_unset = !(values->present & BIT(slot));
        row.read_ns = info->source == FROM_SMAPS ? smaps_read_ns : 0;
        if (info->level <= writer.trace_level)
            result = writer.write(writer.context, &row);
    }
    return result;
}

static int rows_of_cgroups(struct row_writer writer, const struct frame_changes *sample)
{
    struct counter_row row = ROW_AT(sample->frame->start_ns);
    row.source = row.subject_key = "cgroup";
    int result = 0;
    for (size_t i = 0; i < sample->cgroups.changed_count && result == 0; i++) {
        const struct cgroup *cgroup = sample->cgroups.changed[i];
        row.name = buffer_slice(&cgroup->path);
        result = rows_of_values(writer, row, &cgroup->counters, METRICS_OF_CGROUP,
                                CGROUP_LIMIT_SLOTS, 0);
    }
    return result;
}

static int rows_of_mounts(struct row_writer writer, const struct frame_changes *sample)
{
    struct counter_row row = ROW_AT(sample->frame->start_ns);
    row.source = row.subject_key = "mount";
    int result = 0;
    for (size_t i = 0; i < sample->mounts.count && result == 0; i++) {
        struct metric_values values = mount_values(&sample->mounts.all[i]);
        row.name = sample->mounts.all[i].path;
        result = rows_of_values(writer, row, &values, METRICS_OF_MOUNT, 0, 0);
    }
    return result;
}

int rows_of_other_subjects(struct row_writer writer, const struct frame_changes *sample)
{
    int result = rows_of_machine(writer, sample);
    if (result == 0)
        result = rows_of_cgroups(writer, sample);
    return result < 0 ? result : rows_of_mounts(writer, sample);
}

int rows_of_process(struct row_writer writer, const struct frame *frame,
                    const struct process *process)
{
    struct counter_row row = ROW_AT(frame->start_ns);
    row.pid = process->key.pid;
    row.name = buffer_slice(&process->name);
    int result = rows_of_values(writer, row, &process->counters, METRICS_OF_PROCESS, 0,
                                process->smaps_read_ns);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads) {
        row.tid = thread->tid;
        for (size_t i = 0; i < thread->times.count && result == 0; i++) {
            const struct frequency_time *time = &thread->times.items[i];
            struct counter_name name = frequency_counter_name(time->policy, time->khz);
            row.counter = name.text;
            row.value = time->ns;
            result = writer.write(writer.context, &row);
        }
    }
    return result;
}

int row_of_derived(struct row_writer writer, const struct derived_counter *derived)
{
    if (derived->metric != METRIC_NONE && metric_table[derived->metric].level > writer.trace_level)
        return 0;
    struct counter_row row = {
        .ts_ns = derived->ts_ns,
        .pid = derived->of_process ? derived->pid : NO_ID,
        .tid = derived->tid != 0 ? derived->tid : NO_ID,
        .cpu = NO_ID,
        .name = derived->name,
        .counter = derived->counter,
        .value = derived->value,
        .source = "ftrace",
    };
    return writer.write(writer.context, &row);
}
