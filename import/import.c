#include "import/import.h"

#include <inttypes.h>

int player_give(struct player *player, const struct file_id *id, struct slice bytes)
{
    const struct frame_consumer *consumer = player->reading->consumer;
    return consumer->file(consumer->context, id, bytes);
}

int player_give_found(struct player *player, const struct found *found)
{
    const struct spooled *file = found->file;
    int result;
    if (file->type == MEMBER_FOLDER) {
        player->bytes.size = 0;
        result = buffer_printf(&player->bytes, "Uid:\t%" PRId64 "\n", file->uid);
    } else if (file->size > 0 || found->is.id.kind == FILE_CMDLINE) {
        result = spool_read(player->spool, file, &player->bytes);
    } else {
        return 0; // what a copy leaves of a file that could not be read
    }
    return result < 0 ? result : player_give(player, &found->is.id, buffer_slice(&player->bytes));
}

int player_commit(struct player *player, struct frame frame)
{
    frame.number = player->frames++;
    frame.end_ns = frame.start_ns;
    if (frame.number == 0) {
        frame.kind = FRAME_KEY;
        frame.complete = false;
    }
    const struct frame_consumer *consumer = player->reading->consumer;
    return consumer->commit(consumer->context, &frame);
}
