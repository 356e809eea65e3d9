// The public face of snapshot/. Files wait in a tree until their frame is committed, so the caller
// sees nothing of a frame that turns out to be damaged.
#include "frame/file_tree.h"
#include "import/input.h"
#include "lib/boundary.h"
#include "snapshot/read/reader.h"

#include <fnmatch.h>
#include <stdlib.h>

struct proctape_frame {
    struct manifest manifest;
    struct frame committed; // without its notes
    struct file_tree tree;
};

struct proctape_snapshot {
    struct proctape_reader callbacks;
    struct input_options options;
    struct failure failure;
    struct inputs *inputs;
    struct proctape_frame frame;
    uint64_t from_ns; // earlier frames only build the tree
    size_t path_count;
    char *paths[];
};

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct proctape_frame *frame = context;
    frame->manifest = *manifest;
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    return file_tree_add(&((struct proctape_frame *)context)->tree, id, bytes);
}

static int commit_frame(void *context, const struct frame *committed)
{
    struct proctape_frame *frame = context;
    frame->committed = *committed;
    frame->committed.notes = NULL;
    return file_tree_commit(&frame->tree, committed);
}

static void drop_frame(void *context)
{
    file_tree_abort(&((struct proctape_frame *)context)->tree);
}

static int tell_error(const struct proctape_reader *callbacks, struct failure *failure,
                      const char *path, int result)
{
    if (result < 0 && callbacks->on_error) {
        failure_set_errno(failure, result, "cannot read %s", path);
        callbacks->on_error(callbacks->context, failure->message);
    }
    return result;
}

static int conclude(struct proctape_snapshot *snapshot, int result)
{
    return tell_error(&snapshot->callbacks, &snapshot->failure, snapshot->paths[0], result);
}

void proctape_snapshot_close(struct proctape_snapshot *snapshot)
{
    if (!snapshot)
        return;
    inputs_close(&snapshot->inputs);
    file_tree_done(&snapshot->frame.tree);
    for (size_t i = 0; i < snapshot->path_count; i++)
        free(snapshot->paths[i]);
    free(snapshot);
}

static struct proctape_snapshot *snapshot_new(const char *const *paths, size_t count)
{
    struct proctape_snapshot *snapshot = calloc(1, sizeof *snapshot + count * sizeof(char *));
    for (size_t i = 0; snapshot && i < count; i++) {
        if (!(snapshot->paths[snapshot->path_count++] = strdup(paths[i]))) {
            proctape_snapshot_close(snapshot);
            return NULL;
        }
    }
    return snapshot;
}

int proctape_snapshot_open(const char *const *paths, size_t count,
                           const struct proctape_reader *reader, struct proctape_snapshot **out)
{
    struct proctape_reader callbacks = {0};
    int result = reader ? boundary_take(reader, &callbacks, sizeof callbacks) : 0;
    if (result < 0 || count == 0)
        return count == 0 ? -EINVAL : result;
    struct proctape_snapshot *snapshot = snapshot_new(paths, count);
    if (!snapshot)
        return tell_error(&callbacks, &(struct failure){0}, paths[0], -ENOMEM);

    snapshot->callbacks = callbacks;
    snapshot->options = (struct input_options){
        .snapshots_only = true, .warn = callbacks.on_warning, .context = callbacks.context};
    result =
        conclude(snapshot, inputs_open((const char *const *)snapshot->paths, count,
                                       &snapshot->options, &snapshot->failure, &snapshot->inputs));
    if (result < 0)
        proctape_snapshot_close(snapshot);
    else
        *out = snapshot;
    return result;
}

int proctape_snapshot_seek(struct proctape_snapshot *snapshot, uint64_t start_ns)
{
    struct reader *reader = inputs_reader(snapshot->inputs);
    snapshot->failure.message[0] = '\0';
    int result = reader_seek(reader, reader_manifest(reader, 0), start_ns);
    if (result == 0)
        snapshot->from_ns = start_ns;
    return conclude(snapshot, result);
}

