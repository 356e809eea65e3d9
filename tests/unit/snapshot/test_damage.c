// The writer and the reader together, in memory.
#include "snapshot/write/writer.h"
#include "tests/unit/snapshot/transcript.h"

#define FRAMES 5
#define START_S 100

struct written {
    struct writer *writer;
    struct buffer bytes;
    size_t frame_ends[FRAMES];
};

static void written_done(struct written *written)
{
    writer_free(written->writer);
    buffer_done(&written->bytes);
}

static int write_file(void *context, const struct file_id *id, struct slice bytes)
{
    return writer_file(((struct written *)context)->writer, id, bytes);
}

static int write_frame(void *context, const struct frame *frame)
{
    struct written *written = context;
    int result = writer_commit(written->writer, frame);
    written->frame_ends[frame->number] = written->bytes.size;
    return result;
}

static struct frame_consumer begin(struct written *written, bool compress, uint64_t start_s)
{
    struct placement placement = {.recording_ns = start_s * NS_PER_S,
                                  .start_ns = start_s * NS_PER_S};
    assert_ok(writer_new(output_to_buffer(&written->bytes), compress, &history_manifest, &placement,
                         &written->writer));
    return (struct frame_consumer){.file = write_file, .commit = write_frame, .context = written};
}

static void record(struct written *written, bool compress, uint64_t start_s)
{
    struct frame_consumer consumer = begin(written, compress, start_s);
    for (uint64_t number = 0; number < FRAMES; number++)
        history_play(&consumer, start_s, number);
    assert_ok(writer_finish(written->writer, false));
}

static size_t frames_before(const struct written *written, size_t offset)
{
    size_t count = 0;
    while (count < FRAMES && written->frame_ends[count] <= offset)
        count++;
    return count;
}

// Gives the result of reading.
static int assert_true_beginning(struct slice bytes, size_t least_frames,
                                 const struct transcript *truth)
{
    CLEANUP(transcript_done) struct transcript got = {0};
    int result = transcript_read(&got, bytes);
    assert_true(slice_starts_with(buffer_slice(&truth->text), buffer_slice(&got.text)));
    assert_in_range(got.frames, least_frames, FRAMES);
    assert_int_equal(got.open_frame.size, 0);
    if (result < 0)
        assert_contains(got.failure.message, "recording");
    else if (got.frames < FRAMES)
        assert_contains(got.warnings.data, "lacks its end");
    return result;
}

static void cut_at_every_byte(bool compress)
{
    CLEANUP(written_done) struct written written = {0};
    CLEANUP(transcript_done) struct transcript truth = transcript_of_history(START_S, 0, FRAMES);
    record(&written, compress, START_S);
    for (size_t size = 0; size <= written.bytes.size; size++) {
        size_t whole = frames_before(&written, size);
        int result = assert_true_beginning((struct slice){written.bytes.data, size}, whole, &truth);
        if (whole > 0)
            assert_ok(result);
    }
}

static void flip_a_bit_in_every_byte(bool compress)
{
    CLEANUP(written_done) struct written written = {0};
    CLEANUP(transcript_done) struct transcript truth = transcript_of_history(START_S, 0, FRAMES);
    record(&written, compress, START_S);
    uint64_t seed = 1;
    size_t refused = 0;
    for (size_t at = 0; at < written.bytes.size; at++) {
        unsigned char *byte = (unsigned char *)written.bytes.data + at;
        unsigned char bit = (unsigned char)BIT(random_below(&seed, 8));
        *byte ^= bit;
        refused += assert_true_beginning(buffer_slice(&written.bytes), frames_before(&written, at),
                                         &truth) < 0;
        *byte ^= bit;
    }
    assert_true(refused > written.bytes.size / 2); // the rest is mostly padding
}

TEST(a_cut_compressed_snapshot_gives_every_whole_frame)
{
    cut_at_every_byte(true);
}
TEST(a_cut_plain_snapshot_gives_every_whole_frame)
{
    cut_at_every_byte(false);
}
TEST(a_flipped_bit_in_a_compressed_snapshot_changes_no_value)
{
    flip_a_bit_in_every_byte(true);
}
TEST(a_flipped_bit_in_a_plain_snapshot_changes_no_value)
{
    flip_a_bit_in_every_byte(false);
}

TEST(zeros_after_a_power_cut_are_a_cut)
{
    CLEANUP(transcript_done) struct transcript truth = transcript_of_history(START_S, 0, FRAMES);
    for (int compress = 0; compress <= 1; compress++) {
        CLEANUP(written_done) struct written written = {0};
        record(&written, compress, START_S);
        for (size_t frames = FRAMES - 1; frames > 0; frames--) {
            size_t at = written.frame_ends[frames] - (compress ? 20 : 512);
            memset(written.bytes.data + at, 0, written.bytes.size - at);
            assert_ok(assert_true_beginning(buffer_slice(&written.bytes), frames, &truth));
        }
    }
}

