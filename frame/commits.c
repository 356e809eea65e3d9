#include "frame/commits.h"

static int ignore_manifest(void *context, const struct manifest *manifest)
{
    (void)context;
    (void)manifest;
    return 0;
}

static int ignore_file(void *context, const struct file_id *id, struct slice bytes)
{
    (void)context;
    (void)id;
    (void)bytes;
    return 0;
}

static void ignore_abort(void *context)
{
    (void)context;
}

struct frame_consumer frame_consumer_of_commits(int (*commit)(void *, const struct frame *),
                                                void *context)
{
    return (struct frame_consumer){ignore_manifest, ignore_file, commit, ignore_abort, context};
}
