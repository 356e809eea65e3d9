#include "import/import.h"

#include <inttypes.h>

uint64_t import_interval_ns(const struct import *import)
{
    uint64_t interval_ns = import->reading->options->interval_ns;
    return interval_ns > 0 ? interval_ns : NS_PER_S;
}

int import_use_clock(struct import *import, enum import_clock clock, const char *input)
{
    if (import->clock == CLOCK_UNDECIDED) {
        import->clock = clock;
        import->clock_input = input;
    }
    if (import->clock == clock)
        return 0;
    return failure_set(import->reading->failure, -EINVAL,
                       "cannot put the samples in order: %s has dates, and %s has none; give them "
                       "apart, or with dates, as date and dmesg -T print them",
                       clock == CLOCK_OF_DATES ? input : import->clock_input,
                       clock == CLOCK_OF_DATES ? import->clock_input : input);
}

int import_give(struct import *import, const struct file_id *id, struct slice bytes)
{
    const struct frame_consumer *consumer = import->reading->consumer;
    return consumer->file(consumer->context, id, bytes);
}

int import_give_found(struct import *import, const struct found *found)
{
    const struct spooled *file = found->file;
    int result;
    if (file->type == MEMBER_FOLDER) {
        import->bytes.size = 0;
        result = buffer_printf(&import->bytes, "Uid:\t%" PRId64 "\n", file->uid);
    } else if (file->size > 0 || found->is.id.kind == FILE_CMDLINE) {
        result = spool_read(import->spool, file, &import->bytes);
    } else {
        return 0; // what a copy leaves of a file that could not be read
    }
    return result < 0 ? result : import_give(import, &found->is.id, buffer_slice(&import->bytes));
}

int import_commit(struct import *import, struct frame frame)
{
    frame.number = import->frames++;
    frame.end_ns = frame.start_ns;
    if (frame.number == 0) {
        frame.kind = FRAME_KEY;
        frame.complete = false;
    }
    const struct frame_consumer *consumer = import->reading->consumer;
    return consumer->commit(consumer->context, &frame);
}
