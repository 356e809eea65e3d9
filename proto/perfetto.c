#include "proto/perfetto.h"

#include "proto/endings.h"
#include "proto/ftrace/ftrace_packets.h"

#include <stdlib.h>

#define PROCESSES_IN_A_PACKET 64

struct perfetto {
    struct output own;
    struct output bridging;
    struct encoder encoder;
    struct endings endings;
    struct ftrace_packets *ftrace;
};

struct perfetto *perfetto_new(struct output output)
{
    return perfetto_new_split(output, output);
}

struct perfetto *perfetto_new_split(struct output own, struct output bridging)
{
    struct perfetto *perfetto = calloc(1, sizeof *perfetto);
    if (!perfetto)
        return NULL;
    perfetto->own = own;
    perfetto->bridging = bridging;
    perfetto->ftrace = ftrace_packets_new();
    if (perfetto->ftrace)
        return perfetto;
    free(perfetto);
    return NULL;
}

void perfetto_free(struct perfetto *perfetto)
{
    if (!perfetto)
        return;
    ftrace_packets_free(perfetto->ftrace);
    endings_clear(&perfetto->endings);
    buffer_done(&perfetto->encoder.writer.packed);
    arena_done(&perfetto->encoder.arena);
    free(perfetto);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct perfetto *perfetto = context;
    perfetto->encoder.manifest = manifest;
    if (manifest->trace_level == 0)
        endings_clear(&perfetto->endings);
    return 0;
}

// NULL at level 0, which has nothing that bridges frames.
static struct encoder *bridging_encoder(struct perfetto *perfetto)
{
    perfetto->encoder.writer.output = perfetto->bridging;
    return perfetto->encoder.manifest->trace_level >= 1 ? &perfetto->encoder : NULL;
}

static int take_gap(void *context, const struct gap *gap)
{
    struct encoder *encoder = bridging_encoder(context);
    return encoder ? incidents_write_gap(encoder, gap) : 0;
}

// Perfetto shows those of ftrace by itself, and the engine may or may not be tracking them.
static int take_kill(void *context, const struct kill *kill)
{
    struct encoder *encoder = bridging_encoder(context);
    bool is_traced = kill->source == KILL_SOURCE_FTRACE || kill->source == KILL_SOURCE_MARKER;
    return encoder && !is_traced ? incidents_write_kill(encoder, kill) : 0;
}

static int for_each_change(struct encoder *encoder,
                           int (*write)(struct encoder *, const struct process *))
{
    int result = 0;
    for (size_t i = 0; i < encoder->sample->changed_count && result == 0; i++)
        result = write(encoder, encoder->sample->changed[i]);
    return result;
}

// A packet for all the processes of a key frame would take more memory than the engine does.
static int for_each_part(struct encoder *encoder,
                         int (*write)(struct encoder *, struct process_list))
{
    struct process_list rest = {encoder->sample->changed, encoder->sample->changed_count};
    size_t most = encoder->manifest->trace_level >= 1 ? PROCESSES_IN_A_PACKET : SIZE_MAX;
    for (; rest.count > most; rest.items += most, rest.count -= most) {
        int result = write(encoder, (struct process_list){rest.items, most});
        if (result < 0)
            return result;
    }
    return write(encoder, rest);
}

static int take_sample(void *context, const struct frame_changes *sample)
{
    struct perfetto *perfetto = context;
    struct encoder *encoder = &perfetto->encoder;
    encoder->sample = sample;
    int result = bridging_encoder(perfetto) ? endings_take_sample(&perfetto->endings, encoder) : 0;

    encoder->writer.output = perfetto->own;
    encoder->ts_ns = sample->frame->start_ns;
    encoder->described_details = 0;
    if (result == 0 && sample->frame->kind == FRAME_KEY)
        result = system_write_preamble(encoder);
    if (result == 0)
        result = system_write_frequencies(encoder);
    // First, because a new track for a known pid is what tells Perfetto that the pid was reused.
    if (result == 0)
        result = for_each_change(encoder, tracks_write_process);
    if (result == 0)
        result = for_each_part(encoder, process_tree_write);
    if (result == 0)
        result = for_each_part(encoder, process_stats_write);
    if (result == 0)
        result = for_each_change(encoder, tracks_write_counters);
    if (result == 0)
        result = for_each_change(encoder, mappings_write);
    if (result == 0 && encoder->manifest->trace_level >= 1)
        result = subjects_write(encoder);
    if (result == 0 && sample->command)
        result = incidents_write_command(encoder, sample->command);
    return result < 0 ? result : system_write_stats(encoder);
}

static int take_ftrace(void *context, const struct ftrace_batch *batch)
{
    struct perfetto *perfetto = context;
    struct encoder *encoder = bridging_encoder(perfetto);
    int result = encoder ? endings_take_events(&perfetto->endings, encoder, batch) : 0;
    perfetto->encoder.writer.output = perfetto->own;
    return result < 0 ? result
                      : ftrace_packets_write(perfetto->ftrace, &perfetto->encoder.writer, batch);
}

struct sink perfetto_sink(struct perfetto *perfetto)
{
    return (struct sink){.manifest = take_manifest,
                         .gap = take_gap,
                         .kill = take_kill,
                         .sample = take_sample,
                         .ftrace = take_ftrace,
                         .context = perfetto};
}
