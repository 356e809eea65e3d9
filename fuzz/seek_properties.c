#include "fuzz/seek_properties.h"

#include "frame/commits.h"
#include "fuzz/harness.h"
#include "import/input.h"
#include "snapshot/read/reader.h"

// What a reader has given.
struct span {
    const struct reader *reader;
    size_t frames;
    bool first_is_key;
    uint64_t first_ns;
    uint64_t last_ns;
    bool was_out_of_turn; // in an archive that began like the recorder's
};

static void note_order(void *context)
{
    struct span *span = context;
    const struct entry_order *entries = &span->reader->entries;
    span->was_out_of_turn |= entries->is_sorted && entries->input->kind == INPUT_SNAPSHOT;
}

static void note_order_at_warning(void *span, const char *message)
{
    (void)message;
    note_order(span);
}

static int widen_span(void *context, const struct frame *frame)
{
    struct span *span = context;
    note_order(span);
    if (span->frames++ == 0) {
        span->first_is_key = frame->kind == FRAME_KEY;
        span->first_ns = frame->start_ns;
    }
    span->last_ns = frame->start_ns;
    return 0;
}

void check_seeks(const char *const *paths, size_t count)
{
    struct input_options options = {.joins_unlike = true, .rereads = true};
    struct failure failure = {0};
    CLEANUP(inputs_close) struct inputs *opened = NULL;
    if (inputs_open(paths, count, &options, &failure, &opened) < 0 || !inputs_reader(opened))
        return;
    struct reader *reader = inputs_reader(opened);
    struct span span = {.reader = reader};
    struct frame_consumer consumer = frame_consumer_of_commits(widen_span, &span);
    consumer.abort = note_order;
    options.warn = note_order_at_warning;
    options.context = &span;
    REQUIRE(inputs_can_reread(opened));
    if (reader_skim(reader, &consumer) < 0 || inputs_rehearse(opened, NULL, 0, &consumer) < 0)
        return;
    span = (struct span){.reader = reader};
    // A seek cannot see what it skips, such as a later frame that was packed before the others.
    bool has_one_end = inputs_play(opened, &consumer) == 0 && !span.was_out_of_turn;
    struct span whole = span;

    uint64_t times[] = {whole.last_ns, whole.first_ns / 2 + whole.last_ns / 2, INT64_MAX, 0};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        span = (struct span){.reader = reader};
        int result = reader_seek(reader, reader_manifest(reader, 0), times[i]);
        if (result == 0)
            result = inputs_play(opened, &consumer);
        REQUIRE(result == 0 || failure.message[0]);
        REQUIRE(span.frames == 0 || span.first_is_key);
        REQUIRE(!has_one_end || (result == 0 && span.last_ns == whole.last_ns));
    }
}
