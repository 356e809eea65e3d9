// The public face of snapshot/. Files wait in a tree until their frame is committed, so the caller
// sees nothing of a frame that turns out to be damaged.
#include "frame/file_tree.h"
#include "import/input.h"
#include "lib/boundary.h"

#include <fnmatch.h>

struct proctape_frame {
    struct manifest manifest;
    const struct frame *committed;
    struct file_tree tree;
};

struct delivery {
    struct proctape_reader reader;
    struct proctape_frame frame;
    int stop; // what on_frame last gave
};

static int take_manifest(void *context, const struct manifest *manifest)
{
    ((struct delivery *)context)->frame.manifest = *manifest;
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    return file_tree_add(&((struct delivery *)context)->frame.tree, id, bytes);
}

static int deliver_frame(void *context, const struct frame *frame)
{
    struct delivery *delivery = context;
    int result = file_tree_commit(&delivery->frame.tree, frame);
    if (result < 0 || !delivery->reader.on_frame)
        return result;
    delivery->frame.committed = frame;
    delivery->stop = delivery->reader.on_frame(delivery->reader.context, &delivery->frame);
    return delivery->stop ? -ECANCELED : 0;
}

static void drop_frame(void *context)
{
    file_tree_abort(&((struct delivery *)context)->frame.tree);
}

int proctape_snapshot_read(const char *const *paths, size_t count,
                           const struct proctape_reader *reader)
{
    struct delivery delivery = {0};
    int result = count ? boundary_take(reader, &delivery.reader, sizeof delivery.reader) : -EINVAL;
    if (result < 0)
        return result;

    struct input_options options = {.snapshots_only = true,
                                    .warn = delivery.reader.on_warning,
                                    .context = delivery.reader.context};
    struct frame_consumer consumer = {take_manifest, take_file, deliver_frame, drop_frame,
                                      &delivery};
    struct failure failure = {0};
    result = input_read(paths, count, &options, &consumer, &failure);
    file_tree_done(&delivery.frame.tree);
    if (delivery.stop)
        return delivery.stop;
    if (result < 0 && delivery.reader.on_error) {
        failure_set_errno(&failure, result, "cannot read %s", paths[0]);
        delivery.reader.on_error(delivery.reader.context, failure.message);
    }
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
    const struct frame *committed = frame->committed;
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
