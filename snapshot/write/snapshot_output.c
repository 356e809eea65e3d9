#include "snapshot/write/snapshot_output.h"

#include "snapshot/write/segments.h"
#include "snapshot/write/snapshot_file.h"
#include "snapshot/write/writer.h"

#include <stdlib.h>

// What is kept differs from what was asked by one segment at most.
#define SEGMENTS_PER_TIME 4
#define SEGMENTS_PER_SIZE 8
#define SEGMENTS_PER_MAX_SIZE 32 // small, so that many with a kill fit their share
#define MOST_LEFT_FREE_BYTES (256 * MIB)
#define FULL_BELOW_BYTES (16 * KIB)

struct snapshot_output {
    struct failure *failure;
    bool compress;
    bool sync;
    struct retention keep;
    struct segments segments;
    uint64_t earlier_bytes; // in the segments that this run has closed
    struct manifest manifest;
    struct placement placement;
    struct snapshot_file file;
    struct writer *writer; // NULL until the first frame begins
    bool rotates;
    bool holds_kill;     // the present segment
    uint64_t key_frames; // begun in it
    uint64_t gaps_ns;    // in it; they are not recorded time
    uint64_t last_sample_ns;
    uint64_t most_held_bytes; // that the segments have had on the disk
    uint64_t most_room_bytes; // that there has been for them
    bool is_crowded_out;      // somebody else has filled the disk
};

static bool names_plain_tar(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, ".tar") == 0;
}

static struct segment current_segment(const struct snapshot_output *store, uint64_t now_ns)
{
    const struct placement *at = &store->placement;
    uint64_t span_ns = now_ns - MIN(now_ns, at->start_ns + store->gaps_ns);
    return (struct segment){at->segment,      span_ns,         store->file.bytes,
                            at->recording_ns, SEGMENT_COUNTED, store->holds_kill};
}

static int prune(struct snapshot_output *store, uint64_t now_ns)
{
    return store->rotates ? segments_prune(&store->segments, current_segment(store, now_ns),
                                           store->keep, store->failure)
                          : 0;
}

static uint64_t bytes_on_disk(const struct snapshot_output *store)
{
    return segments_closed_bytes(&store->segments) + store->file.bytes - store->file.backlog.size;
}

// Not at every frame: some file systems are slow to show the space that a deletion frees.
// As others fill the disk the segments stop growing, but they never shrink to make way.
static void measure_disk(struct snapshot_output *store)
{
    uint64_t free_bytes;
    store->most_held_bytes = MAX(store->most_held_bytes, bytes_on_disk(store));
    if (!snapshot_file_free_bytes(&store->file, &free_bytes))
        return;
    uint64_t room = free_bytes + bytes_on_disk(store);
    uint64_t allowed = room - MIN(room / SEGMENTS_PER_SIZE, MOST_LEFT_FREE_BYTES);
    store->most_room_bytes = MAX(store->most_room_bytes, room);
    store->is_crowded_out = free_bytes < FULL_BELOW_BYTES && room < store->most_room_bytes / 8 * 7;
    store->keep.disk_bytes = store->is_crowded_out ? 0 : MAX(allowed, store->most_held_bytes);
}

// A quota gives no warning. If our own growth has met it, the oldest segment makes way for the
// next. Gives 1 if that is worth another try.
static int give_way(struct snapshot_output *store)
{
    measure_disk(store);
    bool has_given_way = bytes_on_disk(store) < store->most_held_bytes / 16 * 15;
    return store->is_crowded_out || has_given_way
               ? 0
               : segments_give_way(&store->segments, store->failure);
}

bool snapshot_output_is_waiting(const struct snapshot_output *store)
{
    return store->file.backlog.size > 0;
}

static int make_durable(struct snapshot_output *store)
{
    if (snapshot_output_is_waiting(store))
        return 0;
    snapshot_file_keep(&store->file);
    return store->sync ? snapshot_file_sync(&store->file) : 0;
}

int snapshot_output_retry(struct snapshot_output *store)
{
    if (!snapshot_output_is_waiting(store))
        return 0;
    int result;
    do {
        result = snapshot_file_retry(&store->file);
    } while (result == 0 && snapshot_output_is_waiting(store) && (result = give_way(store)) > 0);
    return result < 0 ? result : make_durable(store);
}

