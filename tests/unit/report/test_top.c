// Seeded properties of top, on a machine where everything comes, goes and moves at random.
#include "report/journal/keeper.h"
#include "report/top/keys.h"
#include "report/top/layout.h"
#include "tests/support/unit.h"
#include "tests/unit/history/stage.h"

#define SAMPLES 400
#define PIDS 24

static const char *const names[] = {"web", "db", "漢字漢字漢字漢字漢字漢字", "\033[2J\n", ""};
static const char *const cgroups[] = {"/", "/a", "/a/b", "/a/\033]0;c\a", "/d"};

struct fixture {
    struct failure failure;
    struct history history;
    struct journal journal;
    struct journal_keeper keeper;
    struct stage stage;
    struct top top;
    uint64_t seed;
};

static int refuse_time(void *context, const char *text, uint64_t *ts_ns, struct failure *failure)
{
    (void)context;
    *ts_ns = 0;
    return failure_set(failure, -EINVAL, "no such time: %s", text);
}

static void fixture_init(struct fixture *fixture, uint64_t seed)
{
    *fixture = (struct fixture){
        .journal = JOURNAL_INIT(&fixture->failure),
        .keeper = {.history = &fixture->history, .journal = &fixture->journal},
        .top = TOP_INIT(&fixture->journal),
        .seed = seed,
    };
    fixture->top.resolve_time = refuse_time;
    stage_init(&fixture->stage, journal_keeper_sink(&fixture->keeper), NS_PER_S);
}

static void fixture_done(struct fixture *fixture)
{
    stage_finish(&fixture->stage);
    top_done(&fixture->top);
    journal_done(&fixture->journal);
    history_done(&fixture->history);
}

static void change_and_sample(struct fixture *fixture)
{
    struct stage *stage = &fixture->stage;
    uint64_t *seed = &fixture->seed;
    int32_t pid = 1 + (int32_t)random_below(seed, PIDS);
    struct process *process = idmap_find(&stage->processes, (uint64_t)pid);
    uint64_t action = random_below(seed, 10);
    if (!process) {
        process = stage_add(stage, pid, names[random_below(seed, COUNT_OF(names))]);
        stage_set_parent(process, (int32_t)random_below(seed, (uint64_t)pid));
    }
    if (action == 0 && !process->is_new)
        stage_remove(stage, process);
    else if (action == 1)
        stage_move(process, cgroups[random_below(seed, COUNT_OF(cgroups))]);
    else if (action == 2)
        stage_set_cgroup(stage, "/d", METRIC_CGROUP_USAGE, (int64_t)random_below(seed, GIB));
    else
        stage_set_anon(process, random_below(seed, GIB));
    stage_sample(stage);
}

static void assert_shown(const struct instant *instant, const struct subject *subject,
                         bool is_there)
{
    const struct row *row = instant_row(instant, journal_row_id(subject));
    enum metric metric = journal_metric(subject, FIELD_MEMORY);
    assert_int_equal(row != NULL, is_there);
    if (row)
        assert_int_equal(row->fields[FIELD_MEMORY], subject_has(subject, metric)
                                                        ? subject_last(subject, metric)
                                                        : ROW_UNKNOWN);
}

TEST(each_instant_is_what_the_history_held_then)
{
    CLEANUP(fixture_done) struct fixture fixture;
    fixture_init(&fixture, 1);
    const struct history *history = &fixture.history;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        change_and_sample(&fixture);
        assert_ok(top_go_to_end(&fixture.top));
        const struct instant *instant = &fixture.top.now.instant;
        assert_int_equal(fixture.top.listing.process_count, fixture.stage.processes.count);
        for (size_t i = 0; i < history->processes.list.count; i++) {
            const struct process_history *process = history->processes.list.items[i];
            assert_shown(instant, &process->subject, process->present);
        }
        for (size_t i = 0; i < history->groups.list.count; i++) {
            const struct group *group = history->groups.list.items[i];
            assert_shown(instant, &group->subject, group->present && !group_is_trivial(group));
        }
    }
}

static void assert_fits(const struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->spans.count; i++) {
        const struct canvas_span *span = &canvas->spans.items[i];
        struct slice text = canvas_span_text(canvas, span);
        assert_true(span->line < canvas->lines && span->column + span->width <= canvas->columns);
        for (size_t j = 0; j < text.size; j++)
            assert_true((unsigned char)text.data[j] >= ' ');
    }
}

static int random_key(uint64_t *seed)
{
    if (random_below(seed, 3) == 0)
        return TOP_KEY_UP + (int)random_below(seed, TOP_KEY_END - TOP_KEY_UP + 1);
    return random_below(seed, 8) == 0 ? '\n' : 1 + (int)random_below(seed, 140);
}

TEST(any_keys_on_any_screen_draw_only_text_that_fits)
{
    CLEANUP(fixture_done) struct fixture fixture;
    CLEANUP(canvas_done) struct canvas canvas = {0};
    fixture_init(&fixture, 2);
    struct top *top = &fixture.top;
    top->is_live = true;
    for (uint64_t i = 0; i < 3; i++) {
        struct top_event event = {
            .has_time = i > 0, .ts_ns = STAGE_START_NS + 100 * i * NS_PER_S, .subject_id = 3 * i};
        assert_ok(top_add_event(top, event, SLICE("It was \033[2J, at some length, and so on.")));
    }
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        change_and_sample(&fixture);
        if (!top->is_paused)
            assert_ok(top_go_to_end(top));
        canvas.columns = 1 + random_below(&fixture.seed, 120);
        canvas.lines = 1 + random_below(&fixture.seed, 30);
        canvas.has_utf8 = sample % 2;
        for (size_t i = 0; i < 20; i++) {
            assert_ok(top_press(top, random_key(&fixture.seed)));
            assert_ok(top_draw(top, &canvas));
            assert_fits(&canvas);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instant_is_what_the_history_held_then),
        cmocka_unit_test(any_keys_on_any_screen_draw_only_text_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
