#include "engine/units.h"
#include "tests/support/unit.h"
#include "tests/unit/engine/frames.h"

#include <inttypes.h>

#define SHOWN                                                                                      \
    (BIT(METRIC_DRM_TOTAL) | BIT(METRIC_DRM_RESIDENT) | BIT(METRIC_RSS) | BIT(METRIC_USER_NS) |    \
     BIT(METRIC_OOM_SCORE_ADJ))

// The last sample in a few words: "-7" is gone, "+7" new, "(name)" announced, then some counters.
static struct buffer words;

static int put_in_words(void *context, const struct frame_changes *sample)
{
    (void)context;
    words.size = 0;
    assert_ok(buffer_printf(&words, "%s", ""));
    for (size_t i = 0; i < sample->gone_count; i++)
        assert_ok(buffer_printf(&words, "-%d;", sample->gone[i].pid));
    for (size_t i = 0; i < sample->changed_count; i++) {
        const struct process *process = sample->changed[i];
        assert_ok(buffer_printf(&words, "%s%d", process->is_new ? "+" : "", process->key.pid));
        if (process->announce)
            assert_ok(buffer_printf(&words, "(%.*s)", (int)process->name.size,
                                    process->has_name ? process->name.data : ""));
        for (enum metric counter = 0; counter < PROCESS_METRIC_COUNT; counter++)
            if (process->counters.changed & SHOWN & BIT(counter))
                assert_ok(buffer_printf(&words, " %s=%" PRId64, metric_table[counter].name,
                                        process->counters.values[counter]));
        assert_ok(buffer_printf(&words, ";"));
    }
    return 0;
}

#define assert_frame(frames, kind, expected)                                                       \
    (frames_commit(frames, kind), assert_string_equal(words.data, expected))

static void start_with_process_7(struct frames *frames)
{
    frames_start(frames, (struct sink){.sample = put_in_words});
    frames_file(frames, "proc/7/stat", STAT(7, "a", 1, 5, 100));
    frames_file(frames, "proc/7/oom_score_adj", "-3\n");
    assert_frame(frames, FRAME_KEY,
                 "+7(a) mem.rss=4096 oom_score_adj=-3 runtime.user_ns=50000000;");
}

TEST(a_delta_holds_only_changes_and_a_key_frame_everything)
{
    CLEANUP(frames_done) struct frames frames;
    start_with_process_7(&frames);
    assert_frame(&frames, FRAME_DELTA, "");
    frames_file(&frames, "proc/7/stat", STAT(7, "a", 1, 6, 100));
    assert_frame(&frames, FRAME_DELTA, "7 runtime.user_ns=60000000;");
    frames_file(&frames, "proc/7/stat", STAT(7, "b", 1, 6, 100));
    assert_frame(&frames, FRAME_DELTA, "7(b);");
    frames_file(&frames, "proc/7/stat", STAT(7, "b", 1, 6, 100));
    assert_frame(&frames, FRAME_KEY, "7(b) mem.rss=4096 runtime.user_ns=60000000;");
    assert_frame(&frames, FRAME_KEY, "-7;");
}

TEST(a_reused_pid_inherits_nothing)
{
    for (int with_note = 0; with_note <= 1; with_note++) {
        CLEANUP(frames_done) struct frames frames;
        start_with_process_7(&frames);
        frames_file(&frames, "proc/7/stat", STAT(7, "a", 1, 5, 200));
        if (with_note)
            frames_note(&frames, NOTE_GONE, "proc/7", 0);
        assert_frame(&frames, FRAME_DELTA, "-7;+7(a) mem.rss=4096 runtime.user_ns=50000000;");
    }
}

TEST(a_malformed_stat_is_counted_and_keeps_the_process)
{
    CLEANUP(frames_done) struct frames frames;
    start_with_process_7(&frames);
    frames_file(&frames, "proc/7/stat", "7 (a) S x\n");
    frames_commit(&frames, FRAME_DELTA);
    assert_int_equal(engine_stats(frames.engine)->malformed_files, 1);
    assert_string_equal(engine_stats(frames.engine)->first_malformed_path, "proc/7/stat");
    frames_file(&frames, "proc/7/stat", STAT(7, "a", 1, 5, 100));
    assert_frame(&frames, FRAME_DELTA, "7(a) mem.rss=4096 runtime.user_ns=50000000;");
    assert_int_equal(engine_stats(frames.engine)->processes, 1);
}

TEST(an_aborted_frame_leaves_no_trace)
{
    CLEANUP(frames_done) struct frames frames;
    start_with_process_7(&frames);
    frames_file(&frames, "proc/8/stat", STAT(8, "b", 1, 0, 100));
    frames.consumer.abort(frames.engine);
    frames_file(&frames, "proc/7/oom_score_adj", "1\n");
    frames_file(&frames, "proc/7/stat", STAT(7, "a", 1, 0, 100));
    assert_frame(&frames, FRAME_KEY, "7(a) mem.rss=4096 oom_score_adj=1 runtime.user_ns=0;");
}

TEST(status_outranks_statm_which_outranks_stat)
{
    CLEANUP(frames_done) struct frames frames;
    start_with_process_7(&frames);
    frames_file(&frames, "proc/7/statm", "9 3 0 0 0 0 0\n");
    assert_frame(&frames, FRAME_DELTA, "7 mem.rss=12288;");
    frames_file(&frames, "proc/7/status", "Uid:\t5\n");
    assert_frame(&frames, FRAME_DELTA, "7(a);");
    frames_file(&frames, "proc/7/status", "Name:\ta\nState:\tS\nVmRSS:\t 20 kB\n");
    assert_frame(&frames, FRAME_DELTA, "7 mem.rss=20480;");
    frames_note(&frames, NOTE_ERROR, "proc/7/status", 13);
    assert_frame(&frames, FRAME_DELTA, "7 mem.rss=12288;");
    assert_int_equal(engine_stats(frames.engine)->denied[FILE_STATUS], 1);
}

TEST(a_gpu_client_without_a_total_still_has_resident_bytes)
{
    CLEANUP(frames_done) struct frames frames;
    start_with_process_7(&frames);
    frames_file(&frames, "proc/7/fdinfo/3", "drm-driver:\txe\ndrm-resident-vram:\t2 KiB\n");
    assert_frame(&frames, FRAME_DELTA, "7 mem.gpu.drm.resident=2048;");
}

TEST(ticks_convert_exactly_or_not_at_all)
{
    int64_t ns = 0;
    assert_true(ticks_to_ns(1025, 1024, &ns));
    assert_int_equal(ns, 1000976562);
    assert_true(ticks_to_ns(922337203685, 100, &ns));
    assert_false(ticks_to_ns(922337203686, 100, &ns));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delta_holds_only_changes_and_a_key_frame_everything),
        cmocka_unit_test(a_reused_pid_inherits_nothing),
        cmocka_unit_test(a_malformed_stat_is_counted_and_keeps_the_process),
        cmocka_unit_test(an_aborted_frame_leaves_no_trace),
        cmocka_unit_test(status_outranks_statm_which_outranks_stat),
        cmocka_unit_test(a_gpu_client_without_a_total_still_has_resident_bytes),
        cmocka_unit_test(ticks_convert_exactly_or_not_at_all),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    buffer_done(&words);
    return failed;
}
