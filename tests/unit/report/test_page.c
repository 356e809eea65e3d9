// The size of the page, whatever the recording holds.
#include "report/html/page.h"
#include "report/journal/keeper.h"
#include "tests/support/unit.h"
#include "tests/unit/history/stage.h"

#include <stdio.h>

#define MAX_PAGE_BYTES 5000000

struct fixture {
    struct failure failure;
    struct history history;
    struct journal journal;
    struct journal_keeper keeper;
    struct stage stage;
    struct summary summary;
    struct buffer page;
    char name[PROCESS_HISTORY_NAME_BYTES + 1]; // each byte of it takes six on the page
};

static void fixture_init(struct fixture *fixture, uint64_t interval_ns)
{
    *fixture = (struct fixture){
        .journal = JOURNAL_INIT(&fixture->failure),
        .keeper = {.history = &fixture->history, .journal = &fixture->journal},
    };
    memset(fixture->name, '<', PROCESS_HISTORY_NAME_BYTES);
    stage_init(&fixture->stage, journal_keeper_sink(&fixture->keeper), interval_ns);
}

static void fixture_done(struct fixture *fixture)
{
    buffer_done(&fixture->page);
    summary_done(&fixture->summary);
    journal_done(&fixture->journal);
    history_done(&fixture->history);
}

static void write_page(struct fixture *fixture)
{
    stage_finish(&fixture->stage);
    assert_ok(summary_build(&fixture->summary, &fixture->history));
    assert_ok(page_write(&fixture->summary, &fixture->journal, output_to_buffer(&fixture->page)));
    printf("The page is %zu bytes.\n", fixture->page.size);
    assert_in_range(fixture->page.size, 1, MAX_PAGE_BYTES);
}

TEST(a_day_of_leaks_and_kills_fits)
{
    CLEANUP(fixture_done) struct fixture fixture;
    struct stage *stage = &fixture.stage;
    fixture_init(&fixture, 10 * NS_PER_S);
    struct process *busy[40];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(busy); i++)
        busy[i] = stage_add(stage, (int32_t)(1 + i), fixture.name);
    for (uint64_t sample = 0; sample < 8640; sample++) {
        for (size_t i = 0; i < COUNT_OF(busy); i++)
            stage_set_anon(busy[i], 100 * MIB + sample * i * 10 * KIB + random_below(&seed, MIB));
        stage_set_used(stage, GIB - random_below(&seed, GIB / 16));
        struct process *job = idmap_find(&stage->processes, 100);
        if (job) {
            stage_remove(stage, job);
            stage_count_oom_kill(stage);
        } else if (sample % 2 == 0) {
            stage_set_anon(stage_add(stage, 100, fixture.name), 100 * MIB);
        }
        stage_sample(stage);
    }
    write_page(&fixture);
    assert_int_equal(fixture.summary.leak_count, COUNT_OF(busy) - 1);
    assert_int_equal(fixture.history.kills.entries.count, KILL_LOG_MAX_ENTRIES);
}

TEST(thousands_of_restless_processes_fit)
{
    CLEANUP(fixture_done) struct fixture fixture;
    struct stage *stage = &fixture.stage;
    fixture_init(&fixture, 400 * NS_PER_S);
    uint64_t seed = 2;
    for (int32_t pid = 1; pid <= 3000; pid++)
        stage_add(stage, pid, fixture.name + pid % 90);
    for (uint64_t sample = 0; sample < 216; sample++) {
        IDMAP_FOR_EACH (struct process, process, &stage->processes)
            stage_set_anon(process, random_below(&seed, GIB));
        stage_sample(stage);
    }
    write_page(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_of_leaks_and_kills_fits),
        cmocka_unit_test(thousands_of_restless_processes_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
