// A short recording is written with the internal writer, and read through the public interface.
#include "base/io.h"
#include "snapshot/write/snapshot_output.h"
#include "tests/unit/library/public.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define FRAMES 4

static char path[] = "/tmp/proctape-test-XXXXXX.tar";
static struct buffer recorded;

static const struct {
    enum frame_kind kind;
    int32_t gone;
    const char *comms[3]; // of pids 1 to 3, where the frame holds them
    const char *standing;
} history[FRAMES] = {
    {FRAME_KEY, 0, {"one", "two"}, "proc/1/comm=one proc/2/comm=two "},
    {FRAME_DELTA, 0, {NULL, "TWO", ""}, "proc/1/comm=one proc/2/comm=TWO proc/3/comm= "},
    {FRAME_EXTRA, 1, {NULL}, "proc/2/comm=TWO proc/3/comm= "},
    {FRAME_KEY, 0, {NULL, NULL, "three"}, "proc/3/comm=three "},
};

static void write_frame(struct frame_consumer to, uint64_t number)
{
    for (int32_t pid = 3; pid > 0; pid--) {
        const char *comm = history[number].comms[pid - 1];
        if (comm)
            assert_ok(to.file(to.context, &(struct file_id){.kind = FILE_COMM, .pid = pid},
                              slice_of(comm)));
    }
    struct frame_note note = {NOTE_GONE, {.kind = FILE_PROCESS, .pid = history[number].gone}, 0};
    assert_ok(to.commit(to.context, &(struct frame){.kind = history[number].kind,
                                                    .number = number,
                                                    .start_ns = 100 + number * 10,
                                                    .end_ns = 105 + number * 10,
                                                    .realtime_ns = number,
                                                    .notes = &note,
                                                    .note_count = note.id.pid != 0}));
}

static int record(void **state __attribute__((unused)))
{
    static const struct manifest manifest = {.ticks_per_s = 250,
                                             .page_bytes = 16384,
                                             .interval_ns = 10,
                                             .writer = "w",
                                             .boot_id = "b",
                                             .kernel_release = "6.1",
                                             .architecture = "aarch64"};
    struct failure failure = {0};
    struct snapshot_output *store = NULL;
    assert_ok(close(mkstemps(path, 4)));
    assert_ok(snapshot_output_open(&(struct snapshot_output_options){.path = path, .force = true},
                                   &failure, &store));
    assert_ok(snapshot_output_consumer(store).manifest(snapshot_output_consumer(store).context,
                                                       &manifest));
    for (uint64_t number = 0; number < FRAMES; number++) {
        if (history[number].kind == FRAME_KEY)
            assert_ok(snapshot_output_begin_key_frame(store, 100 + number * 10));
        write_frame(snapshot_output_consumer(store), number);
    }
    assert_ok(snapshot_output_finish(store));
    snapshot_output_free(store);
    return file_read_at(AT_FDCWD, path, MIB, &recorded);
}

static int clean_up(void **state __attribute__((unused)))
{
    buffer_done(&recorded);
    return unlink(path);
}

struct outcome {
    int result;
    size_t frames;
    size_t warnings;
    size_t errors;
    size_t stop_after; // frames
};

static int list_file(void *listing, const char *file_path, struct proctape_bytes file)
{
    return buffer_printf(listing, "%s=%.*s ", file_path, (int)file.size, file.data);
}

static void assert_files(const struct proctape_frame *frame, const char *pattern,
                         const char *expected)
{
    CLEANUP(buffer_done) struct buffer listing = {0};
    assert_ok(proctape_frame_visit_files(frame, pattern, list_file, &listing));
    assert_slice_equal(buffer_slice(&listing), slice_of(expected));
}

// Whatever was done to the snapshot, a frame that is given must be the next one, and true.
static int check_frame(void *context, const struct proctape_frame *frame)
{
    struct outcome *outcome = context;
    size_t number = outcome->frames++;
    assert_true(number < FRAMES);
    struct proctape_frame_info info = {.struct_size = sizeof info};
    assert_ok(proctape_frame_get_info(frame, &info));
    assert_int_equal(info.number, number);
    assert_int_equal(info.is_key, history[number].kind == FRAME_KEY);
    assert_int_equal(info.is_sample, history[number].kind != FRAME_EXTRA);
    assert_true(info.start_ns == 100 + number * 10 && info.end_ns == info.start_ns + 5);
    assert_true(info.realtime_ns.present == (number > 0) && info.realtime_ns.value == number);
    assert_files(frame, NULL, history[number].standing);

    struct proctape_manifest manifest = {.struct_size = sizeof manifest};
    assert_ok(proctape_frame_get_manifest(frame, &manifest));
    assert_true(manifest.ticks_per_s == 250 && manifest.page_bytes == 16384);
    assert_present(manifest.interval_ns, 10);
    assert_absent(manifest.cpus);
    assert_string_equal(manifest.writer, "w");
    assert_string_equal(manifest.host, "");
    assert_string_equal(manifest.boot_id, "b");
    assert_string_equal(manifest.kernel_release, "6.1");
    assert_string_equal(manifest.architecture, "aarch64");
    return outcome->frames == outcome->stop_after ? 7 : 0;
}

