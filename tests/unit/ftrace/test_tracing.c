// What spans frames: watermarks, key frames, demands and the bounds on memory.
#include "engine/engine.h"
#include "engine/ftrace/dispatch.h"
#include "engine/process_table.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define STATUS_OF_5 "Name:\tfive\nState:\tS\nTgid:\t5\nPid:\t5\nPPid:\t1\n"

struct run {
    struct failure failure;
    struct engine *engine;
    struct frame_consumer consumer;
    struct buffer counters; // "NAME/PID=VALUE " for each
};

static int keep_counter(void *context, const struct derived_counter *counter)
{
    struct run *run = context;
    return buffer_printf(&run->counters, "%.*s/%d=%d ", (int)counter->name.size, counter->name.data,
                         counter->pid, (int)counter->value);
}

static int start(void **state)
{
    static const struct manifest manifest = {.ticks_per_s = 100,
                                             .page_bytes = 4096,
                                             .architecture = "aarch64",
                                             .fds = true,
                                             .ftrace = "memory"};
    struct run *run = *state = calloc(1, sizeof *run);
    assert_non_null(run);
    run->engine = engine_new((struct sink){.derived = keep_counter, .context = run}, &run->failure);
    run->consumer = engine_consumer(run->engine);
    return run->consumer.manifest(run->consumer.context, &manifest);
}

static int stop(void **state)
{
    struct run *run = *state;
    engine_free(run->engine);
    buffer_done(&run->counters);
    free(run);
    return 0;
}

static void give(struct run *run, struct file_id id, const char *text)
{
    assert_ok(run->consumer.file(run->consumer.context, &id, slice_of(text)));
}

// These lines count time in nanoseconds.
static void commit(struct run *run, enum frame_kind kind, uint64_t watermark_ns, const char *text)
{
    struct frame frame = {.kind = kind, .watermark_ns = watermark_ns};
    give(run, (struct file_id){.kind = FILE_FTRACE_TEXT}, text);
    assert_ok(run->consumer.commit(run->consumer.context, &frame));
}

static void assert_counters(struct run *run, const char *expected)
{
    assert_slice_equal(buffer_slice(&run->counters), slice_of(expected));
    run->counters.size = 0;
}

static void assert_demands(struct run *run, const struct demand *expected, size_t count)
{
    struct demands demands = engine_demands(run->engine);
    assert_int_equal(demands.count, count);
    assert_memory_equal(demands.items, expected, count * sizeof *expected);
}

static void tracker_waits_for_the_watermark(void **state)
{
    struct run *run = *state;
    commit(run, FRAME_KEY, 10, "<...>-5 [0] 30: rss_stat: member=1 size=3\n");
    assert_counters(run, "");
    give(run, (struct file_id){.kind = FILE_STATUS, .pid = 5}, STATUS_OF_5);
    commit(run, FRAME_EXTRA, 30, "<...>-5 [1] 20: rss_stat: member=1 size=2\n");
    assert_counters(run, "five/5=2 ");
    assert_ok(engine_finish(run->engine));
    assert_counters(run, "five/5=3 ");
}

static void owners_outlast_key_frames_but_not_their_process(void **state)
{
    struct run *run = *state;
    give(run, (struct file_id){.kind = FILE_STATUS, .pid = 5}, STATUS_OF_5);
    commit(run, FRAME_KEY, WATERMARK_ALL, "a-5 [0] 1: rss_stat: mm_id=7 curr=1 member=1 size=3\n");
    give(run, (struct file_id){.kind = FILE_STATUS, .pid = 5}, STATUS_OF_5);
    commit(run, FRAME_KEY, WATERMARK_ALL, "b-6 [0] 2: rss_stat: mm_id=7 curr=0 member=1 size=2\n");
    commit(run, FRAME_KEY, WATERMARK_ALL, "b-6 [0] 3: rss_stat: mm_id=7 curr=0 member=1 size=1\n");
    assert_counters(run, "five/5=3 five/5=2 ");
    assert_int_equal(engine_stats(run->engine)->ftrace.rss_unknown_owners, 1);
}

static void aborted_frame_leaves_nothing(void **state)
{
    struct run *run = *state;
    give(run, (struct file_id){.kind = FILE_FTRACE_TEXT}, "a-5 [0] 1: rss_stat: member=1 size=3\n");
    run->consumer.abort(run->consumer.context);
    commit(run, FRAME_KEY, WATERMARK_ALL, "a-5 [0] 2: rss_stat: member=1 size=2\n");
    assert_counters(run, "a/5=2 ");
}

