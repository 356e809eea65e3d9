// The leak judge on generated histories with known answers. Prints the table in docs/leaks.md.
// Usage: test_leaks [FIRST_SEED HISTORIES_OF_EACH_SHAPE]
#include "base/quantity.h"
#include "history/leak/excerpt.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>

#define RATE_TOLERANCE 0.2
#define GAP_ONE_IN 20 // samples; a gap takes 1 to 3 of them
#define SLACK_FOR_GAPS 0.04
#define PAGE_BYTES 4096

static uint64_t first_seed = 1;
static uint64_t history_count = 150;

// What is drawn for a history. Its time `t` runs from 0 to 1, and 1 is also its size of growth.
struct draw {
    uint64_t seed;
    size_t samples;
    double a, b; // from 0 to 1, for the shape to use
    double cycles;
    double phase;
    double state;
};

static double uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (double)random_below(seed, 1000000) / 1000000;
}

static double gaussian(uint64_t *seed)
{
    return sqrt(-2 * log(uniform(seed, 1e-6, 1))) * cos(uniform(seed, 0, 2 * M_PI));
}

static double tooth(const struct draw *draw, double t)
{
    return fmod(t * draw->cycles + draw->phase, 1);
}

static double steady(struct draw *draw, double t)
{
    (void)draw;
    return t;
}

static double noisy_leak(struct draw *draw, double t)
{
    return t + gaussian(&draw->seed) * (0.02 + 0.06 * draw->a);
}

static double rising_sawtooth(struct draw *draw, double t)
{
    return t + tooth(draw, t) * (0.3 + 1.7 * draw->a);
}

// As a collected heap: it fills to the same limit, and each collection frees less.
static double shrinking_sawtooth(struct draw *draw, double t)
{
    double trough = t - tooth(draw, t) / draw->cycles;
    return trough + tooth(draw, t) * (1.5 + draw->a - trough);
}

static double staircase(struct draw *draw, double t)
{
    return t - tooth(draw, t) / draw->cycles;
}

static double midway(struct draw *draw, double t)
{
    return MAX(0, t - (0.3 + 0.4 * draw->a));
}

static double ramp(struct draw *draw, double t)
{
    return MIN(1, t / (0.05 + 0.7 * draw->a));
}

static double ramp_then_leak(struct draw *draw, double t)
{
    return t + (1 + 4 * draw->b) * MIN(1, t / (0.05 + 0.3 * draw->a));
}

static double spikes(struct draw *draw, double t)
{
    (void)t;
    return uniform(&draw->seed, 0, 1) < 0.06 ? uniform(&draw->seed, 0.5, 3) : 0;
}

static double leak_under_spikes(struct draw *draw, double t)
{
    return t + spikes(draw, t);
}

static double freed_at_exit(struct draw *draw, double t)
{
    return t < 1 ? t : draw->a / 2;
}

static double idle(struct draw *draw, double t)
{
    (void)draw;
    (void)t;
    return 0;
}

static double noise(struct draw *draw, double t)
{
    (void)t;
    return gaussian(&draw->seed) / 4;
}

static double sawtooth(struct draw *draw, double t)
{
    return tooth(draw, t);
}

static double wave(struct draw *draw, double t)
{
    return sin(2 * M_PI * tooth(draw, t)) / 2;
}

static double step(struct draw *draw, double t)
{
    return t > 0.05 + 0.9 * draw->a;
}

static double two_steps(struct draw *draw, double t)
{
    return (step(draw, t) + (t > 0.05 + 0.9 * draw->b)) / 2;
}

static double three_steps(struct draw *draw, double t)
{
    return (2 * two_steps(draw, t) + (t > 0.05 + 0.9 * draw->phase)) / 3;
}

static double steps_up_and_down(struct draw *draw, double t)
{
    return step(draw, t) - (t > 0.05 + 0.9 * draw->b) * (0.2 + draw->phase);
}

static double leak_and_step(struct draw *draw, double t)
{
    return t + step(draw, t) * (0.5 + 8 * draw->b * draw->b);
}

