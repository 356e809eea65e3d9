// Files and segments, on made-up times, in a scratch folder.
#include "base/io.h"
#include "snapshot/write/snapshot_output.h"
#include "tests/unit/snapshot/transcript.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEEP_S 40

static const struct snapshot_output_options rotating = {.path = "run.tar.zst",
                                                        .keep_ns = KEEP_S * NS_PER_S};
static struct failure failure;

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static int empty_folder(void **state)
{
    (void)state;
    glob_t found = {0};
    glob("*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    failure.message[0] = '\0';
    return 0;
}

static void put_file(const char *path, struct slice bytes)
{
    CLEANUP(fd_close) int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    assert_ok(fd_write_all(fd, bytes));
}

static struct snapshot_output *open_store(struct snapshot_output_options options)
{
    struct snapshot_output *output = NULL;
    assert_ok(snapshot_output_open(&options, &failure, &output));
    assert_ok(snapshot_output_consumer(output).manifest(output, &history_manifest));
    return output;
}

static void play(struct snapshot_output *output, uint64_t start_s, uint64_t first, uint64_t end)
{
    struct frame_consumer consumer = snapshot_output_consumer(output);
    for (uint64_t number = first; number < end; number++) {
        if (number % HISTORY_KEY_EVERY == 0)
            assert_ok(snapshot_output_begin_key_frame(output, (start_s + number) * NS_PER_S));
        history_play(&consumer, start_s, number);
    }
}

enum ending {
    CRASH,
    STOP
};

static void record(struct snapshot_output_options options, uint64_t start_s, uint64_t frames,
                   enum ending ending)
{
    struct snapshot_output *output = open_store(options);
    play(output, start_s, 0, frames);
    if (ending == STOP)
        assert_ok(snapshot_output_finish(output));
    snapshot_output_free(output);
}

// In an order other than the right one.
static struct transcript replay(const char *pattern)
{
    glob_t found;
    assert_ok(glob(pattern, 0, NULL, &found));
    char *first = found.gl_pathv[0];
    found.gl_pathv[0] = found.gl_pathv[found.gl_pathc - 1];
    found.gl_pathv[found.gl_pathc - 1] = first;
    struct transcript got = {0};
    struct frame_consumer consumer = transcript_consumer(&got);
    struct input_options options = transcript_options(&got);
    assert_ok(input_read((const char *const *)found.gl_pathv, found.gl_pathc, &options, &consumer,
                         &got.failure));
    globfree(&found);
    return got;
}

TEST(a_file_is_replaced_only_by_force_and_only_by_a_frame)
{
    struct snapshot_output_options options = {.path = "run.tar", .sync = true};
    record(options, 1, 0, CRASH);
    assert_int_equal(count_files("*"), 0);

    put_file("run.tar", SLICE("old"));
    struct snapshot_output *output = NULL;
    assert_int_equal(snapshot_output_open(&options, &failure, &output), -EEXIST);
    assert_contains(failure.message, "--force");
    options.force = true;
    record(options, 1, 0, CRASH);
    struct stat status;
    assert_ok(stat("run.tar", &status));
    assert_int_equal(status.st_size, 3);

    record(options, 1, 2, STOP);
    assert_ok(stat("run.tar", &status));
    assert_int_equal(status.st_mode & 0777, 0600);
    CLEANUP(transcript_done) struct transcript got = replay("run.tar");
    assert_int_equal(got.frames, 2);
}

TEST(segments_hold_the_time_asked_and_not_much_more)
{
    struct snapshot_output *output = open_store(rotating);
    for (uint64_t end = 1; end <= 3 * KEEP_S; end++) {
        play(output, 7, end - 1, end);
        CLEANUP(transcript_done) struct transcript got = replay("run.*.tar.zst");
        CLEANUP(transcript_done)
        struct transcript truth = transcript_of_history(7, end - got.frames, end);
        assert_slice_equal(buffer_slice(&got.text), buffer_slice(&truth.text));
        assert_in_range(got.frames - 1, MIN(end - 1, KEEP_S), KEEP_S * 3 / 2 + HISTORY_KEY_EVERY);
        assert_int_equal(got.aborts, 0);
    }
    snapshot_output_free(output);
}

static uint64_t bytes_of(const char *pattern)
{
    glob_t found;
    assert_ok(glob(pattern, 0, NULL, &found));
    uint64_t bytes = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        assert_ok(stat(found.gl_pathv[i], &status));
        bytes += (uint64_t)status.st_size;
    }
    globfree(&found);
    return bytes;
}

TEST(segments_fill_most_of_the_size_asked_and_never_more)
{
    const uint64_t keep_bytes = 400 * KIB;
    struct snapshot_output *output =
        open_store((struct snapshot_output_options){.path = "run.tar", .keep_bytes = keep_bytes});
    for (uint64_t end = 1; end <= 500; end++) {
        play(output, 1, end - 1, end);
        uint64_t least = MIN(snapshot_output_bytes_written(output), keep_bytes * 3 / 4);
        assert_in_range(bytes_of("run.*.tar"), least, keep_bytes);
    }
    assert_true(snapshot_output_bytes_written(output) > 2 * keep_bytes);
    snapshot_output_free(output);
}

