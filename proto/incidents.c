// Kills as instants and gaps as slices, each on a track of their own.
#include "proto/tracks.h"

#include <inttypes.h>
#include <stdio.h>

#define EVENT_TYPE_BEGIN 1
#define EVENT_TYPE_END 2
#define EVENT_TYPE_INSTANT 3
#define MAX_ANNOTATIONS 12
#define MAX_NAME_BYTES 200

struct incident {
    Pb__TrackEvent event;
    Pb__TrackEvent__Annotation annotations[MAX_ANNOTATIONS];
    Pb__TrackEvent__Annotation *list[MAX_ANNOTATIONS];
};

static Pb__TrackEvent__Annotation *annotate(struct incident *incident, const char *key)
{
    size_t at = incident->event.n_annotations++;
    assert(at < MAX_ANNOTATIONS);
    Pb__TrackEvent__Annotation *annotation = incident->list[at] = &incident->annotations[at];
    *annotation = (Pb__TrackEvent__Annotation)PB__TRACK_EVENT__ANNOTATION__INIT;
    SET_FIELD(annotation, name, (ProtobufCBinaryData){strlen(key), (uint8_t *)key});
    incident->event.annotations = incident->list;
    return annotation;
}

static void add_number(struct incident *incident, const char *key, bool known, int64_t value)
{
    if (known) {
        Pb__TrackEvent__Annotation *annotation = annotate(incident, key);
        SET_FIELD(annotation, int_value, value);
    }
}

static void add_text(struct incident *incident, struct arena *arena, const char *key,
                     struct slice text)
{
    if (text.size > 0) {
        Pb__TrackEvent__Annotation *annotation = annotate(incident, key);
        SET_FIELD(annotation, string_value, arena_text(arena, text));
    }
}

static int write_event(struct encoder *encoder, Pb__TrackEvent *event, enum top_track track,
                       uint32_t type, const char *name)
{
    SET_FIELD(event, type, type);
    SET_FIELD(event, track_uuid, track_of_top(track));
    if (name)
        SET_FIELD(event, name, arena_text(&encoder->arena, slice_of(name)));
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.track_event = event;
    return encoder_write(encoder, &packet);
}

int incidents_write_kill(struct encoder *encoder, const struct kill *kill)
{
    encoder->ts_ns = kill->ts_ns;
    int result = track_describe(encoder, track_of_top(TOP_KILLS), 0, SLICE("kills"), SLICE(""));
    if (result < 0)
        return result;

    struct arena *arena = &encoder->arena;
    struct incident incident = {.event = PB__TRACK_EVENT__INIT};
    add_text(&incident, arena, "killer", slice_of(killer_table[kill->kind].word));
    add_text(&incident, arena, "source", slice_of(kill_source_words[kill->source]));
    add_number(&incident, "pid", kill->pid != 0, kill->pid);
    add_number(&incident, "signal", kill->signal != 0, kill->signal);
    add_number(&incident, "rss_bytes", kill->has_rss, kill->rss_bytes);
    add_text(&incident, arena, "cgroup", kill->cgroup);
    add_text(&incident, arena, "limit_cgroup", kill->limit_cgroup);
    add_number(&incident, "limit_bytes", kill->limit.known, kill->limit.bytes);
    add_text(&incident, arena, "by_name", kill->asker_name);
    add_text(&incident, arena, "reason", kill->reason);

    struct slice victim = kill->name.size > 0 ? kill->name : kill->cgroup;
    if (victim.size == 0)
        victim = SLICE("a process");
    char name[2 * MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s %s by %s", (int)MIN(victim.size, MAX_NAME_BYTES), victim.data,
             kill->is_unconfirmed ? "probably killed" : "killed", killer_table[kill->kind].label);
    return write_event(encoder, &incident.event, TOP_KILLS, EVENT_TYPE_INSTANT, name);
}

int incidents_write_command(struct encoder *encoder, const struct command_outcome *command)
{
    struct kill kill = {.ts_ns = encoder->ts_ns,
                        .kind = KILL_SIGNAL,
                        .source = KILL_SOURCE_WAIT_STATUS,
                        .pid = command->pid,
                        .name = SLICE("the command"),
                        .signal = wait_status_signal(command->wait_status)};
    return kill.signal && !command->was_signalled_by_us ? incidents_write_kill(encoder, &kill) : 0;
}

int incidents_write_gap(struct encoder *encoder, const struct gap *gap)
{
    if (gap->to_ns <= gap->from_ns)
        return 0;
    Pb__TrackEvent begin = PB__TRACK_EVENT__INIT;
    Pb__TrackEvent end = PB__TRACK_EVENT__INIT;
    encoder->ts_ns = gap->from_ns;
    int result = track_describe(encoder, track_of_top(TOP_GAPS), 0, SLICE("gaps"), SLICE(""));
    if (result == 0)
        result =
            write_event(encoder, &begin, TOP_GAPS, EVENT_TYPE_BEGIN, gap_cause_names[gap->cause]);
    encoder->ts_ns = gap->to_ns;
    return result < 0 ? result : write_event(encoder, &end, TOP_GAPS, EVENT_TYPE_END, NULL);
}