// Puts `insert` in the place of some frames of a plain snapshot.
static void assert_splice_refused(size_t from_frame, size_t to_frame, struct slice insert,
                                  size_t good_frames, const char *cause)
{
    CLEANUP(written_done) struct written written = {0};
    CLEANUP(buffer_done) struct buffer spliced = {0};
    record(&written, false, START_S);
    size_t resume = written.frame_ends[to_frame - 1];
    assert_ok(buffer_append(
        &spliced, (struct slice){written.bytes.data, written.frame_ends[from_frame - 1]}));
    assert_ok(buffer_append(&spliced, insert));
    assert_ok(buffer_append(
        &spliced, (struct slice){written.bytes.data + resume, written.bytes.size - resume}));
    CLEANUP(transcript_done) struct transcript got = {0};
    assert_int_equal(transcript_read(&got, buffer_slice(&spliced)), -EBADMSG);
    assert_int_equal(got.frames, good_frames);
    assert_contains(got.failure.message, cause);
}

TEST(lost_repeated_and_strange_frames_are_noticed)
{
    static const char zeros[4096];
    assert_splice_refused(2, 3, SLICE(""), 2, "frame 2 is missing");
    assert_splice_refused(2, 3, (struct slice){zeros, sizeof zeros}, 2, "frame 2 is missing");
    assert_splice_refused(4, 5, SLICE(""), 4, "frame 4 is missing");
    assert_splice_refused(3, 2, SLICE(""), 3, "frame 2 comes twice");

    CLEANUP(written_done) struct written other = {0};
    record(&other, false, START_S + 1);
    struct slice frame = {other.bytes.data + other.frame_ends[1],
                          other.frame_ends[2] - other.frame_ends[1]};
    assert_splice_refused(2, 3, frame, 2, "frame 2 belongs somewhere else");
}

TEST(an_aborted_frame_is_void)
{
    CLEANUP(written_done) struct written written = {0};
    struct frame_consumer consumer = begin(&written, true, START_S);
    assert_ok(writer_file(written.writer, &(struct file_id){.kind = FILE_MEMINFO}, SLICE("void")));
    writer_abort(written.writer);
    history_play(&consumer, START_S, 0);
    assert_ok(writer_file(written.writer, &(struct file_id){.kind = FILE_MEMINFO}, SLICE("void")));
    assert_ok(writer_finish(written.writer, false));

    CLEANUP(transcript_done) struct transcript truth = transcript_of_history(START_S, 0, 1);
    CLEANUP(transcript_done) struct transcript got = {0};
    assert_ok(transcript_read(&got, buffer_slice(&written.bytes)));
    assert_slice_equal(buffer_slice(&got.text), buffer_slice(&truth.text));
    assert_int_equal(got.warnings.size, 0);
}

struct slow_pipe {
    const struct written *written;
    const struct transcript *got;
    size_t at;
};

// Gives a byte at a time, and none of a frame until the one before has come out at the far end.
static ssize_t read_slowly(void *context, void *data, size_t size)
{
    struct slow_pipe *pipe = context;
    assert_true(size > 0 && pipe->got->frames >= frames_before(pipe->written, pipe->at));
    if (pipe->at == pipe->written->bytes.size)
        return 0;
    *(char *)data = pipe->written->bytes.data[pipe->at++];
    return 1;
}

TEST(frames_leave_a_pipe_as_they_arrive)
{
    for (int compress = 0; compress <= 1; compress++) {
        CLEANUP(written_done) struct written written = {0};
        CLEANUP(transcript_done) struct transcript got = {0};
        CLEANUP(transcript_done)
        struct transcript truth = transcript_of_history(START_S, 0, FRAMES);
        record(&written, compress, START_S);
        struct slow_pipe pipe = {&written, &got, 0};
        struct frame_consumer consumer = transcript_consumer(&got);
        struct input_options options = transcript_options(&got);
        assert_ok(input_read_source((struct source){read_slowly, &pipe}, "pipe", &options,
                                    &consumer, &got.failure));
        assert_slice_equal(buffer_slice(&got.text), buffer_slice(&truth.text));
        assert_int_equal(got.warnings.size + got.aborts, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_compressed_snapshot_gives_every_whole_frame),
        cmocka_unit_test(a_cut_plain_snapshot_gives_every_whole_frame),
        cmocka_unit_test(a_flipped_bit_in_a_compressed_snapshot_changes_no_value),
        cmocka_unit_test(a_flipped_bit_in_a_plain_snapshot_changes_no_value),
        cmocka_unit_test(zeros_after_a_power_cut_are_a_cut),
        cmocka_unit_test(lost_repeated_and_strange_frames_are_noticed),
        cmocka_unit_test(an_aborted_frame_is_void),
        cmocka_unit_test(frames_leave_a_pipe_as_they_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