static double leak_and_drop(struct draw *draw, double t)
{
    return t - step(draw, t) * (1.5 + 3 * draw->b);
}

static double leak_and_two_steps(struct draw *draw, double t)
{
    return t + two_steps(draw, t) * (1 + 8 * draw->phase);
}

static double saturation(struct draw *draw, double t)
{
    return 1 - exp(-t / (0.03 + 0.27 * draw->a));
}

static double ramp_then_sawtooth(struct draw *draw, double t)
{
    return MIN(1, t / (0.05 + 0.4 * draw->a)) + tooth(draw, t) * draw->b / 2;
}

static double hump(struct draw *draw, double t)
{
    double top = 0.2 + 0.6 * draw->a;
    return t < top ? t / top : (1 - t) / (1 - top);
}

static double random_walk(struct draw *draw, double t)
{
    (void)t;
    draw->state += gaussian(&draw->seed) / sqrt((double)draw->samples);
    return draw->state;
}

// As a pool under a changing load: it strays, and is drawn back within a tenth of the time or so.
static double wander(struct draw *draw, double t)
{
    (void)t;
    double pull = MIN(1, (5 + 25 * draw->a) / (double)draw->samples);
    draw->state += gaussian(&draw->seed) * sqrt(pull * (2 - pull)) - pull * draw->state;
    return draw->state / 4;
}

static double leak_under_load(struct draw *draw, double t)
{
    return t + wander(draw, t) * (0.1 + 0.3 * draw->b);
}

static double drifting_walk(struct draw *draw, double t)
{
    return t + random_walk(draw, t) * (0.1 + 0.1 * draw->b);
}

// About 10 to 40 allocations, at random times and of random sizes.
static double bursts(struct draw *draw, double t)
{
    (void)t;
    double count = 10 + 30 * draw->a;
    if (uniform(&draw->seed, 0, 1) < count / (double)draw->samples)
        draw->state += uniform(&draw->seed, 0, 2) / count;
    return draw->state;
}

static double accelerating(struct draw *draw, double t)
{
    return pow(t, 1.5 + 1.5 * draw->a);
}

// As a heap or an array that is enlarged by a fixed factor whenever it is full.
static double enlargements(struct draw *draw, double t)
{
    double factor = 1.2 + 0.3 * draw->a;
    return pow(factor, ceil(log(t + 0.1) / log(factor) + draw->phase) - draw->phase);
}

// Garbage piles up until a collection, which comes at no fixed time.
static double collections(struct draw *draw, double t)
{
    (void)t;
    draw->state += draw->cycles / (double)draw->samples;
    if (draw->state > 0.5 + draw->b) {
        draw->state = 0;
        draw->b = uniform(&draw->seed, 0, 1);
    }
    return draw->state * (0.2 + 0.8 * draw->a);
}

static double leak_under_collections(struct draw *draw, double t)
{
    return t + collections(draw, t);
}

static double late(struct draw *draw, double t)
{
    return MAX(0, t - (0.7 + 0.1 * draw->a));
}

static double long_ramp(struct draw *draw, double t)
{
    return MIN(1, t / (0.75 + 0.1 * draw->a));
}

enum answer {
    NO_LEAK,
    LEAK,        // by 1 over the whole time
    UNEVEN_LEAK, // which has no one rate
};

