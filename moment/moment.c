#include "moment/moment.h"

void moment_done(struct moment *moment)
{
    file_tree_done(&moment->tree);
    idmap_clear(&moment->shown, NULL);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct moment *moment = context;
    moment->manifest = *manifest;
    moment->tree.outlasts_trouble = manifest->trace_level > 0;
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    return file_tree_add(&((struct moment *)context)->tree, id, bytes);
}

static int commit(void *context, const struct frame *frame)
{
    struct moment *moment = context;
    moment->frame = *frame;
    moment->frame.notes = NULL;
    moment->frame.note_count = 0;
    int result = file_tree_commit(&moment->tree, frame);
    if (moment->is_narrowed)
        file_tree_keep_processes(&moment->tree, &moment->shown);
    return result;
}

static void abort_frame(void *context)
{
    file_tree_abort(&((struct moment *)context)->tree);
}

struct frame_consumer moment_consumer(struct moment *moment)
{
    return (struct frame_consumer){take_manifest, take_file, commit, abort_frame, moment};
}

static int note_shown(void *context, const struct frame_changes *changes)
{
    struct moment *moment = context;
    moment->is_narrowed = true;
    idmap_clear(&moment->shown, NULL);
    IDMAP_FOR_EACH (const struct process, process, changes->processes)
        if (!idmap_obtain(&moment->shown, (uint64_t)process->key.pid, 1))
            return -ENOMEM;
    return 0;
}

struct sink moment_narrowing_sink(struct moment *moment)
{
    return (struct sink){.sample = note_shown, .context = moment};
}
