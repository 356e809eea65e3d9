#include "proto/encoder.h"

static bool set_counters(Pb__ProcessStats__Process *entry, const struct metric_values *counters)
{
    bool any = false;
    for (uint64_t rest = metric_values_to_export(counters); rest; rest &= rest - 1) {
        int counter = __builtin_ctzll(rest);
        const struct metric_info *info = &metric_table[counter];
        if (info->perfetto == 0)
            continue;
        uint64_t value = (uint64_t)counters->values[counter];
        message_set_number(&entry->base, info->perfetto,
                           info->unit == UNIT_BYTES ? value / KIB : value);
        any = true;
    }
    return any;
}

// The fields that Perfetto read up to version 25. Later versions use the tracks instead.
static void add_times(Pb__ProcessStats__Process *entry, struct arena *arena,
                      const struct thread *thread)
{
    Pb__ProcessStats__Thread *times = arena_message(arena, &pb__process_stats__thread__descriptor);
    uint32_t *indices = arena_take(arena, thread->times.count, sizeof *indices);
    uint64_t *ticks = arena_take(arena, thread->times.count, sizeof *ticks);
    if (arena->failed)
        return;
    size_t count = 0;
    for (size_t i = 0; i < thread->times.count; i++) {
        indices[count] = thread->times.items[i].index;
        ticks[count] = thread->times.items[i].ticks;
        count += indices[count] != 0;
    }
    SET_FIELD(times, tid, thread->tid);
    times->cpu_freq_indices = indices;
    times->cpu_freq_ticks = ticks;
    times->n_cpu_freq_indices = times->n_cpu_freq_ticks = count;
    entry->threads[entry->n_threads++] = times;
}

static void add_descriptor(Pb__ProcessStats__Process *entry, struct arena *arena,
                           const struct descriptor *descriptor)
{
    Pb__ProcessStats__Descriptor *info =
        arena_message(arena, &pb__process_stats__descriptor__descriptor);
    if (arena->failed)
        return;
    SET_FIELD(info, fd, (uint64_t)descriptor->fd);
    SET_FIELD(info, path, arena_text(arena, buffer_slice(&descriptor->path)));
    entry->fds[entry->n_fds++] = info;
}

static void add_process(Pb__ProcessStats *stats, struct arena *arena, const struct process *process)
{
    Pb__ProcessStats__Process *entry =
        arena_message(arena, &pb__process_stats__process__descriptor);
    if (arena->failed)
        return;
    SET_FIELD(entry, pid, process->key.pid);
    entry->threads = ARENA_POINTERS(arena, process->threads.count);
    entry->fds = ARENA_POINTERS(arena, process->descriptors.count);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        if (thread->times.count > 0)
            add_times(entry, arena, thread);
    IDMAP_FOR_EACH (const struct descriptor, descriptor, &process->descriptors)
        if (descriptor->changed)
            add_descriptor(entry, arena, descriptor);
    if (set_counters(entry, &process->counters) || entry->n_threads > 0 || entry->n_fds > 0)
        stats->processes[stats->n_processes++] = entry;
}

int process_stats_write(struct encoder *encoder, struct process_list processes)
{
    const struct frame_changes *sample = encoder->sample;
    Pb__ProcessStats stats = PB__PROCESS_STATS__INIT;
    stats.processes = ARENA_POINTERS(&encoder->arena, processes.count);
    for (size_t i = 0; i < processes.count; i++)
        add_process(&stats, &encoder->arena, processes.items[i]);
    // A sample in which nothing changed still shows that it was taken, and when.
    if (stats.n_processes == 0 && sample->frame->kind == FRAME_EXTRA)
        return encoder_discard(encoder);

    SET_FIELD(&stats, collection_end_timestamp, sample->frame->end_ns);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.process_stats = &stats;
    return encoder_write(encoder, &packet);
}

int process_stats_write_zeros(struct encoder *encoder, int32_t pid, uint64_t metrics)
{
    Pb__ProcessStats__Process entry = PB__PROCESS_STATS__PROCESS__INIT;
    SET_FIELD(&entry, pid, pid);
    if (!set_counters(&entry, &(struct metric_values){.changed = metrics}))
        return 0;
    Pb__ProcessStats stats = PB__PROCESS_STATS__INIT;
    stats.processes = (Pb__ProcessStats__Process *[]){&entry};
    stats.n_processes = 1;
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.process_stats = &stats;
    return encoder_write(encoder, &packet);
}
