#include "proto/tracks.h"

#include <xxhash.h>

#define EVENT_TYPE_COUNTER 4

static uint64_t child_uuid(uint64_t parent, uint64_t label)
{
    uint64_t mixed = parent * 0x9e3779b97f4a7c15 + label;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    mixed ^= mixed >> 31;
    return mixed ? mixed : 1; // 0 is Perfetto's default track
}

uint64_t track_of_process(struct process_key key)
{
    return child_uuid(child_uuid(1, (uint64_t)key.pid), key.start_ns);
}

uint64_t track_of_top(enum top_track top)
{
    return child_uuid(top, 0);
}

uint64_t track_of_path(enum top_track top, struct slice path)
{
    return child_uuid(track_of_top(top), XXH3_64bits(path.data, path.size));
}

// Released traces hold these ids, so they follow the name and not the enum's order.
static uint64_t named_uuid(uint64_t parent, const char *name)
{
    uint64_t label = 0;
    while (*name)
        label = label * 131 + (unsigned char)*name++;
    return child_uuid(parent, label);
}

static int write_descriptor(struct encoder *encoder, Pb__TrackDescriptor *descriptor, uint64_t uuid)
{
    SET_FIELD(descriptor, uuid, uuid);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.track_descriptor = descriptor;
    return encoder_write(encoder, &packet);
}

// With a blank between them, unless one is empty.
static ProtobufCBinaryData joined(struct arena *arena, struct slice first, struct slice second)
{
    if (first.size == 0 || second.size == 0)
        return arena_text(arena, first.size ? first : second);
    char *text = arena_take(arena, first.size + 1 + second.size, 1);
    if (!text)
        return (ProtobufCBinaryData){0};
    memcpy(text, first.data, first.size);
    text[first.size] = ' ';
    memcpy(text + first.size + 1, second.data, second.size);
    return arena_text(arena, (struct slice){text, first.size + 1 + second.size});
}

struct track_value {
    uint64_t parent;
    struct slice path;
    const char *name;
    enum metric_unit unit;
    bool first;
    int64_t value;
};

static int write_value(struct encoder *encoder, struct track_value value)
{
    uint64_t uuid = named_uuid(value.parent, value.name);
    if (value.first) {
        Pb__TrackDescriptor__Counter counter = PB__TRACK_DESCRIPTOR__COUNTER__INIT;
        if (value.unit != UNIT_NONE)
            SET_FIELD(&counter, unit, value.unit);
        Pb__TrackDescriptor descriptor = PB__TRACK_DESCRIPTOR__INIT;
        descriptor.counter = &counter;
        SET_FIELD(&descriptor, parent_uuid, value.parent);
        SET_FIELD(&descriptor, name, joined(&encoder->arena, value.path, slice_of(value.name)));
        int result = write_descriptor(encoder, &descriptor, uuid);
        if (result < 0)
            return result;
    }
    Pb__TrackEvent event = PB__TRACK_EVENT__INIT;
    SET_FIELD(&event, type, EVENT_TYPE_COUNTER);
    SET_FIELD(&event, track_uuid, uuid);
    SET_FIELD(&event, counter_value, value.value);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.track_event = &event;
    return encoder_write(encoder, &packet);
}

int track_describe(struct encoder *encoder, uint64_t uuid, uint64_t parent, struct slice name,
                   struct slice path)
{
    Pb__TrackDescriptor descriptor = PB__TRACK_DESCRIPTOR__INIT;
    if (parent)
        SET_FIELD(&descriptor, parent_uuid, parent);
    SET_FIELD(&descriptor, name, joined(&encoder->arena, name, path));
    return write_descriptor(encoder, &descriptor, uuid);
}

int track_write_metric(struct encoder *encoder, struct track_subject subject, enum metric metric,
                       int64_t value, bool first)
{
    const struct metric_info *info = &metric_table[metric];
    uint64_t parent = subject.uuid;
    if ((info->flags & METRIC_IS_DETAIL) && encoder->manifest->trace_level >= 1)
        parent = named_uuid(subject.uuid, "details");
    if (first && parent != subject.uuid && parent != encoder->described_details) {
        int result = track_describe(encoder, parent, subject.uuid, SLICE("details"), SLICE(""));
        if (result < 0)
            return result;
        encoder->described_details = parent;
    }
    return write_value(
        encoder, (struct track_value){parent, subject.path, info->name, info->unit, first, value});
}

int track_write_values(struct encoder *encoder, struct track_subject subject,
                       const struct metric_values *values, enum metric part)
{
    int result = 0;
    for (uint64_t rest = metric_values_to_export(values); rest && result == 0; rest &= rest - 1) {
        int slot = __builtin_ctzll(rest);
        enum metric metric = (enum metric)((int)part + slot);
        if (metric_table[metric].perfetto == 0)
            result = track_write_metric(encoder, subject, metric, values->values[slot],
                                        values->first & BIT(slot));
    }
    return result;
}

int tracks_write_process(struct encoder *encoder, const struct process *process)
{
    if (!process->announce)
        return 0;
    Pb__TrackDescriptor__Process subject = PB__TRACK_DESCRIPTOR__PROCESS__INIT;
    SET_FIELD(&subject, pid, process->key.pid);
    Pb__TrackDescriptor descriptor = PB__TRACK_DESCRIPTOR__INIT;
    descriptor.process = &subject;
    return write_descriptor(encoder, &descriptor, track_of_process(process->key));
}

static int write_thread_times(struct encoder *encoder, const struct process *process,
                              const struct thread *thread)
{
    uint64_t uuid = child_uuid(track_of_process(process->key), (uint64_t)thread->tid);
    bool any_first = false;
    for (size_t i = 0; i < thread->times.count; i++)
        any_first |= thread->times.items[i].first;

    int result = 0;
    if (any_first) {
        Pb__TrackDescriptor__Thread subject = PB__TRACK_DESCRIPTOR__THREAD__INIT;
        SET_FIELD(&subject, pid, process->key.pid);
        SET_FIELD(&subject, tid, thread->tid);
        Pb__TrackDescriptor descriptor = PB__TRACK_DESCRIPTOR__INIT;
        descriptor.thread = &subject;
        result = write_descriptor(encoder, &descriptor, uuid);
    }
    for (size_t i = 0; i < thread->times.count && result == 0; i++) {
        const struct frequency_time *time = &thread->times.items[i];
        struct counter_name name = frequency_counter_name(time->policy, time->khz);
        result = write_value(encoder, (struct track_value){uuid, SLICE(""), name.text, UNIT_NS,
                                                           time->first, time->ns});
    }
    return result;
}

int tracks_write_counters(struct encoder *encoder, const struct process *process)
{
    struct track_subject subject = {.uuid = track_of_process(process->key)};
    int result = track_write_values(encoder, subject, &process->counters, METRICS_OF_PROCESS);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        if (result == 0 && thread->times.count > 0)
            result = write_thread_times(encoder, process, thread);
    return result;
}
