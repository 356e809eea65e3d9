#include "history/series.h"
#include "tests/support/unit.h"

#define POINTS 16

TEST(a_value_holds_until_it_changes)
{
    struct series series = {0};
    for (uint64_t ts_ns = 100; ts_ns < 10000; ts_ns += 100)
        assert_ok(series_add(&series, POINTS, ts_ns, ts_ns < 500 ? 7 : 9));
    assert_int_equal(series.points.count, 2);
    assert_int_equal(series_at(&series, 0), 7);
    assert_int_equal(series_at(&series, 499), 7);
    assert_int_equal(series_at(&series, 500), 9);
    assert_int_equal(series_low(&series, 400, 600), 7);
    assert_int_equal(series_low(&series, 500, 600), 9);
    series_done(&series);
}

TEST(every_value_stays_within_its_point)
{
    static int64_t values[5000];
    uint64_t seed = 1;
    struct series series = {0};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] = (int64_t)random_below(&seed, 1ULL << random_below(&seed, 40));
        assert_ok(series_add(&series, POINTS, i * 1000, values[i]));
        assert_int_equal(series_last(&series), values[i]);
    }
    assert_in_range(series.points.count, POINTS / 2, POINTS);
    for (size_t at = 0, i = 0; at < series.points.count; at++) {
        const struct series_point *point = &series.points.items[at];
        size_t end = at + 1 < series.points.count ? point[1].ts_ns / 1000 : COUNT_OF(values);
        int64_t low = INT64_MAX;
        int64_t high = 0;
        for (; i < end; i++) {
            low = MIN(low, values[i]);
            high = MAX(high, values[i]);
        }
        assert_int_equal(point->low, low);
        assert_int_equal(point->high, high);
    }
    series_done(&series);
}

TEST(times_may_be_anything)
{
    uint64_t seed = 2;
    struct series series = {0};
    for (int64_t i = 0; i < 1000; i++)
        assert_ok(series_add(&series, 4, UINT64_MAX >> random_below(&seed, 64), i));
    for (size_t i = 1; i < series.points.count; i++)
        assert_true(series.points.items[i - 1].ts_ns < series.points.items[i].ts_ns);
    assert_int_equal(series_last(&series), 999);
    series_done(&series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_holds_until_it_changes),
        cmocka_unit_test(every_value_stays_within_its_point),
        cmocka_unit_test(times_may_be_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
