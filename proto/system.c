// Packets about the machine.
#include "proto/encoder.h"

#define INCREMENTAL_STATE_CLEARED 1
#define PERFETTO_CLOCK_REALTIME 1
#define PERFETTO_CLOCK_BOOTTIME 6
#define FIRST_CPU_TIME_FIELD 2

static int write_system_info(struct encoder *encoder)
{
    const struct manifest *manifest = encoder->manifest;
    struct arena *arena = &encoder->arena;
    Pb__SystemInfo__Utsname utsname = PB__SYSTEM_INFO__UTSNAME__INIT;
    Pb__SystemInfo info = PB__SYSTEM_INFO__INIT;
    if (manifest->kernel_release[0] || manifest->architecture[0]) {
        SET_FIELD(&utsname, sysname, arena_text(arena, slice_of(manifest->kernel_name)));
        SET_FIELD(&utsname, version, arena_text(arena, slice_of(manifest->kernel_version)));
        SET_FIELD(&utsname, release, arena_text(arena, slice_of(manifest->kernel_release)));
        SET_FIELD(&utsname, machine, arena_text(arena, slice_of(manifest->architecture)));
        info.utsname = &utsname;
    }
    SET_FIELD(&info, hz, (int64_t)manifest->ticks_per_s);
    SET_FIELD(&info, page_size, (uint32_t)manifest->page_bytes);
    if (manifest->cpus > 0)
        SET_FIELD(&info, num_cpus, (uint32_t)manifest->cpus);

    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.system_info = &info;
    SET_FIELD(&packet, sequence_flags, INCREMENTAL_STATE_CLEARED);
    SET_FIELD(&packet, incremental_state_cleared, true);
    return encoder_write(encoder, &packet);
}

static int write_clocks(struct encoder *encoder)
{
    const struct frame *frame = encoder->sample->frame;
    Pb__ClockSnapshot__Clock boot = PB__CLOCK_SNAPSHOT__CLOCK__INIT;
    Pb__ClockSnapshot__Clock date = PB__CLOCK_SNAPSHOT__CLOCK__INIT;
    SET_FIELD(&boot, clock_id, PERFETTO_CLOCK_BOOTTIME);
    SET_FIELD(&boot, timestamp, frame->start_ns);
    SET_FIELD(&date, clock_id, PERFETTO_CLOCK_REALTIME);
    SET_FIELD(&date, timestamp, frame->realtime_ns);

    Pb__ClockSnapshot snapshot = PB__CLOCK_SNAPSHOT__INIT;
    Pb__ClockSnapshot__Clock *clocks[] = {&boot, &date};
    snapshot.clocks = clocks;
    snapshot.n_clocks = COUNT_OF(clocks);
    SET_FIELD(&snapshot, primary_trace_clock, PERFETTO_CLOCK_BOOTTIME);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.clock_snapshot = &snapshot;
    return encoder_write(encoder, &packet);
}

// Every key frame starts with these, so that a trace may start at any of them.
int system_write_preamble(struct encoder *encoder)
{
    int result = write_system_info(encoder);
    return result == 0 && encoder->sample->frame->realtime_ns ? write_clocks(encoder) : result;
}

int system_write_frequencies(struct encoder *encoder)
{
    const struct frequency_table_view *table = &encoder->sample->frequencies;
    if (table->cpu_count == 0)
        return 0;
    Pb__CpuInfo info = PB__CPU_INFO__INIT;
    info.cpus = ARENA_POINTERS(&encoder->arena, table->cpu_count);
    for (size_t i = 0; i < table->cpu_count; i++) {
        Pb__CpuInfo__Cpu *cpu = arena_message(&encoder->arena, &pb__cpu_info__cpu__descriptor);
        if (encoder->arena.failed)
            return -ENOMEM;
        cpu->frequencies = (uint32_t *)table->cpus[i].khz;
        cpu->n_frequencies = table->cpus[i].count;
        info.cpus[info.n_cpus++] = cpu;
    }
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.cpu_info = &info;
    return encoder_write(encoder, &packet);
}

bool system_has_field(enum metric metric)
{
    return metric_table[metric].perfetto || metric == METRIC_MACHINE_FORKS;
}

static void add_counter(Pb__SysStats *stats, struct arena *arena,
                        const struct machine_counter *counter)
{
    uint64_t value = (uint64_t)counter->value;
    enum metric_source source = metric_table[counter->metric].source;
    if (counter->metric == METRIC_MACHINE_FORKS) {
        SET_FIELD(stats, num_forks, value);
        return;
    }
    Pb__SysStats__Value *entry = arena_message(arena, &pb__sys_stats__value__descriptor);
    if (arena->failed)
        return;
    SET_FIELD(entry, key, metric_table[counter->metric].perfetto);
    SET_FIELD(entry, value, source == FROM_MEMINFO ? value / KIB : value);
    if (source == FROM_MEMINFO)
        stats->meminfo[stats->n_meminfo++] = entry;
    else if (source == FROM_VMSTAT)
        stats->vmstat[stats->n_vmstat++] = entry;
    else
        stats->psi[stats->n_psi++] = entry;
}

// All of a CPU's columns, because Perfetto reads one that is left out as zero.
static void add_cpu(Pb__SysStats *stats, struct arena *arena, const struct cpu_counters *cpu)
{
    Pb__SysStats__CpuTimes *times = arena_message(arena, &pb__sys_stats__cpu_times__descriptor);
    if (arena->failed)
        return;
    SET_FIELD(times, cpu_id, cpu->cpu);
    for (unsigned i = 0; i < cpu->columns; i++)
        message_set_number(&times->base, FIRST_CPU_TIME_FIELD + i, (uint64_t)cpu->ns[i]);
    stats->cpu_stat[stats->n_cpu_stat++] = times;
}

int system_write_stats(struct encoder *encoder)
{
    const struct machine_view *machine = &encoder->sample->machine;
    struct arena *arena = &encoder->arena;
    Pb__SysStats stats = PB__SYS_STATS__INIT;
    stats.meminfo = ARENA_POINTERS(arena, machine->counter_count);
    stats.vmstat = ARENA_POINTERS(arena, machine->counter_count);
    stats.psi = ARENA_POINTERS(arena, machine->counter_count);
    stats.cpu_stat = ARENA_POINTERS(arena, machine->cpu_count);
    for (size_t i = 0; i < machine->counter_count; i++)
        if (machine->counters[i].changed && system_has_field(machine->counters[i].metric))
            add_counter(&stats, arena, &machine->counters[i]);
    for (size_t i = 0; i < machine->cpu_count; i++)
        if (machine->cpus[i].changed)
            add_cpu(&stats, arena, &machine->cpus[i]);
    if (stats.n_meminfo + stats.n_vmstat + stats.n_psi + stats.n_cpu_stat == 0 &&
        !stats.has_num_forks)
        return encoder_discard(encoder);

    SET_FIELD(&stats, collection_end_timestamp, encoder->sample->frame->end_ns);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.sys_stats = &stats;
    return encoder_write(encoder, &packet);
}
