#include "sampler/redact/redactor.h"

#include "sampler/host.h"
#include "sampler/redact/paths.h"

#include <stdlib.h>

void redactor_done(struct redactor *redactor)
{
    aliases_done(&redactor->aliases);
    event_filter_done(&redactor->events);
    buffer_done(&redactor->storage);
    free(redactor->notes.items);
}

static int pass_manifest(void *context, const struct manifest *manifest)
{
    const struct frame_consumer *next = &((struct redactor *)context)->next;
    return next->manifest(next->context, manifest);
}

// Answers as redact_file does.
static int redact(struct redactor *redactor, enum file_kind kind, struct slice *bytes)
{
    struct buffer *storage = &redactor->storage;
    storage->size = 0;
    int result;
    switch (file_kinds[kind].redact) {
    case REDACT_CGROUP_LIST:
        result = redact_cgroup_list(&redactor->aliases, *bytes, storage);
        break;
    case REDACT_CGROUP_PATH:
        result = redact_cgroup_path(&redactor->aliases, *bytes, storage);
        break;
    case REDACT_MOUNTS:
        result = redact_tmpfs_use(&redactor->aliases, *bytes, storage);
        break;
    case REDACT_KERNEL_LOG:
        result = redact_kernel_log(&redactor->aliases, *bytes, storage);
        break;
    case REDACT_FTRACE_PAGES:
        result = event_filter_pages(&redactor->events, *bytes, storage);
        break;
    default:
        return redact_file(kind, bytes, storage);
    }
    *bytes = buffer_slice(storage);
    return result < 0 ? result : storage->size > 0;
}

static int pass_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct redactor *redactor = context;
    int result = event_filter_see(&redactor->events, id, bytes);
    if (result == 0)
        result = redact(redactor, id->kind, &bytes);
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
    if (given->kind == FRAME_KEY)
        aliases_prune(&redactor->aliases);
    struct frame frame = *given;
    frame.notes = redactor->notes.items;
    frame.note_count = redactor->notes.count;
    return redactor->next.commit(redactor->next.context, &frame);
}

// A live frame is never given up.
struct frame_consumer redactor_consumer(struct redactor *redactor)
{
    redactor->aliases.run = (uint16_t)(host_realtime_ns() / NS_PER_MS);
    return (struct frame_consumer){pass_manifest, pass_file, commit, NULL, redactor};
}
