#include "sampler/redact/redactor.h"

#include <stdlib.h>

void redactor_done(struct redactor *redactor)
{
    buffer_done(&redactor->storage);
    free(redactor->notes.items);
}

static int pass_manifest(void *context, const struct manifest *manifest)
{
    const struct frame_consumer *next = &((struct redactor *)context)->next;
    return next->manifest(next->context, manifest);
}

static int pass_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct redactor *redactor = context;
    int result = redact_file(id->kind, &bytes, &redactor->storage);
    return result <= 0 ? result : redactor->next.file(redactor->next.context, id, bytes);
}

static bool is_end_of_dropped_file(const struct frame_note *note)
{
    const struct file_kind_info *info = &file_kinds[note->id.kind];
    return note->kind == NOTE_GONE && info->max_bytes > 0 && info->redact == REDACT_DROP;
}

static int commit(void *context, const struct frame *given)
{
    struct redactor *redactor = context;
    redactor->notes.count = 0;
    for (size_t i = 0; i < given->note_count; i++) {
        int result = is_end_of_dropped_file(&given->notes[i])
                         ? 0
                         : LIST_PUSH(&redactor->notes, given->notes[i]);
        if (result < 0)
            return result;
    }
    struct frame frame = *given;
    frame.notes = redactor->notes.items;
    frame.note_count = redactor->notes.count;
    return redactor->next.commit(redactor->next.context, &frame);
}

// A live frame is never given up.
struct frame_consumer redactor_consumer(struct redactor *redactor)
{
    return (struct frame_consumer){pass_manifest, pass_file, commit, NULL, redactor};
}
