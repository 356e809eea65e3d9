#include "fuzz/history_play.h"

#include "fuzz/harness.h"
#include "snapshot/write/writer.h"

static int play_files(const struct made_files *files, uint64_t *seed, struct frame_consumer to)
{
    LIST(const struct made_file *) order = {0};
    IDMAP_FOR_EACH (const struct made_file, file, &files->map) {
        REQUIRE(LIST_PUSH(&order, file) == 0);
        *seed *= 0xd1342543de82ef95;
        size_t other = order.count - 1 - (size_t)(*seed >> 33) % order.count;
        order.items[order.count - 1] = order.items[other];
        order.items[other] = file;
    }
    int result = 0;
    for (size_t i = 0; i < order.count && result == 0; i++) {
        const struct made_file *file = order.items[i];
        char *copy = exact_copy(buffer_slice(&file->bytes));
        result = to.file(to.context, &file->id, (struct slice){copy, file->bytes.size});
        free(copy);
    }
    free(order.items);
    return result;
}

int made_frame_play(const struct made_frame *made, uint64_t *shuffle_seed, struct frame_consumer to)
{
    int result = play_files(&made->files, shuffle_seed, to);
    if (result == 0 && !made->is_aborted)
        return to.commit(to.context, &made->frame);
    to.abort(to.context);
    return result;
}

int scenario_play(const struct scenario *scenario, struct playing how, struct frame_consumer to)
{
    struct manifest manifest = scenario->manifest;
    snprintf(manifest.boot_id, sizeof manifest.boot_id, "%s", how.boot_id ? how.boot_id : "");
    int result = to.manifest(to.context, &manifest);
    for (size_t i = how.first_frame; i < scenario->frame_count && result == 0; i++)
        result = made_frame_play(&scenario->frames[i], &how.shuffle_seed, to);
    return result;
}

static int write_file(void *writer, const struct file_id *id, struct slice bytes)
{
    return writer_file(writer, id, bytes);
}

static int write_commit(void *writer, const struct frame *frame)
{
    return writer_commit(writer, frame);
}

static void write_abort(void *writer)
{
    writer_abort(writer);
}

void scenario_write(const struct scenario *scenario, struct buffer *snapshot)
{
    struct writer *writer;
    REQUIRE(writer_new(output_to_buffer(snapshot), scenario->is_compressed, &scenario->manifest,
                       &(struct placement){0}, &writer) == 0);
    struct frame_consumer to = {NULL, write_file, write_commit, write_abort, writer};
    for (size_t i = 0; i < scenario->frame_count; i++) {
        const struct made_frame *made = &scenario->frames[i];
        REQUIRE(made->frame.kind != FRAME_KEY || writer_begin_key_frame(writer) == 0);
        REQUIRE(made_frame_play(made, &(uint64_t){0}, to) == 0);
    }
    REQUIRE(writer_finish(writer, false) == 0);
    writer_free(writer);
}