static void count_warning(void *outcome, const char *message)
{
    assert_non_null(strstr(message, path));
    ((struct outcome *)outcome)->warnings++;
}

static void count_error(void *outcome, const char *message)
{
    assert_non_null(strstr(message, path));
    ((struct outcome *)outcome)->errors++;
}

static struct outcome read_bytes(struct slice snapshot, size_t stop_after,
                                 int (*on_frame)(void *, const struct proctape_frame *))
{
    CLEANUP(fd_close) int fd = open(path, O_WRONLY);
    assert_ok(fd_write_all(fd, snapshot));
    assert_ok(ftruncate(fd, (off_t)snapshot.size));
    struct outcome outcome = {.stop_after = stop_after};
    struct proctape_reader reader = {sizeof reader, &outcome, on_frame, count_warning, count_error};
    outcome.result = proctape_snapshot_read(&(const char *){path}, 1, &reader);
    assert_int_equal(outcome.errors, outcome.result < 0);
    return outcome;
}

TEST(each_frame_has_the_files_that_stood_then)
{
    struct outcome outcome = read_bytes(buffer_slice(&recorded), 0, check_frame);
    assert_true(outcome.result == 0 && outcome.frames == FRAMES && outcome.warnings == 0);
}

TEST(the_caller_may_stop)
{
    struct outcome outcome = read_bytes(buffer_slice(&recorded), 2, check_frame);
    assert_true(outcome.result == 7 && outcome.frames == 2);
}

static int stop_walk(void *visits, const char *file_path, struct proctape_bytes file)
{
    (void)file_path;
    (void)file;
    return ++*(int *)visits;
}

static int look_files_up(void *outcome, const struct proctape_frame *frame)
{
    if (((struct outcome *)outcome)->frames++ != 2)
        return 0;
    struct proctape_bytes file;
    assert_ok(proctape_frame_get_file(frame, "proc/3/comm", &file));
    assert_true(file.data && file.size == 0);
    assert_ok(proctape_frame_get_file(frame, "proc/2/comm", &file));
    const char *const missing[] = {"proc/1/comm", "proc/2/stat", "proc/2", "/proc/2/comm", ""};
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        assert_int_equal(proctape_frame_get_file(frame, missing[i], &file), -ENOENT);
    assert_bytes(file, "TWO");

    assert_files(frame, "proc/[12]/*", "proc/2/comm=TWO ");
    assert_files(frame, "proc/*", "");
    int visits = 0;
    return proctape_frame_visit_files(frame, NULL, stop_walk, &visits);
}

TEST(files_are_found_by_path_and_by_pattern)
{
    assert_int_equal(read_bytes(buffer_slice(&recorded), 0, look_files_up).result, 1);
}

TEST(a_changed_byte_never_reaches_the_caller)
{
    size_t refused_after[FRAMES + 1] = {0};
    for (size_t i = 0; i < recorded.size; i++) {
        if (recorded.data[i] == 0)
            continue; // padding
        recorded.data[i] ^= 1;
        struct outcome outcome = read_bytes(buffer_slice(&recorded), 0, check_frame);
        recorded.data[i] ^= 1;
        assert_true(outcome.frames == FRAMES || outcome.result < 0 || outcome.warnings > 0);
        refused_after[outcome.frames] += outcome.result == -EBADMSG;
    }
    for (size_t frames = 0; frames < FRAMES; frames++)
        assert_true(refused_after[frames] > 0);
}

TEST(a_cut_snapshot_gives_its_whole_frames_and_a_warning)
{
    const char *last_file = memmem(recorded.data, recorded.size, "three", 5);
    assert_non_null(last_file);
    struct slice cut = {recorded.data, (size_t)(last_file - recorded.data) + 512};
    struct outcome outcome = read_bytes(cut, 0, check_frame);
    assert_true(outcome.result == 0 && outcome.frames == FRAMES - 1 && outcome.warnings == 1);
}

