#include "snapshot/read/reader.h"

#include "frame/commits.h"

#include <assert.h>
#include <stdlib.h>

// A look at one snapshot, while no other is being read.
struct glance {
    const struct frame_consumer *consumer;
    uint64_t ts_ns;
    bool to_the_end; // otherwise one frame
};

static bool can_glance_at(const struct listed_snapshot *snapshot)
{
    return snapshot->input->kind == INPUT_SPOOLED || snapshot->input->is_regular;
}

// Gives 1 if there was a frame. Damage is no error here.
static int glance_at(struct reader *reader, const struct listed_snapshot *snapshot,
                     struct glance glance)
{
    if (!can_glance_at(snapshot))
        return 0;
    struct read_context silent = reader->reading;
    silent.options = &(struct input_options){0};
    silent.consumer = glance.consumer;
    char *message = silent.failure->message;
    bool had_failure = message[0] != '\0';

    CLEANUP(decoder_done) struct decoder decoder = {.reading = &silent};
    CLEANUP(entry_order_close) struct entry_order entries = {0};
    int result = entry_order_open(&entries, snapshot, glance.ts_ns, reader->spool, &decoder);
    while (result > 0 && (glance.to_the_end || decoder.frames_given == 0))
        result = entry_order_next_frame(&entries, &decoder);
    decoder_abort_open_frame(&decoder);
    if (result < 0 && !read_error_repeats(result))
        return result;
    if (!had_failure)
        message[0] = '\0';
    return decoder.frames_given > 0;
}

static int keep_frame(void *context, const struct frame *frame)
{
    *(struct frame *)context = *frame;
    return 0;
}

static int first_frame_of(struct reader *reader, const struct listed_snapshot *snapshot,
                          struct frame *frame)
{
    struct frame_consumer consumer = frame_consumer_of_commits(keep_frame, frame);
    return glance_at(reader, snapshot, (struct glance){.consumer = &consumer});
}

// The latest date that is known is the likeliest to come from a clock that has been set.
static int date_boots(struct reader *reader)
{
    struct listed_snapshot *list = reader->snapshots.list.items;
    for (size_t first = 0, end; first < reader->snapshots.list.count; first = end) {
        end = snapshots_end_of_boot(&reader->snapshots, first);
        struct frame frame = {0};
        for (size_t i = end; i > first && !frame.realtime_ns; i--) {
            int result = first_frame_of(reader, &list[i - 1], &frame);
            if (result < 0)
                return result;
        }
        for (size_t i = first; i < end; i++)
            list[i].boot_date_ns = frame.realtime_ns;
    }
    return 0;
}

int reader_begin(struct reader *reader)
{
    struct snapshots *snapshots = &reader->snapshots;
    reader->decoder.reading = &reader->reading;
    int result = snapshots_check(snapshots, &reader->reading);
    if (result < 0 || snapshots->list.count == 0)
        return result;
    snapshots_group_by_boot(snapshots);
    if (snapshots_end_of_boot(snapshots, 0) == snapshots->list.count)
        return 0;
    result = date_boots(reader);
    snapshots_order_boots(snapshots);
    return result;
}

void reader_done(struct reader *reader)
{
    entry_order_close(&reader->entries);
    decoder_done(&reader->decoder);
    free(reader->snapshots.list.items);
}

static int next_frame(struct reader *reader)
{
    for (;; entry_order_close(&reader->entries)) {
        int result = 1;
        if (!reader->entries.input) {
            if (reader->next_snapshot == reader->snapshots.list.count)
                return 0;
            const struct listed_snapshot *snapshot =
                &reader->snapshots.list.items[reader->next_snapshot++];
            result = entry_order_open(&reader->entries, snapshot, reader->seek_ns, reader->spool,
                                      &reader->decoder);
            reader->seek_ns = 0;
            if (result == 0)
                opened_input_warn_rotated(snapshot->input);
        }
        if (result > 0)
            result = entry_order_next_frame(&reader->entries, &reader->decoder);
        if (result != 0)
            return result;
    }
}

