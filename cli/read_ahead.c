#include "cli/read_ahead.h"

#include "cli/call_batch.h"
#include "engine/task_parse.h"
#include "snapshot/read/reader.h"

#include <pthread.h>
#include <unistd.h>

#define FRAMES_WITHOUT_THREAD 256 // a short recording is not worth one
#define BATCHES 8
#define BATCH_BYTES (128 * KIB)
#define REMEMBERED_FILES 4096
#define STACK_BYTES MIB

// A ring: the reading thread fills batch `filled`, and the other empties batch `emptied`.
struct ring {
    struct inputs *inputs;
    struct engine *engine;
    struct call_batch batches[BATCHES];
    int callback_error; // of a warning or of progress, which cannot give it themselves
    bool is_ahead;      // the reading thread, by half the ring or more
    struct parsed_bytes last_parsed[REMEMBERED_FILES];

    pthread_mutex_t lock; // of the rest
    pthread_cond_t changed;
    size_t filled;
    size_t emptied;
    bool is_unwanted;
    bool has_ended;
    int result;
};

static struct call_batch *open_batch(struct ring *ring)
{
    return &ring->batches[ring->filled % BATCHES];
}

// Each side is woken only for half a ring's work, since waking costs as much as a small batch.
static int hand_over_if_full(struct ring *ring, int added)
{
    if (added < 0 || ring->callback_error < 0 || open_batch(ring)->bytes.size < BATCH_BYTES)
        return added < 0 ? added : ring->callback_error;
    pthread_mutex_lock(&ring->lock);
    if (++ring->filled - ring->emptied == BATCHES / 2)
        pthread_cond_signal(&ring->changed);
    while (ring->filled - ring->emptied == BATCHES)
        pthread_cond_wait(&ring->changed, &ring->lock);
    ring->is_ahead = ring->filled - ring->emptied >= BATCHES / 2;
    int result = ring->is_unwanted ? -ECANCELED : 0;
    pthread_mutex_unlock(&ring->lock);
    return result;
}

static int take_manifest(void *ring, const struct manifest *manifest)
{
    return hand_over_if_full(ring, call_batch_add_manifest(open_batch(ring), manifest));
}

// Parsing falls to whichever thread would otherwise wait. The engine is left a malformed file, and
// one that came before, which it will not parse again.
static bool parse_if_ahead(struct ring *ring, const struct file_id *id, struct slice bytes,
                           struct task_parse *parse)
{
    if (!ring->is_ahead || !task_parse_has_kind(id->kind))
        return false;
    uint32_t task = (uint32_t)(id->number ? id->number : id->pid);
    struct parsed_bytes *last = &ring->last_parsed[(task * 2 + id->kind) % REMEMBERED_FILES];
    struct parse_error error;
    if (task_parse_is_repeat(bytes, *last) || task_parse(id->kind, bytes, parse, &error) < 0)
        return false;
    *last = parse->bytes;
    return true;
}

static int take_file(void *ring, const struct file_id *id, struct slice bytes)
{
    struct task_parse parse;
    const struct task_parse *ready = parse_if_ahead(ring, id, bytes, &parse) ? &parse : NULL;
    return hand_over_if_full(ring, call_batch_add_file(open_batch(ring), id, bytes, ready));
}

static int take_commit(void *ring, const struct frame *frame)
{
    return hand_over_if_full(ring, call_batch_add_commit(open_batch(ring), frame));
}

static void keep_error(struct ring *ring, int result)
{
    ring->callback_error = MIN(ring->callback_error, result);
}

static void take_abort(void *ring)
{
    keep_error(ring, call_batch_add_abort(open_batch(ring)));
}

static void take_warning(void *ring, const char *message)
{
    keep_error(ring, call_batch_add_warning(open_batch(ring), message));
}

static void take_progress(void *ring, uint64_t done_bytes, uint64_t total_bytes)
{
    keep_error(ring, call_batch_add_progress(open_batch(ring), done_bytes, total_bytes));
}

static void *read_all(void *context)
{
    struct ring *ring = context;
    struct frame_consumer consumer = {take_manifest, take_file, take_commit, take_abort, ring};
    int result = inputs_play(ring->inputs, &consumer);
    pthread_mutex_lock(&ring->lock);
    ring->result = result < 0 ? result : ring->callback_error;
    ring->filled++;
    ring->has_ended = true;
    pthread_cond_signal(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

// Gives the consumer's error, or 0 after the last batch.
static int play_all(struct ring *ring, const struct frame_consumer *consumer,
                    const struct input_options *options)
{
    int result = 0;
    pthread_mutex_lock(&ring->lock);
    while (!ring->has_ended || (result == 0 && ring->emptied < ring->filled)) {
        if (ring->emptied == ring->filled) {
            pthread_cond_wait(&ring->changed, &ring->lock);
            continue;
        }
        pthread_mutex_unlock(&ring->lock);
        // After a failure the batches are only emptied, so that the other thread has one to write.
        struct call_batch *batch = &ring->batches[ring->emptied % BATCHES];
        if (result == 0)
            result = call_batch_play(batch, consumer, options, ring->engine);
        batch->bytes.size = 0;
        pthread_mutex_lock(&ring->lock);
        ring->is_unwanted = result < 0;
        if (ring->filled - ++ring->emptied == BATCHES / 2)
            pthread_cond_signal(&ring->changed);
    }
    pthread_mutex_unlock(&ring->lock);
    return result;
}

static bool start_thread(pthread_t *thread, struct ring *ring)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(thread, &attributes, read_all, ring);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

static int play_with_thread(struct inputs *inputs, struct input_options *options,
                            struct failure *failure, const struct frame_consumer *consumer,
                            struct engine *engine)
{
    struct ring ring = {.inputs = inputs,
                        .engine = engine,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    const struct input_options callers = *options;
    options->warn = take_warning;
    options->progress = take_progress;
    options->context = &ring;
    pthread_t thread;
    if (!start_thread(&thread, &ring)) {
        *options = callers;
        return inputs_play(inputs, consumer);
    }

    int result = play_all(&ring, consumer, &callers);
    pthread_join(thread, NULL);
    *options = callers;
    for (size_t i = 0; i < BATCHES; i++)
        call_batch_done(&ring.batches[i]);
    if (result == 0)
        return ring.result;
    failure->message[0] = '\0'; // it is about what lies beyond the consumer's failure
    consumer->abort(consumer->context);
    return result;
}

int read_ahead_play(struct inputs *inputs, struct input_options *options, struct failure *failure,
                    const struct frame_consumer *consumer, struct engine *engine)
{
    // What comes down a pipe may be live, and must not wait for a batch to fill.
    struct reader *reader = inputs_reader(inputs);
    if (!reader || !inputs_can_reread(inputs) || sysconf(_SC_NPROCESSORS_ONLN) < 2)
        return inputs_play(inputs, consumer);
    int result = 1;
    for (size_t i = 0; i < FRAMES_WITHOUT_THREAD && result > 0; i++)
        result = reader_next(reader, consumer);
    return result > 0 ? play_with_thread(inputs, options, failure, consumer, engine) : result;
}
