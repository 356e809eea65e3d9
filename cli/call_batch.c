#include "cli/call_batch.h"

#include "engine/task_parse.h"

// A call is its kind and then its arguments, each padded so that the next is aligned. A struct's
// pointers are void there, and what they pointed to follows it.
enum call_kind {
    CALL_MANIFEST,
    CALL_FILE,
    CALL_PARSED_FILE,
    CALL_COMMIT,
    CALL_ABORT,
    CALL_WARNING,
    CALL_PROGRESS,
};

struct call {
    enum call_kind kind;
    uint32_t size; // of a file or a message
};

struct progress {
    uint64_t done_bytes;
    uint64_t total_bytes;
};

void call_batch_done(struct call_batch *batch)
{
    buffer_done(&batch->bytes);
}

static size_t padded(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
}

// There must be room.
static void put(struct call_batch *batch, const void *data, size_t size)
{
    if (size > 0)
        memcpy(batch->bytes.data + batch->bytes.size, data, size);
    batch->bytes.size += padded(size);
}

static int begin_call(struct call_batch *batch, struct call call, size_t argument_bytes)
{
    int result = buffer_reserve(&batch->bytes, padded(sizeof call) + argument_bytes);
    if (result == 0)
        put(batch, &call, sizeof call);
    return result;
}

static int add_call(struct call_batch *batch, enum call_kind kind, const void *data, size_t size)
{
    int result = begin_call(batch, (struct call){kind, (uint32_t)size}, padded(size));
    if (result == 0)
        put(batch, data, size);
    return result;
}

int call_batch_add_manifest(struct call_batch *batch, const struct manifest *manifest)
{
    return add_call(batch, CALL_MANIFEST, manifest, sizeof *manifest);
}

int call_batch_add_abort(struct call_batch *batch)
{
    return add_call(batch, CALL_ABORT, NULL, 0);
}

int call_batch_add_warning(struct call_batch *batch, const char *message)
{
    return add_call(batch, CALL_WARNING, message, strlen(message) + 1);
}

int call_batch_add_progress(struct call_batch *batch, uint64_t done_bytes, uint64_t total_bytes)
{
    struct progress progress = {done_bytes, total_bytes};
    return add_call(batch, CALL_PROGRESS, &progress, sizeof progress);
}

int call_batch_add_file(struct call_batch *batch, const struct file_id *id, struct slice bytes,
                        const struct task_parse *parse)
{
    size_t parse_size = parse ? sizeof *parse : 0;
    int result = begin_call(
        batch, (struct call){parse ? CALL_PARSED_FILE : CALL_FILE, (uint32_t)bytes.size},
        padded(bytes.size) + padded(parse_size) + padded(sizeof *id) + padded(id->event.size));
    if (result < 0)
        return result;
    put(batch, bytes.data, bytes.size);
    put(batch, parse, parse_size);
    put(batch, id, sizeof *id);
    put(batch, id->event.data, id->event.size);
    return 0;
}

int call_batch_add_commit(struct call_batch *batch, const struct frame *frame)
{
    size_t notes_size = frame->note_count * sizeof *frame->notes;
    size_t size = padded(sizeof *frame) + padded(notes_size);
    for (size_t i = 0; i < frame->note_count; i++)
        size += padded(frame->notes[i].id.event.size);
    int result = begin_call(batch, (struct call){CALL_COMMIT, sizeof *frame}, size);
    if (result < 0)
        return result;
    put(batch, frame, sizeof *frame);
    put(batch, frame->notes, notes_size);
    for (size_t i = 0; i < frame->note_count; i++)
        put(batch, frame->notes[i].id.event.data, frame->notes[i].id.event.size);
    return 0;
}

static void *take(char **at, size_t size)
{
    void *taken = *at;
    *at += padded(size);
    return taken;
}

static int play_file(char **at, struct slice bytes, const struct frame_consumer *consumer)
{
    struct file_id *id = take(at, sizeof *id);
    id->event.data = take(at, id->event.size);
    return consumer->file(consumer->context, id, bytes);
}

static int play_parsed_file(char **at, struct slice bytes, const struct frame_consumer *consumer,
                            struct engine *engine)
{
    engine_offer_parse(engine, bytes.data, take(at, sizeof(struct task_parse)));
    int result = play_file(at, bytes, consumer);
    engine_offer_parse(engine, NULL, NULL);
    return result;
}

static int play_commit(char **at, struct frame *frame, const struct frame_consumer *consumer)
{
    struct frame_note *notes = take(at, frame->note_count * sizeof *notes);
    for (size_t i = 0; i < frame->note_count; i++)
        notes[i].id.event.data = take(at, notes[i].id.event.size);
    frame->notes = notes;
    return consumer->commit(consumer->context, frame);
}

static int play_call(char **at, const struct frame_consumer *consumer,
                     const struct input_options *options, struct engine *engine)
{
    const struct call *call = take(at, sizeof *call);
    void *first = take(at, call->size);
    const struct progress *progress = first;
    switch (call->kind) {
    case CALL_MANIFEST:
        return consumer->manifest(consumer->context, first);
    case CALL_FILE:
        return play_file(at, (struct slice){first, call->size}, consumer);
    case CALL_PARSED_FILE:
        return play_parsed_file(at, (struct slice){first, call->size}, consumer, engine);
    case CALL_COMMIT:
        return play_commit(at, first, consumer);
    case CALL_ABORT:
        consumer->abort(consumer->context);
        return 0;
    case CALL_WARNING:
        options->warn(options->context, first);
        return 0;
    default:
        options->progress(options->context, progress->done_bytes, progress->total_bytes);
        return 0;
    }
}

int call_batch_play(struct call_batch *batch, const struct frame_consumer *consumer,
                    const struct input_options *options, struct engine *engine)
{
    int result = 0;
    for (char *at = batch->bytes.data;
         result >= 0 && at && at < batch->bytes.data + batch->bytes.size;)
        result = play_call(&at, consumer, options, engine);
    return MIN(result, 0);
}
