// Writes snapshots and segments, and prunes those that are there.
#include "archive/decompressor.h"
#include "snapshot/write/segments.h"
#include "snapshot/write/snapshot_output.h"
#include "tests/unit/scenes/input/play.h"

static struct snapshot_output *output;
static struct segments segments;
static struct failure failure;
static struct manifest manifest;
static uint64_t now_ns;
static int64_t frames_taken;
static int64_t key_every;

void forget_recording(void)
{
    snapshot_output_free(output);
    output = NULL;
    segments_done(&segments);
    segments = (struct segments){0};
}

static void end_step(int result)
{
    expect_result(result, failure.message);
    failure.message[0] = '\0';
    expect_number("is_waiting", output && snapshot_output_is_waiting(output));
    expect_number("is_short_of_room", output && snapshot_output_is_short_of_room(output));
    expect_number("written", output ? (int64_t)snapshot_output_bytes_written(output) : 0);
}

// record PATH; the recording before it, if it was not stopped, has crashed.
static void play_record(void)
{
    forget_recording();
    struct snapshot_output_options options = {.path = scene_string(word_text(0))};
    GIVE(&options, force);
    GIVE(&options, sync);
    GIVE(&options, keep_ns);
    GIVE(&options, keep_bytes);
    GIVE(&options, max_bytes);
    manifest = (struct manifest){.ticks_per_s = 100, .page_bytes = 4096, .interval_ns = NS_PER_S};
    GIVE_ARRAY(&manifest, host);
    GIVE(&manifest, boottime_offset_ns);
    now_ns = (uint64_t)given_number("at", NS_PER_S);
    key_every = given_number("key_every", 1);
    frames_taken = 0;
    int result = snapshot_output_open(&options, &failure, &output);
    if (result == 0)
        assert_ok(snapshot_output_consumer(output).manifest(output, &manifest));
    end_step(result);
}

static int take_frame(struct slice bytes)
{
    struct frame_consumer consumer = snapshot_output_consumer(output);
    struct frame frame = {.kind = frames_taken++ % key_every == 0 ? FRAME_KEY : FRAME_DELTA,
                          .start_ns = now_ns};
    GIVE(&frame, skipped_ticks);
    now_ns += NS_PER_S;
    int result =
        frame.kind == FRAME_KEY ? snapshot_output_begin_key_frame(output, frame.start_ns) : 0;
    if (result == 0)
        result = consumer.file(output, &(struct file_id){.kind = FILE_SMAPS, .pid = 1}, bytes);
    return result < 0 ? result : consumer.commit(output, &frame);
}

// take [COUNT], a second apart, each with a file of so many bytes that do not compress
static void play_take(void)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    uint64_t seed = 1;
    size_t size = (size_t)given_number("bytes", 0);
    assert_ok(buffer_reserve(&bytes, size + 1));
    while (bytes.size < size)
        bytes.data[bytes.size++] = (char)random_below(&seed, 256);
    now_ns = (uint64_t)given_number("at", (int64_t)now_ns);
    int result = 0;
    for (int64_t left = word_count() ? word_number(0) : 1; left > 0 && result == 0; left--)
        result = take_frame(buffer_slice(&bytes));
    end_step(result);
}

static void play_kill(void)
{
    snapshot_output_note_kill(output);
}

static void play_retry(void)
{
    end_step(snapshot_output_retry(output));
}

static void play_stop(void)
{
    end_step(snapshot_output_finish(output));
    forget_recording();
}

// list PATH, which is what `prune` then works on
static void play_list(void)
{
    end_step(segments_open(&segments, scene_string(word_text(0)), &failure));
    EXPECT(&segments, last_number);
    expect_number("count", (int64_t)segments.closed.count);
}

static void play_prune(void)
{
    struct segment current = {.span_ns = (uint64_t)given_number("current_ns", 0),
                              .bytes = (uint64_t)given_number("current_bytes", 0)};
    struct retention keep = {0};
    GIVE(&keep, ns);
    GIVE(&keep, bytes);
    GIVE(&keep, max_bytes);
    GIVE(&keep, disk_bytes);
    end_step(segments_prune(&segments, current, keep, &failure));
    EXPECT(&segments, deleted_for_room);
}

// packed PATH: how many zstd frames begin in it, and the window of the last but one
static void check_packed(void)
{
    CLEANUP(buffer_done) struct buffer file = {0};
    read_whole_file(scene_string(word_text(0)), &file);
    int64_t count = 0;
    int64_t windows[2] = {0};
    for (size_t at = 0; at + 6 <= file.size; at++) {
        if (memcmp(file.data + at, ZSTD_MAGIC_BYTES, 4) == 0) {
            count++;
            windows[0] = windows[1];
            windows[1] = (int64_t)KIB << ((unsigned char)file.data[at + 5] >> 3); // RFC 8878
        }
    }
    expect_number("frames", count);
    expect_number("window", windows[0]);
}

const struct verb recording_verbs[] = {
    {"record", play_record}, {"take", play_take},      {"kill", play_kill},
    {"retry", play_retry},   {"stop", play_stop},      {"list", play_list},
    {"prune", play_prune},   {"packed", check_packed}, {0},
};
