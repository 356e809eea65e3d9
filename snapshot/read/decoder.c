#include "snapshot/read/decoder.h"

#include "base/input_limits.h"
#include "base/quantity.h"

#include <inttypes.h>
#include <stdlib.h>

static void abort_frame(struct decoder *decoder)
{
    const struct frame_consumer *consumer = decoder->reading->consumer;
    consumer->abort(consumer->context);
    memset(&decoder->open_frame, 0, sizeof decoder->open_frame);
    decoder->needs_key = true;
}

void decoder_abort_open_frame(struct decoder *decoder)
{
    if (decoder->open_frame.has_files)
        abort_frame(decoder);
}

void decoder_done(struct decoder *decoder)
{
    free(decoder->notes.notes.items);
}

int decoder_parse_manifest(const char *name, struct slice text, struct manifest_entry *entry,
                           struct failure *failure)
{
    int result = manifest_entry_parse(text, entry);
    if (result == -ENOTSUP)
        return failure_set(failure, result,
                           "%s is in snapshot format %" PRIu64
                           ", and this proctape reads format %d; use a newer proctape",
                           name, entry->format, SNAPSHOT_FORMAT);
    if (result < 0)
        return failure_set(failure, -EBADMSG, "%s is damaged: its manifest fails its checks", name);
    return 0;
}

static int join(struct decoder *decoder, const char *name, const struct manifest_entry *opening)
{
    const struct read_context *reading = decoder->reading;
    const struct placement *placement = &opening->placement;
    const char *key = manifest_difference(&decoder->opening.manifest, &opening->manifest);
    if (key && !reading->options->joins_unlike)
        return failure_set(reading->failure, -EINVAL, "cannot join %s and %s: they differ in %s",
                           decoder->name, name, key);
    if (!manifest_is_same_boot(&decoder->opening.manifest, &opening->manifest)) {
        abort_frame(decoder);
        decoder->boot_has_frames = decoder->has_gap = false;
        return 0;
    }
    bool same_recording = placement->recording_ns == decoder->opening.placement.recording_ns;
    if (same_recording ? placement->first_frame < decoder->next_frame
                       : decoder->boot_has_frames && placement->start_ns < decoder->last_start_ns)
        return failure_set(reading->failure, -EINVAL,
                           "cannot join %s and %s: the second begins before the first ends",
                           decoder->name, name);
    if (same_recording && placement->first_frame == decoder->next_frame)
        return 0;

    if (same_recording)
        read_context_warn(reading,
                          "frames %" PRIu64 " to %" PRIu64 " are missing between %s and %s",
                          decoder->next_frame, placement->first_frame - 1, decoder->name, name);
    else if (decoder->boot_has_frames)
        read_context_warn(
            reading, "the recording was restarted at %s, after a gap of %s", name,
            quantity_format_duration(placement->start_ns - decoder->last_start_ns).text);
    decoder->has_gap = decoder->boot_has_frames;
    decoder->gap_cause = same_recording ? GAP_MISSING_FRAMES : GAP_RESTART;
    abort_frame(decoder);
    return 0;
}

int decoder_begin_snapshot(struct decoder *decoder, const char *name,
                           const struct manifest_entry *opening)
{
    const struct frame_consumer *consumer = decoder->reading->consumer;
    int result = decoder->begun ? join(decoder, name, opening) : 0;
    if (result == 0 &&
        (!decoder->begun || !manifest_is_same(&decoder->opening.manifest, &opening->manifest)))
        result = consumer->manifest(consumer->context, &opening->manifest);
    memset(&decoder->open_frame, 0, sizeof decoder->open_frame);
    decoder->opening = *opening;
    decoder->name = name;
    decoder->begun = decoder->needs_key = true;
    decoder->ended = decoder->sorted = false;
    decoder->next_frame = opening->placement.first_frame;
    return result;
}

void decoder_skip_to(struct decoder *decoder, uint64_t frame)
{
    decoder->next_frame = frame;
}

static int damaged(const struct decoder *decoder, uint64_t frame, const char *cause)
{
    return failure_set(decoder->reading->failure, -EBADMSG, "%s is damaged: frame %" PRIu64 " %s",
                       decoder->name, frame, cause);
}

static int out_of_turn(const struct decoder *decoder, const char *cause)
{
    return decoder->sorted ? damaged(decoder, decoder->next_frame, cause) : DECODER_OUT_OF_TURN;
}

static int take_file(struct decoder *decoder, const struct entry_name *entry, struct slice bytes)
{
    decoder->open_frame.bytes += bytes.size;
    if (decoder->open_frame.bytes > LIMIT_FRAME_BYTES)
        return failure_set(decoder->reading->failure, -EFBIG,
                           "%s: frame %" PRIu64 " is larger than the limit of %s", decoder->name,
                           entry->frame, quantity_format_size(LIMIT_FRAME_BYTES).text);
    uint64_t checksum = frame_file_checksum(entry->path, bytes);
    if (entry->role == ENTRY_UNKNOWN_FILE) {
        decoder->open_frame.unknown_checksum += checksum;
        return 0;
    }
    decoder->open_frame.known_checksum += checksum;
    decoder->open_frame.has_files = true;
    const struct frame_consumer *consumer = decoder->reading->consumer;
    return consumer->file(consumer->context, &entry->id, bytes);
}

