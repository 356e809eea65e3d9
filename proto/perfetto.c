#include "proto/perfetto.h"

#include "proto/encoder.h"
#include "proto/ftrace/ftrace_packets.h"

#include <stdlib.h>

struct perfetto {
    struct encoder encoder;
    struct ftrace_packets *ftrace;
};

struct perfetto *perfetto_new(struct output output)
{
    struct perfetto *perfetto = calloc(1, sizeof *perfetto);
    if (!perfetto)
        return NULL;
    perfetto->encoder.writer.output = output;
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
    buffer_done(&perfetto->encoder.writer.packed);
    arena_done(&perfetto->encoder.arena);
    free(perfetto);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct perfetto *perfetto = context;
    perfetto->encoder.manifest = manifest;
    return 0;
}

static int for_each_change(struct encoder *encoder,
                           int (*write)(struct encoder *, const struct process *))
{
    int result = 0;
    for (size_t i = 0; i < encoder->sample->changed_count && result == 0; i++)
        result = write(encoder, encoder->sample->changed[i]);
    return result;
}

static int take_sample(void *context, const struct frame_changes *sample)
{
    struct encoder *encoder = &((struct perfetto *)context)->encoder;
    encoder->sample = sample;
    int result = sample->frame->kind == FRAME_KEY ? system_write_preamble(encoder) : 0;
    if (result == 0)
        result = system_write_frequencies(encoder);
    // First, because a new track for a known pid is what tells Perfetto that the pid was reused.
    if (result == 0)
        result = for_each_change(encoder, tracks_write_process);
    if (result == 0)
        result = process_tree_write(encoder);
    if (result == 0)
        result = process_stats_write(encoder);
    if (result == 0)
        result = for_each_change(encoder, tracks_write_counters);
    if (result == 0)
        result = for_each_change(encoder, mappings_write);
    return result < 0 ? result : system_write_stats(encoder);
}

static int take_ftrace(void *context, const struct ftrace_batch *batch)
{
    struct perfetto *perfetto = context;
    return ftrace_packets_write(perfetto->ftrace, &perfetto->encoder.writer, batch);
}

struct sink perfetto_sink(struct perfetto *perfetto)
{
    return (struct sink){.manifest = take_manifest,
                         .sample = take_sample,
                         .ftrace = take_ftrace,
                         .context = perfetto};
}