void snapshot_output_note_kill(struct snapshot_output *store)
{
    store->holds_kill = true;
    // What led up to a kill in a segment's first key-frame period is in the one before.
    struct segments *segments = &store->segments;
    if (store->key_frames == 1 && store->earlier_bytes > 0 && segments->closed.count > 0)
        segments->closed.items[segments->closed.count - 1].holds_kill = true;
}

static int create_next_segment(struct snapshot_output *store, struct snapshot_file *file)
{
    int result = segments_name(&store->segments, store->segments.last_number + 1);
    if (result == 0)
        result = snapshot_file_create(file, store->segments.path.data, store->failure);
    file->waits_for_room = true;
    store->segments.last_number += result == 0 || result == -EEXIST;
    return result;
}

static int cannot_create(struct snapshot_output *store, int error)
{
    return failure_set_errno(store->failure, error, "cannot write %s",
                             store->segments.path.size ? store->segments.path.data : "a segment");
}

static int open_first_segment(struct snapshot_output *store, const char *path)
{
    if (strcmp(path, "-") == 0)
        return failure_set(store->failure, -EINVAL, "segments cannot go to standard output");
    int result = segments_open(&store->segments, path, store->failure);
    if (result < 0)
        return result;
    while (is_out_of_room(result = create_next_segment(store, &store->file))) {
        snapshot_file_done(&store->file);
        if (give_way(store) <= 0)
            break;
    }
    if (result == -EEXIST)
        return failure_set(store->failure, -EBUSY, "another proctape is recording to %s",
                           store->segments.path.data);
    store->placement.segment = store->segments.last_number;
    return result < 0 ? cannot_create(store, result) : 0;
}

int snapshot_output_open(const struct snapshot_output_options *options, struct failure *failure,
                         struct snapshot_output **out)
{
    struct snapshot_output *store = calloc(1, sizeof *store);
    if (!store)
        return -ENOMEM;
    store->failure = failure;
    store->compress = !names_plain_tar(options->path);
    store->sync = options->sync;
    store->rotates = snapshot_output_rotates(options);
    store->keep = (struct retention){options->keep_ns, options->keep_bytes, options->max_bytes, 0};
    store->file = SNAPSHOT_FILE_INIT;
    int result = store->rotates
                     ? open_first_segment(store, options->path)
                     : snapshot_file_open(&store->file, options->path, options->force, failure);
    if (result < 0)
        snapshot_output_free(store);
    else
        *out = store;
    return result;
}

void snapshot_output_free(struct snapshot_output *store)
{
    if (!store)
        return;
    writer_free(store->writer);
    snapshot_file_done(&store->file);
    segments_done(&store->segments);
    free(store);
}

static int describe(struct snapshot_output *store, int result)
{
    return result < 0 ? failure_set_errno(store->failure, result, "cannot write %s",
                                          snapshot_file_name(&store->file))
                      : 0;
}

static int obtain_writer(struct snapshot_output *store)
{
    if (store->writer)
        return 0;
    int result = writer_new(snapshot_file_output(&store->file), store->compress, &store->manifest,
                            &store->placement, &store->writer);
    return result < 0 ? result : writer_warm_up(store->writer);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct snapshot_output *store = context;
    store->manifest = *manifest;
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct snapshot_output *store = context;
    int result = obtain_writer(store);
    return describe(store, result < 0 ? result : writer_file(store->writer, id, bytes));
}

static void count_gap(struct snapshot_output *store, const struct frame *frame)
{
    if (frame->kind == FRAME_EXTRA)
        return;
    uint64_t due_ns = store->last_sample_ns + store->manifest.interval_ns;
    if (frame->skipped_ticks > 0 && frame->start_ns > MAX(due_ns, store->placement.start_ns))
        store->gaps_ns += frame->start_ns - due_ns;
    store->last_sample_ns = frame->start_ns;
}

static int commit_frame(void *context, const struct frame *frame)
{
    struct snapshot_output *store = context;
    int result = obtain_writer(store);
    if (result == 0)
        result = writer_commit(store->writer, frame);
    if (result < 0)
        return describe(store, result);
    count_gap(store, frame);
    result = snapshot_output_is_waiting(store) ? snapshot_output_retry(store) : make_durable(store);
    return result < 0 ? result : prune(store, store->last_sample_ns);
}

