// One series, with a sample each second from time 0, and what history/leak/ makes of its shape.
#include "history/leak/excerpt.h"
#include "history/leak/noise.h"
#include "history/leak/steps.h"
#include "tests/unit/scenes/history/play.h"

static struct series series;
static struct timeline timeline;
static struct time_span span;
static uint64_t next_ns;

void forget_shape(void)
{
    series_done(&series);
    timeline_done(&timeline);
    timeline = (struct timeline){0};
    span = (struct time_span){0};
    next_ns = 0;
}

static void add(int64_t value)
{
    assert_ok(series_add(&series, SERIES_POINTS, next_ns, value));
    span.end_ns = next_ns;
    span.samples++;
    next_ns += NS_PER_S;
}

static void play_values(void)
{
    for (size_t i = 0; i < word_count(); i++)
        add(word_number(i));
}

// changes ROUNDS CHANGE...
static void play_changes(void)
{
    for (int64_t round = 0; round < word_number(0); round++)
        for (size_t i = 1; i < word_count(); i++)
            add(series_last(&series) + word_number(i));
}

// miss LENGTH, from the last sample to the next
static void play_miss(void)
{
    next_ns = span.end_ns + (uint64_t)word_number(0);
    assert_ok(timeline_add_gap(&timeline, (struct gap){span.end_ns, next_ns, GAP_STARVED}));
}

static int64_t ns_of(double seconds)
{
    return amount_round(seconds * NS_PER_S);
}

static void check_growth(void)
{
    struct excerpt excerpt = {&timeline, &series, span, (uint64_t)given_number("from", 0),
                              (uint64_t)given_number("to", (int64_t)span.end_ns)};
    GIVE(&excerpt.span, samples);
    struct growth growth = {0};
    bool is_found = excerpt_find_growth(excerpt, given_number("least", 1), &growth);
    growth = is_found ? growth : (struct growth){0};
    expect_number("found", is_found);
    EXPECT(&growth, amount);
    expect_number("since", (int64_t)growth.start_ns);
    expect_number("until", (int64_t)growth.end_ns);
    expect_number("per_s", amount_round(growth.per_s));
    expect_number("slope", amount_round(excerpt_slope_per_s(excerpt)));
    expect_number("can_judge", trend_can_judge(excerpt.span));
}

static void check_floor(void)
{
    static struct floor floor;
    floor_trace(&series, span, given_choice("ending", "as_is spike teardown", 0), &floor);
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < floor.count; i++)
        assert_ok(buffer_printf(&text, "%s%g@%g", i ? "," : "", floor.corners[i].level,
                                floor.corners[i].time));
    expect_text("is", buffer_slice(&text));
    expect_number("settled", (int64_t)floor_last_settled(&floor));
    double time = seconds_of((uint64_t)given_number("at", 0));
    const struct corner *corner = &floor.corners[floor_corner_at(&floor, time)];
    expect_number("level", amount_round(corner->level));
    expect_number("fall", amount_round(corner->fall));
    expect_number("tooth", ns_of(corner->tooth_time));
    expect_number("smoothed", amount_round(floor_smoothed_at(&floor, time)));

    // From that corner to the end.
    const struct corner *last = &floor.corners[floor.count - 1];
    struct stretch stretch = {&series,
                              span,
                              &floor,
                              corner,
                              last,
                              last->time - corner->time,
                              last->level - corner->level};
    if (is_given("is_noise"))
        expect_number("is_noise", noise_could_explain(&stretch));
}

// lows START LENGTH MOST_PARTS
static void check_lows(void)
{
    double lows[64];
    size_t parts =
        floor_take_lows(&series, span, seconds_of((uint64_t)word_number(0)),
                        seconds_of((uint64_t)word_number(1)), (size_t)word_number(2), lows);
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < parts; i++)
        assert_ok(buffer_printf(&text, "%s%g", i ? "," : "", lows[i]));
    expect_text("are", buffer_slice(&text));
}

// `taken` is how much lower it ends without them.
static void check_steps(void)
{
    struct series_point points[SERIES_POINTS];
    bool has_any = steps_remove(&series, span, points);
    expect_optional("taken", has_any,
                    has_any ? series_last(&series) - points[series.points.count - 1].last : 0);
    expect_number("least", amount_round(steps_least_size(&series)));
}

const struct verb shape_verbs[] = {
    {"values", play_values}, {"changes", play_changes},
    {"miss", play_miss},     {"growth", check_growth},
    {"floor", check_floor},  {"lows", check_lows},
    {"steps", check_steps},  {0},
};
