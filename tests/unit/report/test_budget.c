#include "report/check/budget.h"
#include "tests/support/unit.h"

#include <errno.h>

TEST(budgets_as_people_write_them)
{
    static const struct {
        const char *text;
        const char *glob;
        enum budget_kind kind;
        enum budget_unit unit;
        double limit;
    } cases[] = {
        {"server*:rss<=200M", "server*", BUDGET_PEAK, BUDGET_BYTES, 200 * MIB},
        {" a b : PSS <= 1.5 GiB ", "a b", BUDGET_PEAK, BUDGET_BYTES, 1536 * MIB},
        {"app:remote:swap<=0", "app:remote", BUDGET_PEAK, BUDGET_BYTES, 0},
        {"</script>:fds<=100", "</script>", BUDGET_PEAK, BUDGET_NUMBER, 100},
        {"*:cpu<=1m30s", "*", BUDGET_CPU, BUDGET_NS, 90 * NS_PER_S},
        {"*:cpu<=150%", "*", BUDGET_CPU, BUDGET_PERCENT, 150},
        {"*:cpu<=0.5%", "*", BUDGET_CPU, BUDGET_PERCENT, 0.5},
        {"*:growth<=0", "*", BUDGET_GROWTH, BUDGET_BYTES_PER_S, 0},
        {"*:growth<=100k/s", "*", BUDGET_GROWTH, BUDGET_BYTES_PER_S, 100 * KIB},
        {"*:growth<=60M/min", "*", BUDGET_GROWTH, BUDGET_BYTES_PER_S, MIB},
        {"*:growth<=10M/10s", "*", BUDGET_GROWTH, BUDGET_BYTES_PER_S, MIB},
        {"w*:total<=2G", "w*", BUDGET_TOTAL, BUDGET_BYTES, 2.0 * GIB},
        {"/a/b*:memory<=1G", "/a/b*", BUDGET_CGROUP_PEAK, BUDGET_BYTES, GIB},
        {"job:rss<=+10%", "job", BUDGET_PEAK, BUDGET_BYTES, 10},
        {"job:cpu<=+10%", "job", BUDGET_CPU, BUDGET_NS, 10},
        {"job:rss<=+20M", "job", BUDGET_PEAK, BUDGET_BYTES, 20 * MIB},
        {"*:kills<=0", "*", BUDGET_KILLS, BUDGET_NUMBER, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct failure failure = {0};
        struct budget budget;
        assert_ok(budget_parse(cases[i].text, &budget, &failure));
        assert_string_equal(budget.glob, cases[i].glob);
        assert_int_equal(budget.metric.kind, cases[i].kind);
        assert_int_equal(budget.metric.unit, cases[i].unit);
        assert_true(budget.limit == cases[i].limit);
    }
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"", "GLOB:METRIC"},         {"rss<=1M", "GLOB:METRIC"},   {":rss<=1M", "GLOB:METRIC"},
        {"a:rss<1M", "GLOB:METRIC"}, {"a:rss>=1M", "GLOB:METRIC"}, {"a:vss<=1M", "one of"},
        {"a:rss<=", "200M"},         {"a:rss<=5s", "200M"},        {"a:rss<=-1", "200M"},
        {"a:fds<=1k", "100"},        {"a:cpu<=%", "50%"},          {"a:growth<=1M/", "5M/h"},
        {"a:growth<=1M/0s", "5M/h"}, {"a:cpu<=1.2.3%", "50%"},     {"a:cpu<=nan%", "50%"},
        {"a:cpu<=-1%", "50%"},       {"a:growth<=10M", "5M/h"},    {"a:rss<=+", "+10%"},
        {"a:rss<=10%", "+10%"},      {"a:rss<=+%", "+10%"},        {"a:rss<=++1", "+10%"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct failure failure = {0};
        struct budget budget;
        assert_int_equal(budget_parse(cases[i][0], &budget, &failure), -EINVAL);
        assert_non_null(strstr(failure.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(budgets_as_people_write_them),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