TEST(a_size_too_small_still_keeps_a_key_frame_period)
{
    record((struct snapshot_output_options){.path = "run.tar", .keep_bytes = 1}, 1,
           5 * HISTORY_KEY_EVERY + 1, STOP);
    CLEANUP(transcript_done) struct transcript got = replay("run.*.tar");
    assert_int_equal(got.frames, HISTORY_KEY_EVERY + 1);
}

static void restart_after(enum ending ending, const char *path, bool is_kept)
{
    struct snapshot_output_options options = {.path = path, .keep_ns = rotating.keep_ns};
    record(options, 1, 20, ending);
    record(options, 1000, 10, STOP);
    assert_int_equal(count_files("run.00000[123].*"), 3);
    CLEANUP(transcript_done) struct transcript got = replay("run.*");
    assert_int_equal(got.frames, 30);
    assert_contains(got.warnings.data, "restarted at run.000003");

    record(options, 2000, 3 * KEEP_S, STOP);
    assert_int_equal(count_files("run.00000[123].*"), is_kept ? 2 : 0);
    empty_folder(NULL);
}

TEST(a_restart_keeps_what_a_crash_left_and_ages_out_the_rest)
{
    restart_after(CRASH, "run.tar.zst", true);
    restart_after(CRASH, "run.tar", true);
    restart_after(STOP, "run.tar.zst", false);
    restart_after(STOP, "run.tar", false);
}

TEST(segments_of_another_boot_are_kept_but_not_joined)
{
    record(rotating, 500, 2, CRASH);
    struct snapshot_output *output = open_store(rotating);
    struct manifest rebooted = history_manifest;
    rebooted.boot_id[0]++;
    assert_ok(snapshot_output_consumer(output).manifest(output, &rebooted));
    play(output, 1, 0, 3 * KEEP_S);
    const char *paths[] = {"run.000001.tar.zst", snapshot_output_current_path(output)};
    CLEANUP(transcript_done) struct transcript got = {0};
    struct frame_consumer consumer = transcript_consumer(&got);
    struct input_options options = transcript_options(&got);
    assert_int_equal(input_read(paths, 2, &options, &consumer, &failure), -EINVAL);
    assert_contains(failure.message, "run.000001.tar.zst; group 2 (another boot_id): run.");
    snapshot_output_free(output);
}

TEST(endless_crashes_do_not_fill_the_disk)
{
    for (uint64_t run = 0; run < 30; run++)
        record(rotating, 100 * run, 8, CRASH);
    assert_in_range(count_files("run.*"), 5, 12);
}

TEST(no_other_file_is_deleted)
{
    record((struct snapshot_output_options){.path = "run.000001.tar.zst"}, 1, 2, STOP);
    put_file("run.000002.tar.zst", SLICE("notes"));
    assert_ok(symlink("run.000004.tar.zst", "run.000003.tar.zst"));
    struct snapshot_output *output = open_store(rotating);
    play(output, 10, 0, 20);
    assert_string_equal(snapshot_output_current_path(output), "run.000005.tar.zst");
    put_file("run.000004.tar.zst", SLICE("put in its place"));
    put_file("run.000006.tar.zst", SLICE("in the way"));
    play(output, 10, 20, 5 * KEEP_S);
    snapshot_output_free(output);
    assert_int_equal(count_files("run.00000[12346].tar.zst"), 5);
    assert_int_equal(count_files("run.00000[57].tar.zst"), 0);
}

TEST(a_second_recorder_is_refused)
{
    const struct snapshot_output_options forced = {.path = "one.tar", .force = true};
    const struct snapshot_output_options *both[] = {&rotating, &forced};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        struct snapshot_output *output = open_store(*both[i]);
        play(output, 1, 0, 20);
        struct snapshot_output *second = NULL;
        failure.message[0] = '\0';
        assert_int_equal(snapshot_output_open(both[i], &failure, &second), -EBUSY);
        assert_contains(failure.message, "another proctape");
        snapshot_output_free(output);
    }
    CLEANUP(transcript_done) struct transcript got = replay("one.tar");
    assert_int_equal(got.frames, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_file_is_replaced_only_by_force_and_only_by_a_frame,
                                  empty_folder),
        cmocka_unit_test_teardown(segments_hold_the_time_asked_and_not_much_more, empty_folder),
        cmocka_unit_test_teardown(segments_fill_most_of_the_size_asked_and_never_more,
                                  empty_folder),
        cmocka_unit_test_teardown(a_size_too_small_still_keeps_a_key_frame_period, empty_folder),
        cmocka_unit_test_teardown(a_restart_keeps_what_a_crash_left_and_ages_out_the_rest,
                                  empty_folder),
        cmocka_unit_test_teardown(segments_of_another_boot_are_kept_but_not_joined, empty_folder),
        cmocka_unit_test_teardown(endless_crashes_do_not_fill_the_disk, empty_folder),
        cmocka_unit_test_teardown(no_other_file_is_deleted, empty_folder),
        cmocka_unit_test_teardown(a_second_recorder_is_refused, empty_folder),
    };
    char folder[] = "/tmp/proctape-test-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