// Files that we do not know are under the checksum if a later writer made them, and are not if
// they strayed into an unpacked snapshot.
static bool files_match(const struct decoder *decoder, uint64_t checksum)
{
    uint64_t known = decoder->open_frame.known_checksum;
    return checksum == known || checksum == known + decoder->open_frame.unknown_checksum;
}

// The recorder's own note of a gap says more, such as that the disk was full.
static int note_gap(struct decoder *decoder, struct frame *frame)
{
    decoder->has_gap = false;
    for (size_t i = 0; i < frame->note_count; i++)
        if (frame->notes[i].kind == NOTE_GAP)
            return 0;
    int result = LIST_PUSH(&decoder->notes.notes,
                           (struct frame_note){.kind = NOTE_GAP, .value = decoder->gap_cause});
    frame->notes = decoder->notes.notes.items;
    frame->note_count = decoder->notes.notes.count;
    return result;
}

static int close_frame(struct decoder *decoder, struct slice text)
{
    struct frame_entry entry;
    uint64_t number = decoder->next_frame;
    int result = frame_entry_parse(text, &decoder->notes, &entry);
    // Zeros are what a power cut leaves. If more follows, the frame is found missing then.
    if (result == -EINVAL && text.size > 0 && text.data[text.size - 1] == '\0')
        return 0;
    if (result < 0)
        return result == -ENOMEM ? result : damaged(decoder, number, "has a bad frame entry");
    if (entry.frame.number != number ||
        entry.recording_ns != decoder->opening.placement.recording_ns)
        return damaged(decoder, number, "belongs somewhere else");
    if (!files_match(decoder, entry.files_checksum))
        return out_of_turn(decoder, "does not match its checksum");
    if (!entry.aborted && decoder->needs_key && entry.frame.kind != FRAME_KEY)
        return damaged(decoder, number, "has no key frame before it");

    decoder->next_frame++;
    if (entry.aborted) {
        abort_frame(decoder);
        return 0;
    }
    if (decoder->has_gap && (result = note_gap(decoder, &entry.frame)) < 0)
        return result;
    memset(&decoder->open_frame, 0, sizeof decoder->open_frame);
    decoder->needs_key = false;
    decoder->frames_given++;
    decoder->boot_has_frames = true;
    decoder->last_start_ns = entry.frame.start_ns;
    const struct frame_consumer *consumer = decoder->reading->consumer;
    return consumer->commit(consumer->context, &entry.frame);
}

static int take_end(struct decoder *decoder, struct slice text)
{
    struct end_entry end;
    if (end_entry_parse(text, &end) < 0 || end.next_frame < decoder->next_frame)
        return failure_set(decoder->reading->failure, -EBADMSG,
                           "%s is damaged: its end entry fails its checks", decoder->name);
    if (end.next_frame > decoder->next_frame || decoder->open_frame.has_files)
        return out_of_turn(decoder, "is missing");
    decoder->ended = true;
    return 0;
}

// Somebody may have cut the start off a snapshot, or unpacked several segments into one folder.
static void choose_first_frame(struct decoder *decoder, uint64_t number)
{
    uint64_t first = decoder->opening.placement.first_frame;
    if (!decoder->sorted || decoder->boot_has_frames || decoder->open_frame.has_files ||
        decoder->next_frame != first)
        return;
    if (number > first)
        read_context_warn(decoder->reading, "%s lacks its frames before %" PRIu64, decoder->name,
                          number);
    decoder->opening.placement.first_frame = decoder->next_frame = number;
}

int decoder_take(struct decoder *decoder, const struct entry_name *entry, struct slice bytes)
{
    if (entry->role == ENTRY_END)
        return take_end(decoder, bytes);
    if (entry->role == ENTRY_UNKNOWN_FILE && entry->frame != decoder->next_frame)
        return entry->frame < decoder->next_frame || decoder->sorted ? 0 : DECODER_OUT_OF_TURN;
    choose_first_frame(decoder, entry->frame);
    if (decoder->ended)
        return damaged(decoder, entry->frame, "comes after the end");
    if (entry->frame < decoder->next_frame && (decoder->boot_has_frames || decoder->sorted))
        return damaged(decoder, entry->frame, "comes twice");
    if (entry->frame != decoder->next_frame)
        return out_of_turn(decoder, "is missing");
    return entry->role == ENTRY_FRAME ? close_frame(decoder, bytes)
                                      : take_file(decoder, entry, bytes);
}

void decoder_expect_order(struct decoder *decoder)
{
    decoder->sorted = true;
}

void decoder_end_snapshot(struct decoder *decoder)
{
    if (decoder->ended)
        return;
    decoder_abort_open_frame(decoder);
    if (decoder->reading->options->lacks_end)
        *decoder->reading->options->lacks_end = true;
    read_context_warn(decoder->reading,
                      "%s lacks its end: it was cut short or is still being written; "
                      "it has %" PRIu64 " whole frames",
                      decoder->name, decoder->next_frame - decoder->opening.placement.first_frame);
}
