#include "export/counter_rows.h"

int rows_of_machine(struct row_writer writer, const struct frame_changes *sample)
{
    const struct machine_view *machine = &sample->machine;
    struct counter_row row = {
        .ts_ns = sample->frame->start_ns, .pid = NO_ID, .tid = NO_ID, .cpu = NO_ID};
    int result = 0;
    for (size_t i = 0; i < machine->counter_count && result == 0; i++) {
        row.counter = machine->counters[i].name;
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

int rows_of_process(struct row_writer writer, const struct frame *frame,
                    const struct process *process)
{
    struct counter_row row = {.ts_ns = frame->start_ns,
                              .pid = process->key.pid,
                              .tid = NO_ID,
                              .cpu = NO_ID,
                              .name = buffer_slice(&process->name)};
    int result = 0;
    for (enum metric counter = 0; counter < PROCESS_METRIC_COUNT && result == 0; counter++) {
        bool from_smaps = metric_table[counter].source == FROM_SMAPS;
        row.read_ns = from_smaps ? process->smaps_read_ns : 0;
        row.counter = metric_table[counter].name;
        row.value = process->counters.values[counter];
        if (metric_values_to_export(&process->counters) & BIT(counter))
            result = writer.write(writer.context, &row);
    }
    row.read_ns = 0;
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

struct counter_row row_of_derived(const struct derived_counter *derived)
{
    return (struct counter_row){
        .ts_ns = derived->ts_ns,
        .pid = derived->of_process ? derived->pid : NO_ID,
        .tid = derived->tid != 0 ? derived->tid : NO_ID,
        .cpu = NO_ID,
        .name = derived->name,
        .counter = derived->counter,
        .value = derived->value,
        .from_ftrace = true,
    };
}