int reader_next(struct reader *reader, const struct frame_consumer *consumer)
{
    if (reader->error)
        return reader->error;
    reader->reading.consumer = consumer;
    int result = next_frame(reader);
    decoder_abort_open_frame(&reader->decoder);
    reader->error = MIN(result, 0);
    return result;
}

// The last of the boot that begins by then.
static size_t snapshot_at(const struct reader *reader, const struct manifest *boot, uint64_t ts_ns)
{
    size_t index = 0;
    bool in_boot = false;
    for (size_t i = 0; boot && i < reader->snapshots.list.count; i++) {
        const struct manifest_entry *opening = &reader->snapshots.list.items[i].opening;
        if (!manifest_is_same_boot(&opening->manifest, boot))
            continue;
        if (!in_boot || opening->placement.start_ns <= ts_ns)
            index = i;
        in_boot = true;
    }
    return index;
}

// A snapshot's first frame comes a little after its start, and a crash may have left it none.
static int step_back_if_late(struct reader *reader, uint64_t ts_ns, size_t *index)
{
    const struct listed_snapshot *list = reader->snapshots.list.items;
    for (;
         *index > 0 && can_glance_at(&list[*index]) && can_glance_at(&list[*index - 1]) &&
         manifest_is_same_boot(&list[*index].opening.manifest, &list[*index - 1].opening.manifest);
         --*index) {
        struct frame frame;
        int result = first_frame_of(reader, &list[*index], &frame);
        if (result < 0 || (result > 0 && frame.start_ns <= ts_ns))
            return MIN(result, 0);
    }
    return 0;
}

int reader_seek(struct reader *reader, const struct manifest *boot, uint64_t ts_ns)
{
    if (reader->snapshots.list.count == 0)
        return 0;
    size_t index = snapshot_at(reader, boot, ts_ns);
    const struct listed_snapshot *snapshot = &reader->snapshots.list.items[index];
    const struct decoder *decoder = &reader->decoder;
    if (!can_glance_at(snapshot) && snapshot->input->is_used) {
        bool is_ahead = boot && reader->entries.input == snapshot->input &&
                        (!manifest_is_same_boot(boot, &decoder->opening.manifest) ||
                         decoder->last_start_ns < ts_ns);
        return is_ahead ? 0 : opened_input_refuse_going_back(snapshot->input);
    }

    entry_order_close(&reader->entries);
    decoder_done(&reader->decoder);
    reader->decoder = (struct decoder){.reading = &reader->reading};
    bool has_boot = boot && manifest_is_same_boot(&snapshot->opening.manifest, boot);
    reader->seek_ns = has_boot ? ts_ns : 0;
    reader->error = step_back_if_late(reader, reader->seek_ns, &index);
    reader->next_snapshot = index;
    return reader->error;
}

static int skim_boot(struct reader *reader, size_t first, size_t end,
                     const struct frame_consumer *consumer)
{
    const struct listed_snapshot *list = reader->snapshots.list.items;
    int result = 0;
    for (size_t i = first; i < end && result == 0; i++)
        result = glance_at(reader, &list[i], (struct glance){.consumer = consumer});
    result = MIN(result, 0);
    for (size_t i = end; i > first && result == 0; i--)
        result = glance_at(reader, &list[i - 1], (struct glance){consumer, UINT64_MAX, true});
    return MIN(result, 0);
}

int reader_skim(struct reader *reader, const struct frame_consumer *consumer)
{
    assert(!reader->entries.input);
    int result = 0;
    for (size_t first = 0, end; first < reader->snapshots.list.count && result == 0; first = end) {
        end = snapshots_end_of_boot(&reader->snapshots, first);
        result = skim_boot(reader, first, end, consumer);
    }
    return result;
}

const struct manifest *reader_manifest(const struct reader *reader, size_t index)
{
    const struct snapshots *snapshots = &reader->snapshots;
    return index < snapshots->list.count ? &snapshots->list.items[index].opening.manifest : NULL;
}