int proctape_snapshot_next(struct proctape_snapshot *snapshot, const struct proctape_frame **out)
{
    struct proctape_frame *frame = &snapshot->frame;
    struct frame_consumer consumer = {take_manifest, take_file, commit_frame, drop_frame, frame};
    int result;
    do
        result = reader_next(inputs_reader(snapshot->inputs), &consumer);
    while (result > 0 && frame->committed.start_ns < snapshot->from_ns);
    if (result > 0) {
        snapshot->from_ns = 0;
        *out = frame;
    }
    return conclude(snapshot, result);
}

int proctape_snapshot_read(const char *const *paths, size_t count,
                           const struct proctape_reader *reader)
{
    struct proctape_snapshot *snapshot = NULL;
    int result = reader ? proctape_snapshot_open(paths, count, reader, &snapshot) : -EINVAL;
    const struct proctape_frame *frame = NULL;
    while (snapshot && result == 0 && (result = proctape_snapshot_next(snapshot, &frame)) > 0) {
        const struct proctape_reader *callbacks = &snapshot->callbacks;
        result = callbacks->on_frame ? callbacks->on_frame(callbacks->context, frame) : 0;
    }
    proctape_snapshot_close(snapshot);
    return result;
}

static struct proctape_optional unless_zero(uint64_t value)
{
    return boundary_optional(value != 0, value);
}

int proctape_frame_get_manifest(const struct proctape_frame *frame, struct proctape_manifest *out)
{
    const struct manifest *manifest = &frame->manifest;
    struct proctape_manifest result = {
        .writer = manifest->writer,
        .host = manifest->host,
        .boot_id = manifest->boot_id,
        .kernel_release = manifest->kernel_release,
        .architecture = manifest->architecture,
        .ticks_per_s = manifest->ticks_per_s,
        .page_bytes = manifest->page_bytes,
        .cpus = unless_zero(manifest->cpus),
        .interval_ns = unless_zero(manifest->interval_ns),
    };
    return boundary_give(out, &result, sizeof result);
}

int proctape_frame_get_info(const struct proctape_frame *frame, struct proctape_frame_info *out)
{
    const struct frame *committed = &frame->committed;
    struct proctape_frame_info result = {
        .is_sample = committed->kind != FRAME_EXTRA,
        .is_key = committed->kind == FRAME_KEY,
        .number = committed->number,
        .start_ns = committed->start_ns,
        .end_ns = committed->end_ns,
        .realtime_ns = unless_zero(committed->realtime_ns),
    };
    return boundary_give(out, &result, sizeof result);
}

int proctape_frame_get_file(const struct proctape_frame *frame, const char *path,
                            struct proctape_bytes *out)
{
    struct file_id id;
    const struct standing_file *file =
        file_id_parse(slice_of(path), &id) ? file_tree_find(&frame->tree, &id) : NULL;
    if (!file)
        return -ENOENT;
    *out = boundary_bytes(buffer_slice(&file->bytes));
    return 0;
}

struct walk {
    const char *pattern;
    int (*visit)(void *context, const char *path, struct proctape_bytes file);
    void *context;
};

static int visit_if_matching(void *context, const struct standing_file *file)
{
    const struct walk *walk = context;
    int mismatch = walk->pattern ? fnmatch(walk->pattern, file->path, FNM_PATHNAME) : 0;
    if (mismatch)
        return mismatch == FNM_NOMATCH ? 0 : -EINVAL;
    return walk->visit(walk->context, file->path, boundary_bytes(buffer_slice(&file->bytes)));
}

int proctape_frame_visit_files(const struct proctape_frame *frame, const char *pattern,
                               int (*visit)(void *context, const char *path,
                                            struct proctape_bytes file),
                               void *context)
{
    return file_tree_visit(&frame->tree, visit_if_matching,
                           &(struct walk){pattern, visit, context});
}
