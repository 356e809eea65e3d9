#include "tests/unit/snapshot/transcript.h"

#include <inttypes.h>

const struct manifest history_manifest = {
    .ticks_per_s = 100,
    .page_bytes = 16384,
    .boot_id = "1234-5678",
    .selection = "name a\\b\nc\xff",
    .threads = true,
};

void history_play(const struct frame_consumer *consumer, uint64_t start_s, uint64_t number)
{
    uint64_t seed = number;
    bool is_key = number % HISTORY_KEY_EVERY == 0;
    for (int32_t pid = 1; pid <= (is_key ? 2 : (int32_t)(number % 2)); pid++) {
        char bytes[600];
        size_t size = pid == 2 ? 0 : (size_t)random_below(&seed, sizeof bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = (char)('0' + random_below(&seed, 4));
        struct file_id id = {.kind = pid == 2 ? FILE_CMDLINE : FILE_STATUS, .pid = pid};
        assert_ok(consumer->file(consumer->context, &id, (struct slice){bytes, size}));
    }
    struct frame_note note = {NOTE_ERROR, {.kind = FILE_EXE, .pid = 1}, number};
    struct frame frame = {
        .kind = is_key ? FRAME_KEY : FRAME_DELTA,
        .number = number,
        .start_ns = (start_s + number) * NS_PER_S,
        .end_ns = (start_s + number) * NS_PER_S + 5,
        .notes = &note,
        .note_count = number % 2,
    };
    assert_ok(consumer->commit(consumer->context, &frame));
}

void transcript_done(struct transcript *transcript)
{
    buffer_done(&transcript->text);
    buffer_done(&transcript->open_frame);
    buffer_done(&transcript->warnings);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    ((struct transcript *)context)->needs_key = true;
    assert_int_equal(manifest->page_bytes, history_manifest.page_bytes);
    assert_int_equal(manifest->ticks_per_s, history_manifest.ticks_per_s);
    assert_string_equal(manifest->selection, history_manifest.selection);
    assert_true(manifest->threads && !manifest->fds);
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct transcript *transcript = context;
    assert_ok(buffer_printf(&transcript->open_frame, "file %d %d: ", id->kind, id->pid));
    return buffer_append(&transcript->open_frame, bytes);
}

static int commit_frame(void *context, const struct frame *frame)
{
    struct transcript *transcript = context;
    assert_true(frame->kind == FRAME_KEY || !transcript->needs_key);
    assert_ok(buffer_append(&transcript->text, buffer_slice(&transcript->open_frame)));
    for (size_t i = 0; i < frame->note_count; i++)
        assert_ok(buffer_printf(&transcript->text, "note %d %d %" PRIu64, frame->notes[i].kind,
                                frame->notes[i].id.pid, frame->notes[i].value));
    transcript->open_frame.size = 0;
    transcript->needs_key = false;
    transcript->frames++;
    return buffer_printf(&transcript->text, "frame %d %" PRIu64 " %" PRIu64 "\n", frame->kind,
                         frame->start_ns, frame->end_ns);
}

static void abort_frame(void *context)
{
    struct transcript *transcript = context;
    transcript->open_frame.size = 0;
    transcript->needs_key = true;
    transcript->aborts++;
}

struct frame_consumer transcript_consumer(struct transcript *transcript)
{
    return (struct frame_consumer){take_manifest, take_file, commit_frame, abort_frame, transcript};
}

static void warn(void *context, const char *message)
{
    assert_ok(buffer_printf(&((struct transcript *)context)->warnings, "%s\n", message));
}

struct input_options transcript_options(struct transcript *transcript)
{
    return (struct input_options){.snapshots_only = true, .warn = warn, .context = transcript};
}

struct transcript transcript_of_history(uint64_t start_s, uint64_t first, uint64_t end)
{
    struct transcript transcript = {0};
    struct frame_consumer consumer = transcript_consumer(&transcript);
    for (uint64_t number = first; number < end; number++)
        history_play(&consumer, start_s, number);
    return transcript;
}

int transcript_read(struct transcript *transcript, struct slice snapshot)
{
    struct frame_consumer consumer = transcript_consumer(transcript);
    struct input_options options = transcript_options(transcript);
    return input_read_source(source_from_slice(&snapshot), "recording", &options, &consumer,
                             &transcript->failure);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("no \"%s\" in \"%s\"", part, text ? text : "");
}