static void unknown_task_is_demanded_once_between_key_frames(void **state)
{
    struct run *run = *state;
    const char *text = "a-5 [0] 1: e: x\nb-6 [0] 2: e: x\nb-6 [0] 3: e: x\n<idle>-0 [0] 4: e: x\n";
    for (int period = 0; period < 2; period++) {
        give(run, (struct file_id){.kind = FILE_STATUS, .pid = 5}, STATUS_OF_5);
        commit(run, FRAME_KEY, 0, text);
        assert_demands(run, (struct demand[]){{DEMAND_TASK, 6, 0}}, 1);
        commit(run, FRAME_EXTRA, 0, text);
        assert_int_equal(engine_demands(run->engine).count, 0);
    }
}

static void births_renames_and_opens_are_demanded(void **state)
{
    struct run *run = *state;
    give(run, (struct file_id){.kind = FILE_STATUS, .pid = 5}, STATUS_OF_5);
    commit(run, FRAME_KEY, 0,
           "a-5 [0] 1: task_newtask: pid=8 comm=a clone_flags=0 oom_score_adj=0\n"
           "a-5 [0] 2: task_rename: oldcomm=a newcomm=b oom_score_adj=0\n"
           "a-5 [0] 3: sys_exit: NR 56 = 9\n"
           "a-5 [0] 4: sys_exit: NR 56 = -2\n"
           "a-5 [0] 5: sys_exit: NR 257 = 3\n");
    assert_demands(
        run, (struct demand[]){{DEMAND_TASK, 8, 0}, {DEMAND_TASK, 5, 0}, {DEMAND_DESCRIPTOR, 5, 9}},
        3);
}

// No task ever exits, and one keeps faulting.
TEST(memory_is_bounded_when_exits_are_lost)
{
    struct manifest manifest = {.foreign = true};
    struct failure failure = {0};
    struct run run = {0};
    struct sink sink = {.derived = keep_counter, .context = &run};
    struct process_table *processes = process_table_new(&manifest, &failure);
    struct tracing_context context = {&manifest, processes, &sink, &(struct ftrace_totals){0},
                                      &failure};
    struct dispatch *dispatch = calloc(1, sizeof *dispatch);
    assert_non_null(dispatch);
    dispatch_init(dispatch, &context);
    assert_ok(dispatch_reserve(dispatch));

    struct frame frame = {.kind = FRAME_EXTRA, .watermark_ns = WATERMARK_ALL};
    const struct task_table *task_table = &dispatch->tracker.task_table;
    for (int32_t number = 0; number < 4 * LIMIT_TRACKED_TASKS; number++) {
        int32_t tid = number % 1000 ? number + 1 : 1;
        struct event event = {.ts_ns = (uint64_t)number, .tid = tid, .role = ROLE_RSS_STAT};
        event.values = dispatch_room(dispatch);
        event.values[0] = (struct event_value){.name = SLICE("mm_id"), .number = (uint64_t)tid};
        event.values[1] = (struct event_value){.name = SLICE("curr"), .number = 1};
        event.value_count = 2;
        run.counters.size = 0;
        assert_ok(dispatch_begin_frame(dispatch, &(struct frame_changes){.frame = &frame}));
        assert_ok(dispatch_event(dispatch, event));
        assert_ok(dispatch_end_frame(dispatch));
        assert_in_range(dispatch->task_names.entries.count, 1, LIMIT_TRACKED_TASKS + 1);
        assert_in_range(task_table->threads.count, 1, 2 * LIMIT_TRACKED_TASKS + 2);
        assert_true(task_table->owners.count <= task_table->processes.count &&
                    task_table->processes.count <= task_table->threads.count);
    }
    assert_int_equal(task_table_owner(task_table, 1)->serial, 1);

    dispatch_done(dispatch);
    free(dispatch);
    process_table_free(processes);
    buffer_done(&run.counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(tracker_waits_for_the_watermark, start, stop),
        cmocka_unit_test_setup_teardown(owners_outlast_key_frames_but_not_their_process, start,
                                        stop),
        cmocka_unit_test_setup_teardown(aborted_frame_leaves_nothing, start, stop),
        cmocka_unit_test_setup_teardown(unknown_task_is_demanded_once_between_key_frames, start,
                                        stop),
        cmocka_unit_test_setup_teardown(births_renames_and_opens_are_demanded, start, stop),
        cmocka_unit_test(memory_is_bounded_when_exits_are_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