static const struct shape {
    const char *name;
    double (*value)(struct draw *draw, double t);
    enum answer answer;
    double least_right; // below this share of right answers, the test fails
} shapes[] = {
    {"steady growth", steady, LEAK, 0.98},
    {"growth in heavy noise", noisy_leak, LEAK, 0.9},
    {"growth under spikes", leak_under_spikes, LEAK, 0.9},
    {"sawtooth on a rising floor", rising_sawtooth, LEAK, 0.9},
    {"rising floor, fixed ceiling", shrinking_sawtooth, LEAK, 0.9},
    {"staircase", staircase, LEAK, 0.95},
    {"growth that starts midway", midway, LEAK, 0.95},
    {"growth after a start-up ramp", ramp_then_leak, LEAK, 0.95},
    {"growth, freed at exit", freed_at_exit, LEAK, 0.98},
    {"growth with one step up", leak_and_step, LEAK, 0.95},
    {"growth with one step down", leak_and_drop, LEAK, 0.95},
    {"growth with two steps up", leak_and_two_steps, LEAK, 0.95},
    {"growth in the last 20 to 30%", late, LEAK, 0.65},
    {"growth under a changing load", leak_under_load, LEAK, 0.8},
    {"growth under uneven collections", leak_under_collections, LEAK, 0.9},
    {"random walk with a strong drift", drifting_walk, UNEVEN_LEAK, 0.9},
    {"bursts at random", bursts, UNEVEN_LEAK, 0.85},
    {"growth that speeds up", accelerating, UNEVEN_LEAK, 0.98},
    {"ever larger steps", enlargements, LEAK, 0.95},
    {"idle", idle, NO_LEAK, 0.98},
    {"noise", noise, NO_LEAK, 0.98},
    {"spikes", spikes, NO_LEAK, 0.98},
    {"sawtooth", sawtooth, NO_LEAK, 0.98},
    {"wave", wave, NO_LEAK, 0.98},
    {"one step", step, NO_LEAK, 0.98},
    {"two steps", two_steps, NO_LEAK, 0.98},
    {"three steps", three_steps, NO_LEAK, 0.98},
    {"a step up and a step down", steps_up_and_down, NO_LEAK, 0.98},
    {"ramp that levels off", ramp, NO_LEAK, 0.98},
    {"curve that levels off", saturation, NO_LEAK, 0.95},
    {"ramp, then sawtooth", ramp_then_sawtooth, NO_LEAK, 0.95},
    {"rise and fall", hump, NO_LEAK, 0.98},
    {"ramp, level for the last 15 to 25%", long_ramp, NO_LEAK, 0.98},
    {"uneven collections", collections, NO_LEAK, 0.98},
    {"changing load", wander, NO_LEAK, 0.98},
    {"random walk", random_walk, NO_LEAK, 0.95},
};

struct score {
    uint64_t flagged;
    uint64_t rate_close;
};

static void judge_one(const struct shape *shape, uint64_t seed, bool has_gaps, struct score *score)
{
    static const struct {
        size_t samples;
        uint64_t interval_ns;
        double most_cycles;
    } lengths[] = {{50, 100 * NS_PER_MS, 10}, {300, NS_PER_S, 30}, {3600, NS_PER_S, 100}};
    size_t length = seed % COUNT_OF(lengths);
    uint64_t interval_ns = lengths[length].interval_ns;
    struct draw draw = {.seed = seed * 1000003, .samples = lengths[length].samples};
    draw.a = uniform(&draw.seed, 0, 1);
    draw.b = uniform(&draw.seed, 0, 1);
    draw.phase = uniform(&draw.seed, 0, 1);
    draw.cycles = exp(uniform(&draw.seed, log(4), log(lengths[length].most_cycles)));
    double scale = exp(uniform(&draw.seed, log(4.0 * MIB), log(400.0 * MIB)));
    double base = scale * uniform(&draw.seed, 5, 20);
    double jitter = random_below(&draw.seed, 2) ? uniform(&draw.seed, 0, 0.01) : 0;

    struct series series = {0};
    struct timeline timeline = {0};
    struct time_span span = {.start_ns = 1000 * NS_PER_S};
    for (size_t i = 0, next = 0, last = 0; i < draw.samples; i++) {
        double t = (double)i / (double)(draw.samples - 1);
        double bytes = base + scale * (shape->value(&draw, t) + jitter * gaussian(&draw.seed));
        uint64_t ts_ns =
            span.start_ns + i * interval_ns + random_below(&draw.seed, interval_ns / 20);
        if (i < next)
            continue;
        if (i > last + 1)
            assert_ok(timeline_add_gap(&timeline, (struct gap){span.end_ns, ts_ns, GAP_STARVED}));
        if (has_gaps && random_below(&seed, GAP_ONE_IN) == 0)
            next = i + 2 + random_below(&seed, 3);
        last = i;
        span.end_ns = ts_ns;
        span.samples++;
        assert_ok(
            series_add(&series, SERIES_POINTS, ts_ns, (int64_t)(bytes / PAGE_BYTES) * PAGE_BYTES));
    }
    struct growth growth;
    struct excerpt whole = {&timeline, &series, span, span.start_ns, span.end_ns};
    if (excerpt_find_growth(whole, 512 * KIB, &growth)) {
        double true_rate = scale * NS_PER_S / (double)((draw.samples - 1) * interval_ns);
        score->flagged++;
        score->rate_close += fabs(growth.per_s / true_rate - 1) <= RATE_TOLERANCE;
    }
    series_done(&series);
    timeline_done(&timeline);
}

