#include "sampler/sources/source_frame.h"

#include <xxhash.h>

#define ABOVE_EVERY_ERRNO 4096

void source_frame_fail(struct source_frame *frame, int error)
{
    if (frame->error == 0)
        frame->error = error;
}

void source_frame_note(struct source_frame *frame, enum note_kind kind, struct file_id id,
                       uint64_t value)
{
    frame->has_content = true;
    source_frame_fail(frame, LIST_PUSH(&frame->notes, (struct frame_note){kind, id, value}));
}

void source_frame_send(struct source_frame *frame, struct file_id id, struct slice bytes)
{
    frame->has_content = true;
    if (frame->error == 0)
        frame->error = frame->consumer.file(frame->consumer.context, &id, bytes);
}

bool source_frame_offer(struct source_frame *frame, struct file_id id, int result, uint64_t *last)
{
    uint64_t now = result == -ENOENT ? 0 : (uint64_t)-result;
    if (result == 0)
        now = XXH3_64bits(frame->bytes.data, frame->bytes.size) | ABOVE_EVERY_ERRNO;
    bool changed = now != *last;
    *last = now;
    if (!changed && !frame->is_key)
        return false;
    if (result == 0)
        source_frame_send(frame, id, buffer_slice(&frame->bytes));
    else if (result != -ENOENT)
        source_frame_note(frame, NOTE_ERROR, id, now);
    else if (!frame->is_key)
        source_frame_note(frame, NOTE_GONE, id, 0);
    return changed;
}
