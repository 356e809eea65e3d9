#include "snapshot/write/snapshot_output.h"

#include "snapshot/write/segments.h"
#include "snapshot/write/snapshot_file.h"
#include "snapshot/write/writer.h"

#include <stdio.h>
#include <stdlib.h>

// What is kept differs from what was asked by one segment at most.
#define SEGMENTS_PER_TIME 4
#define SEGMENTS_PER_SIZE 8
#define MOST_LEFT_FREE_BYTES (256 * MIB)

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
    bool has_made_room;
};

static bool names_plain_tar(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, ".tar") == 0;
}

static bool rotates(const struct snapshot_output *store)
{
    return store->keep.ns > 0 || store->keep.bytes > 0;
}

static struct segment current_segment(const struct snapshot_output *store, uint64_t now_ns)
{
    const struct placement *at = &store->placement;
    return (struct segment){at->segment, now_ns - MIN(now_ns, at->start_ns), store->file.bytes,
                            at->recording_ns, false};
}

static int prune(struct snapshot_output *store, uint64_t now_ns)
{
    return rotates(store) ? segments_prune(&store->segments, current_segment(store, now_ns),
                                           store->keep, store->failure)
                          : 0;
}

static uint64_t bytes_on_disk(const struct snapshot_output *store)
{
    return segments_closed_bytes(&store->segments) + store->file.bytes;
}

// Only at key frames: some file systems are slow to show the space that a deletion frees.
static void measure_disk(struct snapshot_output *store)
{
    uint64_t room;
    if (!snapshot_file_free_bytes(&store->file, &room))
        return;
    room += bytes_on_disk(store);
    store->keep.disk_bytes = room - MIN(room / SEGMENTS_PER_SIZE, MOST_LEFT_FREE_BYTES);
}

// A quota gives no warning, and once our own segments have filled it, would stop every restart too.
static int make_room_if_full(struct snapshot_output *store, int error)
{
    if ((error != -ENOSPC && error != -EDQUOT) || store->has_made_room)
        return error;
    store->has_made_room = true;
    store->keep.disk_bytes = bytes_on_disk(store) / 2;
    uint64_t before = store->segments.deleted_for_room;
    char *message = store->failure->message;
    size_t size = strlen(message);
    if (prune(store, 0) == 0 && store->segments.deleted_for_room > before)
        snprintf(message + size, sizeof store->failure->message - size,
                 "; deleted the oldest segments to make room for a restart");
    return error;
}

static int create_next_segment(struct snapshot_output *store, struct snapshot_file *file)
{
    int result = segments_name(&store->segments, ++store->segments.last_number);
    if (result == 0)
        result = snapshot_file_create(file, store->segments.path.data, store->failure);
    return make_room_if_full(store, result);
}

static int open_first_segment(struct snapshot_output *store, const char *path)
{
    if (strcmp(path, "-") == 0)
        return failure_set(store->failure, -EINVAL, "segments cannot go to standard output");
    int result = segments_open(&store->segments, path, store->failure);
    if (result == 0)
        result = create_next_segment(store, &store->file);
    if (result == -EEXIST)
        return failure_set(store->failure, -EBUSY, "another proctape is recording to %s",
                           store->segments.path.data);
    store->placement.segment = store->segments.last_number;
    return result;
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
    store->keep = (struct retention){.ns = options->keep_ns, .bytes = options->keep_bytes};
    store->file = TAPE_INIT;
    int result = rotates(store)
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
    if (result >= 0)
        return 0;
    failure_set_errno(store->failure, result, "cannot write %s", snapshot_file_name(&store->file));
    return make_room_if_full(store, result);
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

static int commit_frame(void *context, const struct frame *frame)
{
    struct snapshot_output *store = context;
    int result = obtain_writer(store);
    if (result == 0)
        result = writer_commit(store->writer, frame);
    if (result < 0)
        return describe(store, result);
    snapshot_file_keep(&store->file);
    if (store->sync)
        result = describe(store, snapshot_file_sync(&store->file));
    return result < 0 ? result : prune(store, frame->start_ns);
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

static int finish_tape(struct snapshot_output *store, bool continued)
{
    int result = store->writer ? writer_finish(store->writer, continued) : 0;
    if (result == 0 && store->sync)
        result = snapshot_file_sync(&store->file);
    return describe(store, result < 0 ? result : snapshot_file_close(&store->file));
}

// The next is locked before this one is closed, so that a second recorder always meets a lock.
static int rotate(struct snapshot_output *store, struct segment full, uint64_t start_ns)
{
    CLEANUP(snapshot_file_done) struct snapshot_file other = TAPE_INIT;
    int result;
    while ((result = create_next_segment(store, &other)) == -EEXIST)
        snapshot_file_done(&other);
    if (result == 0)
        result = finish_tape(store, true);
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
    if (!store->writer)
        store->placement.start_ns = store->placement.recording_ns = start_ns;
    if (!rotates(store))
        return 0;
    measure_disk(store);
    if (!store->writer)
        return prune(store, start_ns); // earlier runs may have left no room for this frame
    struct segment current = current_segment(store, start_ns);
    bool is_full = fills_share(current.span_ns, store->keep.ns, SEGMENTS_PER_TIME) ||
                   fills_share(current.bytes, store->keep.bytes, SEGMENTS_PER_SIZE) ||
                   fills_share(current.bytes, store->keep.disk_bytes, SEGMENTS_PER_SIZE);
    return is_full ? rotate(store, current, start_ns) : 0;
}

int snapshot_output_finish(struct snapshot_output *store)
{
    int result = finish_tape(store, false);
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