// Prints two cells.
static bool is_judged_right(const struct shape *shape, bool has_gaps)
{
    struct score score = {0};
    for (uint64_t i = 0; i < history_count; i++)
        judge_one(shape, first_seed + i, has_gaps, &score);
    double flagged = (double)score.flagged / (double)history_count;
    double close = (double)score.rate_close / (double)MAX(score.flagged, 1);
    printf(" %.1f%% |", 100 * flagged);
    if (shape->answer == LEAK)
        printf(" %.1f%%", 100 * close);
    printf(" |");
    double right = shape->answer == NO_LEAK ? 1 - flagged : flagged;
    double slack = has_gaps ? SLACK_FOR_GAPS : 0;
    return right >= shape->least_right - slack && (shape->answer != LEAK || close >= 0.85 - slack);
}

TEST(known_answers)
{
    size_t misjudged_shapes = 0;
    printf("| shape | a leak | called one | rate within 20%% | with gaps: called one | rate |\n"
           "|---|---|--:|--:|--:|--:|\n");
    for (const struct shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        printf("| %s | %s |", shape->name, shape->answer == NO_LEAK ? "no" : "yes");
        misjudged_shapes += !is_judged_right(shape, false);
        misjudged_shapes += !is_judged_right(shape, true);
        printf("\n");
    }
    assert_int_equal(misjudged_shapes, 0);
}

// 300 samples of `mib`, a second apart.
static bool grows(double (*mib)(double second), struct growth *growth)
{
    struct series series = {0};
    struct time_span span = {.samples = 300};
    for (uint64_t i = 0; i < span.samples; i++) {
        span.end_ns = i * NS_PER_S;
        assert_ok(series_add(&series, SERIES_POINTS, span.end_ns, (int64_t)(mib((double)i) * MIB)));
    }
    bool found = trend_find_growth(&series, span, 512 * KIB, growth);
    series_done(&series);
    return found;
}

static double long_warm_up(double second)
{
    return MIN(second, 120) / 3 + second / 60;
}

TEST(a_slow_leak_shows_after_a_long_and_large_warm_up)
{
    struct growth growth;
    assert_true(grows(long_warm_up, &growth));
    assert_in_range(growth.per_s * 60, 0.95 * MIB, 1.05 * MIB);
}

static double partly_collected(double second)
{
    return second - (second > 250 ? 100 : 0);
}

TEST(growth_is_never_more_than_the_process_held)
{
    struct growth growth;
    assert_true(grows(partly_collected, &growth));
    assert_in_range(growth.amount, 199 * MIB, 250 * MIB);
}

int main(int argc, char **argv)
{
    if (argc == 3 && (quantity_parse_count(argv[1], &first_seed) < 0 ||
                      quantity_parse_count(argv[2], &history_count) < 0))
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_answers),
        cmocka_unit_test(a_slow_leak_shows_after_a_long_and_large_warm_up),
        cmocka_unit_test(growth_is_never_more_than_the_process_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