TEST(other_input_is_refused)
{
    assert_int_equal(read_bytes(SLICE("# tracer: nop\n"), 0, check_frame).result, -EINVAL);
    struct proctape_reader reader = {.struct_size = sizeof reader};
    assert_int_equal(proctape_snapshot_read(NULL, 0, &reader), -EINVAL);
}

static void record_one_frame(const char *name, bool threads)
{
    struct manifest manifest = {.ticks_per_s = 100, .page_bytes = 4096, .threads = threads};
    struct failure failure = {0};
    struct snapshot_output *store = NULL;
    assert_ok(
        snapshot_output_open(&(struct snapshot_output_options){.path = name}, &failure, &store));
    struct frame_consumer to = snapshot_output_consumer(store);
    assert_ok(to.manifest(to.context, &manifest));
    assert_ok(snapshot_output_begin_key_frame(store, 100));
    write_frame(to, 0);
    assert_ok(snapshot_output_finish(store));
    snapshot_output_free(store);
}

static void keep_message(void *text, const char *message)
{
    assert_ok(buffer_printf(text, "%s", message));
}

TEST(snapshots_with_other_options_are_refused_in_groups)
{
    char folder[] = "/tmp/proctape-test-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    const char *const names[] = {"a.tar", "b.tar", "c.tar"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        record_one_frame(names[i], i == 1);
    CLEANUP(buffer_done) struct buffer text = {0};
    struct proctape_reader reader = {sizeof reader, &text, NULL, NULL, keep_message};
    assert_int_equal(proctape_snapshot_read(names, COUNT_OF(names), &reader), -EINVAL);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(unlink(names[i]));
    assert_true(chdir("/") == 0 && rmdir(folder) == 0);
    assert_string_equal(strstr(text.data, "group 1"),
                        "group 1: a.tar c.tar; group 2 (another threads): b.tar");
}

static void assert_next(struct proctape_snapshot *snapshot, size_t number)
{
    const struct proctape_frame *frame = NULL;
    assert_int_equal(proctape_snapshot_next(snapshot, &frame), number < FRAMES);
    if (frame)
        assert_ok(check_frame(&(struct outcome){.frames = number}, frame));
}

TEST(a_seek_in_either_direction_gives_the_first_frame_from_then)
{
    assert_ok(read_bytes(buffer_slice(&recorded), 0, NULL).result);
    char *own_path = strdup(path);
    struct proctape_snapshot *snapshot = NULL;
    assert_ok(proctape_snapshot_open(&(const char *){own_path}, 1, NULL, &snapshot));
    free(own_path);
    assert_next(snapshot, 0);
    static const uint64_t cases[][2] = {
        {130, 3}, {0, 0}, {121, 3}, {120, 2}, {131, FRAMES}, {101, 1}, {UINT64_MAX, FRAMES}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(proctape_snapshot_seek(snapshot, cases[i][0]));
        for (size_t number = (size_t)cases[i][1]; number <= FRAMES; number++)
            assert_next(snapshot, number);
    }
    proctape_snapshot_close(snapshot);
    proctape_snapshot_close(NULL);
}

TEST(a_pipe_seeks_only_forwards)
{
    int ends[2];
    assert_ok(pipe(ends));
    assert_ok(fd_write_all(ends[1], buffer_slice(&recorded)));
    assert_true(close(ends[1]) == 0 && dup2(ends[0], STDIN_FILENO) == 0 && close(ends[0]) == 0);
    struct proctape_snapshot *snapshot = NULL;
    assert_ok(proctape_snapshot_open(&(const char *){"-"}, 1, NULL, &snapshot));
    assert_ok(proctape_snapshot_seek(snapshot, 110));
    assert_next(snapshot, 1);
    assert_int_equal(proctape_snapshot_seek(snapshot, 110), -ESPIPE);
    assert_next(snapshot, 2);
    assert_ok(proctape_snapshot_seek(snapshot, 125));
    assert_next(snapshot, 3);
    proctape_snapshot_close(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_frame_has_the_files_that_stood_then),
        cmocka_unit_test(the_caller_may_stop),
        cmocka_unit_test(files_are_found_by_path_and_by_pattern),
        cmocka_unit_test(a_changed_byte_never_reaches_the_caller),
        cmocka_unit_test(a_cut_snapshot_gives_its_whole_frames_and_a_warning),
        cmocka_unit_test(other_input_is_refused),
        cmocka_unit_test(snapshots_with_other_options_are_refused_in_groups),
        cmocka_unit_test(a_seek_in_either_direction_gives_the_first_frame_from_then),
        cmocka_unit_test(a_pipe_seeks_only_forwards),
    };
    return cmocka_run_group_tests(tests, record, clean_up);
}
