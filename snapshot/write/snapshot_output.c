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

static struct segment current_segment(const struct snapshot_output *output, uint64_t now_ns)
{
    const struct placement *at = &output->placement;
    uint64_t span_ns = now_ns - MIN(now_ns, at->start_ns + output->gaps_ns);
    return (struct segment){at->segment,      span_ns,         output->file.bytes,
                            at->recording_ns, SEGMENT_COUNTED, output->holds_kill};
}

static int prune(struct snapshot_output *output, uint64_t now_ns)
{
    return output->rotates ? segments_prune(&output->segments, current_segment(output, now_ns),
                                            output->keep, output->failure)
                           : 0;
}

static uint64_t bytes_on_disk(const struct snapshot_output *output)
{
    return segments_closed_bytes(&output->segments) + output->file.bytes -
           output->file.backlog.size;
}

// Not at every frame: some file systems are slow to show the space that a deletion frees.
// As others fill the disk the segments stop growing, but they never shrink to make way.
static void measure_disk(struct snapshot_output *output)
{
    uint64_t free_bytes;
    output->most_held_bytes = MAX(output->most_held_bytes, bytes_on_disk(output));
    if (!snapshot_file_free_bytes(&output->file, &free_bytes))
        return;
    uint64_t room = free_bytes + bytes_on_disk(output);
    uint64_t allowed = room - MIN(room / SEGMENTS_PER_SIZE, MOST_LEFT_FREE_BYTES);
    output->most_room_bytes = MAX(output->most_room_bytes, room);
    output->is_crowded_out =
        free_bytes < FULL_BELOW_BYTES && room < output->most_room_bytes / 8 * 7;
    output->keep.disk_bytes = output->is_crowded_out ? 0 : MAX(allowed, output->most_held_bytes);
}

// A quota gives no warning. If our own growth has met it, the oldest segment makes way for the
// next. Gives 1 if that is worth another try.
static int give_way(struct snapshot_output *output)
{
    measure_disk(output);
    bool has_given_way = bytes_on_disk(output) < output->most_held_bytes / 16 * 15;
    return output->is_crowded_out || has_given_way
               ? 0
               : segments_give_way(&output->segments, output->failure);
}

bool snapshot_output_is_waiting(const struct snapshot_output *output)
{
    return output->file.backlog.size > 0;
}

static int make_durable(struct snapshot_output *output)
{
    if (snapshot_output_is_waiting(output))
        return 0;
    snapshot_file_keep(&output->file);
    return output->sync ? snapshot_file_sync(&output->file) : 0;
}

int snapshot_output_retry(struct snapshot_output *output)
{
    if (!snapshot_output_is_waiting(output))
        return 0;
    int result;
    do {
        result = snapshot_file_retry(&output->file);
    } while (result == 0 && snapshot_output_is_waiting(output) && (result = give_way(output)) > 0);
    return result < 0 ? result : make_durable(output);
}

void snapshot_output_note_kill(struct snapshot_output *output)
{
    output->holds_kill = true;
    // What led up to a kill in a segment's first key-frame period is in the one before.
    struct segments *segments = &output->segments;
    if (output->key_frames == 1 && output->earlier_bytes > 0 && segments->closed.count > 0)
        segments->closed.items[segments->closed.count - 1].holds_kill = true;
}

static int create_next_segment(struct snapshot_output *output, struct snapshot_file *file)
{
    int result = segments_name(&output->segments, output->segments.last_number + 1);
    if (result == 0)
        result = snapshot_file_create(file, output->segments.path.data, output->failure);
    file->waits_for_room = true;
    output->segments.last_number += result == 0 || result == -EEXIST;
    return result;
}

static int cannot_create(struct snapshot_output *output, int error)
{
    return failure_set_errno(output->failure, error, "cannot write %s",
                             output->segments.path.size ? output->segments.path.data : "a segment");
}

static int open_first_segment(struct snapshot_output *output, const char *path)
{
    if (strcmp(path, "-") == 0)
        return failure_set(output->failure, -EINVAL, "segments cannot go to standard output");
    int result = segments_open(&output->segments, path, output->failure);
    if (result < 0)
        return result;
    while (is_out_of_room(result = create_next_segment(output, &output->file))) {
        snapshot_file_done(&output->file);
        if (give_way(output) <= 0)
            break;
    }
    if (result == -EEXIST)
        return failure_set(output->failure, -EBUSY, "another proctape is recording to %s",
                           output->segments.path.data);
    output->placement.segment = output->segments.last_number;
    return result < 0 ? cannot_create(output, result) : 0;
}

int snapshot_output_open(const struct snapshot_output_options *options, struct failure *failure,
                         struct snapshot_output **out)
{
    struct snapshot_output *output = calloc(1, sizeof *output);
    if (!output)
        return -ENOMEM;
    output->failure = failure;
    output->compress = !names_plain_tar(options->path);
    output->sync = options->sync;
    output->rotates = snapshot_output_rotates(options);
    output->keep = (struct retention){options->keep_ns, options->keep_bytes, options->max_bytes, 0};
    output->file = SNAPSHOT_FILE_INIT;
    int result = output->rotates
                     ? open_first_segment(output, options->path)
                     : snapshot_file_open(&output->file, options->path, options->force, failure);
    if (result < 0)
        snapshot_output_free(output);
    else
        *out = output;
    return result;
}

void snapshot_output_free(struct snapshot_output *output)
{
    if (!output)
        return;
    writer_free(output->writer);
    snapshot_file_done(&output->file);
    segments_done(&output->segments);
    free(output);
}

