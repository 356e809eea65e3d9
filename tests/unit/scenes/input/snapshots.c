// Snapshots that are written from docs/snapshot-format.md, and not by the writer.
#include "tests/unit/scenes/input/play.h"

#include <inttypes.h>
#include <xxhash.h>

static const char *root;
static int64_t recording_ns;
static int64_t next_frame;
static int64_t last_start_ns;
static uint64_t files_checksum;

// The words from `first` on are further lines.
static void add_text_entry(const char *name, struct buffer *text, size_t first)
{
    for (size_t i = first; i < word_count(); i++)
        assert_ok(buffer_printf(text, "%s\n", scene_string(word_text(i))));
    uint64_t checksum = XXH3_64bits(text->data, text->size) + (uint64_t)given_number("wrong", 0);
    assert_ok(buffer_printf(text, "checksum %016" PRIx64 "\n", checksum));
    assert_ok(buffer_append(text, given_text("trailer", SLICE(""))));
    CLEANUP(buffer_done) struct buffer path = {0};
    assert_ok(buffer_printf(&path, "%s/%s", root, name));
    append_to_archive(buffer_slice(&path), buffer_slice(text));
    buffer_done(text);
}

// snapshot PATH [LINE...]
static void play_snapshot(void)
{
    choose_archive(scene_string(word_text(0)));
    root = scene_string(given_text("root", SLICE("proctape")));
    recording_ns = given_number("recording", NS_PER_S);
    last_start_ns = given_number("start", recording_ns);
    next_frame = given_number("first", 0);
    files_checksum = 0;
    struct buffer text = {0};
    assert_ok(buffer_printf(&text,
                            "format %" PRId64 "\nticks_per_s 100\npage_bytes 4096\n"
                            "recording_ns %" PRId64 "\nstart_ns %" PRId64 "\nfirst_frame %" PRId64
                            "\nsegment %" PRId64 "\n",
                            given_number("format", 1), recording_ns, last_start_ns, next_frame,
                            given_number("segment", 0)));
    add_text_entry("manifest", &text, 1);
}

// entry PATH [TEXT], a file of the open frame
static void play_entry(void)
{
    struct slice name = word_text(0);
    struct slice bytes = word_count() > 1 ? word_text(1) : SLICE("x");
    CLEANUP(buffer_done) struct buffer path = {0};
    assert_ok(buffer_printf(&path, "%s/%06" PRId64 "/%s", root, given_number("of", next_frame),
                            scene_string(name)));
    append_to_archive(buffer_slice(&path), bytes);
    if (!is_given("stray"))
        files_checksum +=
            XXH3_64bits_withSeed(name.data, name.size, XXH3_64bits(bytes.data, bytes.size));
}

// frame KIND [LINE...]; frame N starts N seconds after the recording.
static void play_frame(void)
{
    next_frame = given_number("number", next_frame);
    last_start_ns = given_number("at", recording_ns + next_frame * (int64_t)NS_PER_S);
    struct buffer text = {0};
    assert_ok(buffer_printf(&text,
                            "kind %s\nnumber %" PRId64 "\nstart_ns %" PRId64
                            "\nrecording_ns %" PRId64 "\nfiles_checksum %016" PRIx64 "\n",
                            scene_string(word_text(0)), next_frame, last_start_ns, recording_ns,
                            files_checksum));
    CLEANUP(buffer_done) struct buffer name = {0};
    assert_ok(buffer_printf(&name, "%06" PRId64 "/frame", next_frame++));
    add_text_entry(name.data, &text, 1);
    files_checksum = 0;
}

// end [LINE...]
static void play_end(void)
{
    static const char zeros[1024];
    struct buffer text = {0};
    assert_ok(buffer_printf(&text, "next_frame %" PRId64 "\nlast_start_ns %" PRId64 "\n",
                            next_frame, given_number("last", last_start_ns)));
    add_text_entry("end", &text, 0);
    append_to_file(chosen_archive(), (struct slice){zeros, sizeof zeros});
}

const struct verb snapshot_verbs[] = {
    {"snapshot", play_snapshot},
    {"entry", play_entry},
    {"frame", play_frame},
    {"end", play_end},
    {0},
};
