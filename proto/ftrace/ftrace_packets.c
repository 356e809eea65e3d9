#include "proto/ftrace/ftrace_packets.h"

#include "engine/ftrace/batch.h"
#include "proto/encoder.h"
#include "proto/ftrace/event_message.h"

#include <stdlib.h>

#define PHASE_START 1
#define PHASE_END 2

struct ftrace_packets {
    struct arena arena;
    struct event_binding bindings[]; // for each row of the event table
};

struct ftrace_packets *ftrace_packets_new(void)
{
    return calloc(1,
                  sizeof(struct ftrace_packets) + event_type_count * sizeof(struct event_binding));
}

void ftrace_packets_free(struct ftrace_packets *packets)
{
    if (packets)
        arena_done(&packets->arena);
    free(packets);
}

static int finish_packet(struct arena *arena, struct packet_writer *writer, Pb__TracePacket *packet)
{
    int result = arena->failed ? -ENOMEM : packet_write(writer, packet);
    arena_reset(arena);
    return result;
}

// A bundle is a run of one CPU's events, and can tell of a loss only before its first.
static size_t bundle_length(const struct event *events, size_t count)
{
    size_t length = 1;
    while (length < count && events[length].cpu == events[0].cpu &&
           events[length].role != ROLE_LOSS)
        length++;
    return length;
}

static int write_bundle(struct ftrace_packets *packets, struct packet_writer *writer,
                        enum state_encoding encoding, const struct event *events, size_t count)
{
    struct arena *arena = &packets->arena;
    Pb__FtraceEventBundle bundle = PB__FTRACE_EVENT_BUNDLE__INIT;
    SET_FIELD(&bundle, cpu, events[0].cpu);
    bundle.event = ARENA_POINTERS(arena, count);
    for (size_t i = 0; i < count && !arena->failed; i++) {
        if (events[i].role == ROLE_LOSS)
            SET_FIELD(&bundle, lost_events, true);
        else
            bundle.event[bundle.n_event++] =
                event_message(arena, packets->bindings, encoding, &events[i]);
    }
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.ftrace_events = &bundle;
    return finish_packet(arena, writer, &packet);
}

static void fill_cpu_stats(Pb__FtraceStats__Cpu *message, const struct cpu_statistics *statistics)
{
    const struct cpu_stats *stats = &statistics->stats;
#define COPY(field, stat, unit)                                                                    \
    (message->has_##field = (stats->present & BIT(stat)) != 0,                                     \
     message->field = (__typeof__(message->field))stats->values[stat] / (unit))
    SET_FIELD(message, cpu, statistics->cpu);
    COPY(entries, CPU_STAT_ENTRIES, 1);
    COPY(overrun, CPU_STAT_OVERRUN, 1);
    COPY(commit_overrun, CPU_STAT_COMMIT_OVERRUN, 1);
    COPY(bytes, CPU_STAT_BYTES, 1);
    COPY(oldest_event_s, CPU_STAT_OLDEST_EVENT_NS, NS_PER_S);
    COPY(now_s, CPU_STAT_NOW_NS, NS_PER_S);
    COPY(dropped_events, CPU_STAT_DROPPED_EVENTS, 1);
    COPY(read_events, CPU_STAT_READ_EVENTS, 1);
#undef COPY
}

static int write_statistics(struct arena *arena, struct packet_writer *writer,
                            const struct ftrace_batch *batch)
{
    Pb__FtraceStats stats = PB__FTRACE_STATS__INIT;
    SET_FIELD(&stats, phase, batch->statistics_open_the_trace ? PHASE_START : PHASE_END);
    stats.cpu_stats = ARENA_POINTERS(arena, batch->statistics_count);
    for (size_t i = 0; i < batch->statistics_count; i++) {
        Pb__FtraceStats__Cpu *cpu = arena_message(arena, &pb__ftrace_stats__cpu__descriptor);
        if (arena->failed)
            break;
        fill_cpu_stats(cpu, &batch->statistics[i]);
        stats.cpu_stats[stats.n_cpu_stats++] = cpu;
    }
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.ftrace_stats = &stats;
    return finish_packet(arena, writer, &packet);
}

static int write_task(struct arena *arena, struct packet_writer *writer,
                      const struct ftrace_task *task)
{
    Pb__ProcessTree__Thread thread = PB__PROCESS_TREE__THREAD__INIT;
    SET_FIELD(&thread, tid, task->tid);
    SET_FIELD(&thread, tgid, task->pid);
    thread.has_name = task->has_name;
    thread.name = arena_text(arena, task->name);

    // Perfetto cuts a lone argument at its first blank, so such a name gets an empty second one.
    ProtobufCBinaryData arguments[2] = {thread.name};
    Pb__ProcessTree__Process process = PB__PROCESS_TREE__PROCESS__INIT;
    SET_FIELD(&process, pid, task->pid);
    SET_FIELD(&process, cmdline_is_comm, true);
    process.cmdline = arguments;
    process.n_cmdline = memchr(task->name.data, ' ', task->name.size) ? 2 : 1;

    Pb__ProcessTree tree = PB__PROCESS_TREE__INIT;
    tree.threads = (Pb__ProcessTree__Thread *[]){&thread};
    tree.n_threads = 1;
    tree.processes = (Pb__ProcessTree__Process *[]){&process};
    tree.n_processes = task->has_name && task->tid == task->pid;

    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    SET_FIELD(&packet, timestamp, task->ts_ns);
    packet.process_tree = &tree;
    return finish_packet(arena, writer, &packet);
}

int ftrace_packets_write(struct ftrace_packets *packets, struct packet_writer *writer,
                         const struct ftrace_batch *batch)
{
    enum state_encoding encoding = state_encoding_for(batch->manifest);
    int result = 0;
    for (size_t i = 0, length; i < batch->event_count && result == 0; i += length) {
        length = bundle_length(&batch->events[i], batch->event_count - i);
        result = write_bundle(packets, writer, encoding, &batch->events[i], length);
    }
    for (size_t i = 0; i < batch->task_count && result == 0; i++)
        result = write_task(&packets->arena, writer, &batch->tasks[i]);
    if (result == 0 && batch->statistics_count > 0)
        result = write_statistics(&packets->arena, writer, batch);
    return result;
}
