#include "frame/tee.h"

#include <assert.h>

void frame_tee_add(struct frame_tee *tee, struct frame_consumer consumer)
{
    assert(tee->count < FRAME_TEE_MOST);
    tee->consumers[tee->count++] = consumer;
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    const struct frame_tee *tee = context;
    int result = 0;
    for (size_t i = 0; i < tee->count && result == 0; i++)
        result = tee->consumers[i].manifest(tee->consumers[i].context, manifest);
    return result;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    const struct frame_tee *tee = context;
    int result = 0;
    for (size_t i = 0; i < tee->count && result == 0; i++)
        result = tee->consumers[i].file(tee->consumers[i].context, id, bytes);
    return result;
}

static int commit(void *context, const struct frame *frame)
{
    const struct frame_tee *tee = context;
    int result = 0;
    for (size_t i = 0; i < tee->count && result == 0; i++)
        result = tee->consumers[i].commit(tee->consumers[i].context, frame);
    return result;
}

static void abort_frame(void *context)
{
    const struct frame_tee *tee = context;
    for (size_t i = 0; i < tee->count; i++)
        tee->consumers[i].abort(tee->consumers[i].context);
}

struct frame_consumer frame_tee_consumer(struct frame_tee *tee)
{
    return (struct frame_consumer){take_manifest, take_file, commit, abort_frame, tee};
}
