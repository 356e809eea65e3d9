#include "fuzz/ftrace_replay.h"

#include "engine/engine.h"
#include "engine/ftrace/batch.h"
#include "export/ftrace_json.h"
#include "fuzz/harness.h"
#include "proto/ftrace/ftrace_packets.h"

struct writers {
    struct ftrace_packets *packets;
    struct packet_writer trace;
    struct json *json;
};

void ftrace_output_done(struct ftrace_output *output)
{
    buffer_done(&output->trace);
    buffer_done(&output->json);
}

static int write_batch(void *context, const struct ftrace_batch *batch)
{
    struct writers *writers = context;
    for (size_t i = 0; i < batch->event_count; i++) {
        const struct event *event = &batch->events[i];
        REQUIRE(event->ts_ns <= INT64_MAX && event->cpu < LIMIT_CPUS && event->tid >= 0);
        REQUIRE(event->value_count <= EVENT_MAX_VALUES);
    }
    REQUIRE(ftrace_json_write(writers->json, batch) == 0);
    return ftrace_packets_write(writers->packets, &writers->trace, batch);
}

static int check_counter(void *context, const struct derived_counter *counter)
{
    (void)context;
    REQUIRE(counter->pid >= 0 && counter->counter[0]);
    REQUIRE(counter->value >= 0 ||
            !slice_starts_with(slice_of(counter->counter), SLICE("mem.rss")));
    free(exact_copy(counter->name));
    return 0;
}

static int check_kill(void *context, const struct kill *kill)
{
    (void)context;
    REQUIRE(kill->pid > 0 && (!kill->has_rss || kill->rss_bytes >= 0));
    return 0;
}

static void feed(struct frame_consumer consumer, const struct ftrace_input *inputs, size_t count)
{
    struct frame frame = {.kind = FRAME_KEY, .watermark_ns = WATERMARK_ALL};
    for (size_t i = 0; i < count; i++) {
        char *copy = exact_copy(inputs[i].bytes);
        struct slice bytes = {copy, inputs[i].bytes.size};
        REQUIRE(consumer.file(consumer.context, &inputs[i].id, bytes) == 0);
        free(copy);
        if (inputs[i].ends_frame || i + 1 == count) {
            REQUIRE(consumer.commit(consumer.context, &frame) == 0);
            frame.kind = FRAME_EXTRA;
            frame.number++;
        }
    }
}

struct ftrace_output ftrace_replay(const struct ftrace_input *inputs, size_t count, bool big_endian,
                                   bool track)
{
    struct ftrace_output output = {0};
    struct writers writers = {ftrace_packets_new(),
                              {.output = output_to_buffer(&output.trace)},
                              json_new(output_to_buffer(&output.json))};
    struct sink sink = {.ftrace = write_batch,
                        .derived = track ? check_counter : NULL,
                        .kill = track ? check_kill : NULL,
                        .context = &writers};
    struct failure failure = {0};
    struct engine *engine = engine_new(sink, &failure);
    REQUIRE(engine && writers.packets && writers.json);

    struct manifest manifest = {
        .ticks_per_s = 100, .page_bytes = 4096, .big_endian = big_endian, .foreign = true};
    struct frame_consumer consumer = engine_consumer(engine);
    REQUIRE(consumer.manifest(consumer.context, &manifest) == 0);
    feed(consumer, inputs, count);
    REQUIRE(engine_finish(engine) == 0);
    output.totals = engine_stats(engine)->ftrace;

    engine_free(engine);
    json_free(writers.json);
    buffer_done(&writers.trace.packed);
    ftrace_packets_free(writers.packets);

    Pb__Trace *decoded =
        pb__trace__unpack(NULL, output.trace.size, (const uint8_t *)output.trace.data);
    REQUIRE(decoded);
    pb__trace__free_unpacked(decoded, NULL);
    return output;
}