static void abort_frame(void *context)
{
    struct snapshot_output *store = context;
    if (store->writer)
        writer_abort(store->writer);
}

struct frame_consumer snapshot_output_consumer(struct snapshot_output *store)
{
    return (struct frame_consumer){take_manifest, take_file, commit_frame, abort_frame, store};
}

static int finish_file(struct snapshot_output *store, bool continued)
{
    if (store->writer && store->holds_kill)
        writer_note_kill(store->writer);
    int result = store->writer ? writer_finish(store->writer, continued) : 0;
    if (result == 0)
        result = snapshot_output_retry(store);
    // A segment that another follows can do without its end.
    if (result == 0 && snapshot_output_is_waiting(store) && !continued)
        result = store->file.backlog_error;
    if (result == 0 && store->sync)
        result = snapshot_file_sync(&store->file);
    return describe(store, result < 0 ? result : snapshot_file_close(&store->file));
}

// The next is locked before this one is closed, so that a second recorder always meets a lock.
static int rotate(struct snapshot_output *store, struct segment full, uint64_t start_ns)
{
    CLEANUP(snapshot_file_done) struct snapshot_file other = SNAPSHOT_FILE_INIT;
    int result;
    while ((result = create_next_segment(store, &other)) == -EEXIST)
        snapshot_file_done(&other);
    if (is_out_of_room(result) || result == -ENFILE || result == -ENOMEM)
        return writer_begin_key_frame(store->writer); // this one goes on until the next key frame
    result = result < 0 ? cannot_create(store, result) : finish_file(store, true);
    full.bytes = store->file.bytes;
    if (result == 0)
        result = LIST_PUSH(&store->segments.closed, full);
    if (result < 0)
        return result;

    struct snapshot_file next = other;
    other = store->file;
    store->file = next;
    store->earlier_bytes += full.bytes;
    store->placement.segment = store->segments.last_number;
    store->holds_kill = false;
    store->key_frames = 1;
    store->gaps_ns = 0;
    store->placement.start_ns = start_ns;
    store->placement.first_frame = writer_next_frame(store->writer);
    return writer_restart(store->writer, &store->manifest, &store->placement);
}

static bool fills_share(uint64_t amount, uint64_t limit, uint64_t shares)
{
    return limit > 0 && amount >= limit / shares;
}

int snapshot_output_begin_key_frame(struct snapshot_output *store, uint64_t start_ns)
{
    store->key_frames++;
    if (!store->writer)
        store->placement.start_ns = store->placement.recording_ns = start_ns;
    if (!store->rotates)
        return store->writer ? describe(store, writer_begin_key_frame(store->writer)) : 0;
    measure_disk(store);
    if (!store->writer)
        return prune(store, start_ns); // earlier runs may have left no room for this frame
    struct segment current =
        current_segment(store, MIN(start_ns, store->last_sample_ns + store->manifest.interval_ns));
    bool is_full = fills_share(current.span_ns, store->keep.ns, SEGMENTS_PER_TIME) ||
                   fills_share(current.bytes, store->keep.bytes, SEGMENTS_PER_SIZE) ||
                   fills_share(current.bytes, store->keep.max_bytes, SEGMENTS_PER_MAX_SIZE) ||
                   fills_share(current.bytes, store->keep.disk_bytes, SEGMENTS_PER_SIZE);
    return is_full ? rotate(store, current, start_ns)
                   : describe(store, writer_begin_key_frame(store->writer));
}

int snapshot_output_finish(struct snapshot_output *store)
{
    int result = finish_file(store, false);
    return result < 0 ? result : prune(store, 0);
}

bool snapshot_output_is_short_of_room(const struct snapshot_output *store)
{
    return store->segments.deleted_for_room > 0;
}

uint64_t snapshot_output_bytes_written(const struct snapshot_output *store)
{
    return store->earlier_bytes + store->file.bytes;
}

const char *snapshot_output_current_path(const struct snapshot_output *store)
{
    return snapshot_file_name(&store->file);
}
