// What the history makes of a stream's awkward cases.
#include "report/render.h"
#include "tests/support/unit.h"
#include "tests/unit/history/stage.h"

#include <stdio.h>

struct fixture {
    struct check check;
    struct stage stage;
    struct summary summary;
};

#define SCENE(name)                                                                                \
    static void name##_scene(struct fixture *fixture, struct stage *stage);                        \
    TEST(name)                                                                                     \
    {                                                                                              \
        play(name##_scene);                                                                        \
    }                                                                                              \
    static void name##_scene(struct fixture *fixture, struct stage *stage)

static void play(void (*scene)(struct fixture *, struct stage *))
{
    struct fixture fixture = {0};
    stage_init(&fixture.stage, check_sink(&fixture.check), NS_PER_S);
    scene(&fixture, &fixture.stage);
    summary_done(&fixture.summary);
    check_done(&fixture.check);
}

static void add_budget(struct fixture *fixture, const char *text)
{
    struct failure failure = {0};
    struct budget budget;
    assert_ok(budget_parse(text, &budget, &failure));
    assert_ok(check_add(&fixture->check, &budget));
}

static void finish(struct fixture *fixture)
{
    stage_finish(&fixture->stage);
    check_finish(&fixture->check);
    assert_ok(summary_build(&fixture->summary, &fixture->check.history));
}

static const struct process_summary *finding_of(const struct fixture *fixture, const char *name)
{
    const struct process_summary *found = NULL;
    for (size_t i = 0; i < fixture->summary.processes.count; i++) {
        if (process_history_has_name(fixture->summary.processes.items[i].process, slice_of(name))) {
            assert_null(found);
            found = &fixture->summary.processes.items[i];
        }
    }
    assert_non_null(found);
    return found;
}

static int64_t peak_of(const struct fixture *fixture, const char *name)
{
    return process_metric(finding_of(fixture, name)->process, METRIC_RSS)->peak;
}

static struct process *add_sized(struct stage *stage, int32_t pid, const char *name, uint64_t bytes)
{
    struct process *process = stage_add(stage, pid, name);
    stage_set_anon(process, bytes);
    stage_set(process, METRIC_RSS_WATERMARK, bytes);
    return process;
}

SCENE(a_process_that_comes_back_is_the_same)
{
    struct process *process = add_sized(stage, 5, "server", 9 * MIB);
    struct process_key key = process->key;
    stage_set(process, METRIC_USER_NS, 100);
    stage_sample(stage);
    stage_remove(stage, process);
    stage_sample(stage);
    process = add_sized(stage, 5, "server", 3 * MIB);
    process->key = key;
    stage_set(process, METRIC_USER_NS, 130);
    stage_sample(stage);
    finish(fixture);
    assert_int_equal(peak_of(fixture, "server"), 9 * MIB);
    assert_int_equal(finding_of(fixture, "server")->process->fate, FATE_RUNNING);
    assert_int_equal(process_history_cpu_ns(finding_of(fixture, "server")->process), 30);
}

SCENE(late_events_go_to_the_owner_of_their_time)
{
    struct process *first = add_sized(stage, 5, "first", MIB);
    stage_sample(stage);
    stage_remove(stage, first);
    add_sized(stage, 5, "second", 2 * MIB);
    stage_sample(stage);
    struct derived_counter event = {.ts_ns = STAGE_START_NS + 1, .pid = 5, .value = 50 * MIB};
    event.name = SLICE("first");
    stage_trace_anon(stage, event);
    // An owner in between, whom no sample saw.
    event.name = SLICE("unseen");
    event.ts_ns = event.forked_at_ns = STAGE_START_NS + NS_PER_S / 2;
    event.value = 70 * MIB;
    stage_trace_anon(stage, event);
    event.value = 0;
    stage_trace_anon(stage, event);
    stage_set_anon(idmap_find(&stage->processes, 5), 3 * MIB);
    stage_sample(stage);
    finish(fixture);
    assert_int_equal(peak_of(fixture, "first"), 50 * MIB);
    assert_int_equal(peak_of(fixture, "unseen"), 70 * MIB);
    assert_int_equal(peak_of(fixture, "second"), 3 * MIB);
    assert_int_equal(finding_of(fixture, "unseen")->process->fate, FATE_EXITED);
}

SCENE(a_child_does_not_answer_for_its_parents_memory)
{
    add_sized(stage, 1, "java", 900 * MIB);
    stage_sample(stage);
    struct process *child = add_sized(stage, 2, "java", 900 * MIB);
    child->has_ppid = true;
    child->ppid = 1;
    stage_sample(stage);
    stage_rename(child, "ls");
    stage_set_anon(child, MIB);
    stage_set(child, METRIC_RSS_WATERMARK, 2 * MIB);
    stage_sample(stage);
    finish(fixture);
    assert_int_equal(peak_of(fixture, "java"), 900 * MIB);
    assert_int_equal(peak_of(fixture, "ls"), 2 * MIB);
}

SCENE(a_leak_shows_in_events_alone)
{
    struct derived_counter event = {.pid = 9, .name = SLICE("leaker")};
    for (uint64_t i = 0; i <= 5000; i++) {
        event.ts_ns = STAGE_START_NS + i * NS_PER_MS;
        event.value = i < 5000 ? (int64_t)(MIB + i * 4 * KIB) : 0;
        stage_trace_anon(stage, event);
    }
    finish(fixture);
    const struct verdict *verdict = &finding_of(fixture, "leaker")->verdict;
    assert_int_equal(verdict->leaks.count, 1);
    assert_in_range((uint64_t)verdict->bytes_per_s, 3900 * KIB, 4100 * KIB);
}

SCENE(a_brief_job_that_grows_is_no_leak)
{
    struct process *job = add_sized(stage, 2, "compiler", MIB);
    for (uint64_t i = 0; i < 300; i++) {
        if (i < 20)
            stage_set_anon(job, (i + 1) * MIB);
        if (i == 20)
            stage_remove(stage, job);
        stage_sample(stage);
    }
    finish(fixture);
    assert_int_equal(fixture->summary.leak_count, 0);
}

SCENE(a_kill_that_is_counted_and_traced_is_one)
{
    add_budget(fixture, "small:kills<=0");
    add_budget(fixture, "large:kills<=0");
    add_budget(fixture, "*:kills<=1");
    struct process *small = add_sized(stage, 2, "small", MIB);
    struct process *large = add_sized(stage, 3, "large", 9 * MIB);
    stage_sample(stage);
    stage_remove(stage, small);
    stage_remove(stage, large);
    stage_count_oom_kill(stage);
    for (size_t i = 0; i < 10; i++)
        stage_sample(stage);
    struct kill kill = {.ts_ns = STAGE_START_NS + 5, .pid = 2, .name = SLICE("small")};
    assert_ok(stage->sink.kill(stage->sink.context, &kill));
    finish(fixture);

    const struct kill_log *log = &fixture->check.history.kills;
    assert_int_equal(log->entries.count, 1);
    assert_int_equal(log->entries.items[0].victim->pid, 2);
    assert_int_equal(log->entries.items[0].size.bytes, MIB);
    assert_int_equal(log->entries.items[0].holders[0].bytes, 9 * MIB);
    assert_int_equal(fixture->check.results.items[0]->outcome, OUTCOME_BROKEN);
    assert_int_equal(fixture->check.results.items[1]->outcome, OUTCOME_KEPT);
    assert_int_equal(fixture->check.results.items[2]->outcome, OUTCOME_KEPT);
}

SCENE(churn_costs_bounded_memory_and_loses_nothing_notable)
{
    add_budget(fixture, "modest:threads<=8");
    struct process *leaker = NULL;
    struct process *job = add_sized(stage, 10, "job", MIB);
    size_t most_profiles = 0;
    for (uint64_t i = 1; i < 20000; i++) {
        stage_sample(stage);
        stage_remove(stage, job);
        const char *name = i == 500 ? "giant" : i == 600 ? "modest" : "job";
        job = add_sized(stage, (int32_t)(10 + i % 7000), name, i == 500 ? GIB : 200 * MIB + i);
        stage_set(job, METRIC_THREADS, i == 600 ? 9 : 1);
        if (i == 100)
            leaker = add_sized(stage, 2, "leaker", MIB);
        if (i > 100 && i < 200)
            stage_set_anon(leaker, i * 100 * KIB - 9 * MIB);
        if (i == 200)
            stage_remove(stage, leaker);
        most_profiles = MAX(most_profiles, fixture->check.history.processes.list.count);
    }
    finish(fixture);
    assert_in_range(most_profiles, 1, 2 * PROCESS_INDEX_MAX_DEPARTED);
    assert_in_range(fixture->check.history.processes.owners.count, 1, most_profiles);
    assert_int_equal(summary_process_count(&fixture->summary), 20000);
    assert_int_equal(peak_of(fixture, "giant"), GIB);
    assert_int_equal(finding_of(fixture, "leaker")->verdict.leaks.count, 1);
    assert_int_equal(fixture->check.results.items[0]->outcome, OUTCOME_BROKEN);
}

SCENE(extreme_figures_overflow_nothing)
{
    add_budget(fixture, "*:growth<=1/s");
    add_budget(fixture, "*:cpu<=1%");
    uint64_t seed = 4;
    for (int32_t pid = 1; pid < 40; pid++)
        stage_add(stage, pid, "");
    for (uint64_t i = 0; i < 40; i++) {
        IDMAP_FOR_EACH (struct process, process, &stage->processes)
            for (enum metric counter = 0; counter < PROCESS_METRIC_COUNT; counter++)
                stage_set(process, counter,
                          process->key.pid % 2 ? i << 53 : random_below(&seed, UINT64_MAX));
        stage_set_used(stage, random_below(&seed, UINT64_MAX));
        stage->interval_ns = i < 30 ? 1 : 1ULL << 59;
        stage_sample(stage);
    }
    finish(fixture);
    CLEANUP(buffer_done) struct buffer text = {0};
    assert_ok(summary_write_text(&fixture->summary, (struct text_format){.color = true},
                                 output_to_buffer(&text)));
    assert_ok(summary_write_json(&fixture->summary, output_to_buffer(&text)));
    assert_ok(check_write_text(&fixture->check, (struct text_format){.color = true},
                               output_to_buffer(&text)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_that_comes_back_is_the_same),
        cmocka_unit_test(late_events_go_to_the_owner_of_their_time),
        cmocka_unit_test(a_child_does_not_answer_for_its_parents_memory),
        cmocka_unit_test(a_leak_shows_in_events_alone),
        cmocka_unit_test(a_brief_job_that_grows_is_no_leak),
        cmocka_unit_test(a_kill_that_is_counted_and_traced_is_one),
        cmocka_unit_test(churn_costs_bounded_memory_and_loses_nothing_notable),
        cmocka_unit_test(extreme_figures_overflow_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