static int describe(struct snapshot_output *output, int result)
{
    return result < 0 ? failure_set_errno(output->failure, result, "cannot write %s",
                                          snapshot_file_name(&output->file))
                      : 0;
}

static int obtain_writer(struct snapshot_output *output)
{
    if (output->writer)
        return 0;
    int result = writer_new(snapshot_file_output(&output->file), output->compress,
                            &output->manifest, &output->placement, &output->writer);
    return result < 0 ? result : writer_warm_up(output->writer);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct snapshot_output *output = context;
    output->manifest = *manifest;
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct snapshot_output *output = context;
    int result = obtain_writer(output);
    return describe(output, result < 0 ? result : writer_file(output->writer, id, bytes));
}

static void count_gap(struct snapshot_output *output, const struct frame *frame)
{
    if (frame->kind == FRAME_EXTRA)
        return;
    uint64_t due_ns = output->last_sample_ns + output->manifest.interval_ns;
    if (frame->skipped_ticks > 0 && frame->start_ns > MAX(due_ns, output->placement.start_ns))
        output->gaps_ns += frame->start_ns - due_ns;
    output->last_sample_ns = frame->start_ns;
}

static int commit_frame(void *context, const struct frame *frame)
{
    struct snapshot_output *output = context;
    int result = obtain_writer(output);
    if (result == 0)
        result = writer_commit(output->writer, frame);
    if (result < 0)
        return describe(output, result);
    count_gap(output, frame);
    result =
        snapshot_output_is_waiting(output) ? snapshot_output_retry(output) : make_durable(output);
    return result < 0 ? result : prune(output, output->last_sample_ns);
}

static void abort_frame(void *context)
{
    struct snapshot_output *output = context;
    if (output->writer)
        writer_abort(output->writer);
}

struct frame_consumer snapshot_output_consumer(struct snapshot_output *output)
{
    return (struct frame_consumer){take_manifest, take_file, commit_frame, abort_frame, output};
}

static int finish_file(struct snapshot_output *output, bool continued)
{
    if (output->writer && output->holds_kill)
        writer_note_kill(output->writer);
    int result = output->writer ? writer_finish(output->writer, continued) : 0;
    if (result == 0)
        result = snapshot_output_retry(output);
    // A segment that another follows can do without its end.
    if (result == 0 && snapshot_output_is_waiting(output) && !continued)
        result = output->file.backlog_error;
    if (result == 0 && output->sync)
        result = snapshot_file_sync(&output->file);
    return describe(output, result < 0 ? result : snapshot_file_close(&output->file));
}

// The next is locked before this one is closed, so that a second recorder always meets a lock.
static int rotate(struct snapshot_output *output, struct segment full, uint64_t start_ns)
{
    CLEANUP(snapshot_file_done) struct snapshot_file other = SNAPSHOT_FILE_INIT;
    int result;
    while ((result = create_next_segment(output, &other)) == -EEXIST)
        snapshot_file_done(&other);
    if (is_out_of_room(result) || result == -ENFILE || result == -ENOMEM)
        return writer_begin_key_frame(output->writer); // this one goes on until the next key frame
    result = result < 0 ? cannot_create(output, result) : finish_file(output, true);
    full.bytes = output->file.bytes;
    if (result == 0)
        result = LIST_PUSH(&output->segments.closed, full);
    if (result < 0)
        return result;

    struct snapshot_file next = other;
    other = output->file;
    output->file = next;
    output->earlier_bytes += full.bytes;
    output->placement.segment = output->segments.last_number;
    output->holds_kill = false;
    output->key_frames = 1;
    output->gaps_ns = 0;
    output->placement.start_ns = start_ns;
    output->placement.first_frame = writer_next_frame(output->writer);
    return writer_restart(output->writer, &output->manifest, &output->placement);
}

static bool fills_share(uint64_t amount, uint64_t limit, uint64_t shares)
{
    return limit > 0 && amount >= limit / shares;
}

int snapshot_output_begin_key_frame(struct snapshot_output *output, uint64_t start_ns)
{
    output->key_frames++;
    if (!output->writer)
        output->placement.start_ns = output->placement.recording_ns = start_ns;
    if (!output->rotates)
        return output->writer ? describe(output, writer_begin_key_frame(output->writer)) : 0;
    measure_disk(output);
    if (!output->writer)
        return prune(output, start_ns); // earlier runs may have left no room for this frame
    struct segment current = current_segment(
        output, MIN(start_ns, output->last_sample_ns + output->manifest.interval_ns));
    bool is_full = fills_share(current.span_ns, output->keep.ns, SEGMENTS_PER_TIME) ||
                   fills_share(current.bytes, output->keep.bytes, SEGMENTS_PER_SIZE) ||
                   fills_share(current.bytes, output->keep.max_bytes, SEGMENTS_PER_MAX_SIZE) ||
                   fills_share(current.bytes, output->keep.disk_bytes, SEGMENTS_PER_SIZE);
    return is_full ? rotate(output, current, start_ns)
                   : describe(output, writer_begin_key_frame(output->writer));
}

int snapshot_output_finish(struct snapshot_output *output)
{
    int result = finish_file(output, false);
    return result < 0 ? result : prune(output, 0);
}

bool snapshot_output_is_short_of_room(const struct snapshot_output *output)
{
    return output->segments.deleted_for_room > 0;
}

uint64_t snapshot_output_bytes_written(const struct snapshot_output *output)
{
    return output->earlier_bytes + output->file.bytes;
}

const char *snapshot_output_current_path(const struct snapshot_output *output)
{
    return snapshot_file_name(&output->file);
}
