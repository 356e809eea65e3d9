// The sampler's pure parts. tests/cli covers the rest, on folders and on live processes.
#include "sampler/change_hints.h"
#include "sampler/redact/files.h"
#include "sampler/ticker.h"
#include "sampler/time_use.h"
#include "tests/support/unit.h"

TEST(a_sampler_with_priority_takes_half_of_the_cpu_but_may_have_saved_some)
{
    const uint64_t cost_ns = 1800 * NS_PER_MS;
    struct ticker ticker = {.origin_ns = 100 * NS_PER_S, .interval_ns = NS_PER_S / 2};
    uint64_t now_ns = ticker.origin_ns;
    for (int sample = 0; sample < 1000; sample++) {
        ticker_spend(&ticker, now_ns, cost_ns);
        ticker_end(&ticker, now_ns + cost_ns);
        if (sample == 0)
            assert_int_equal(ticker.due_ns, now_ns + 2 * NS_PER_S);
        now_ns = ticker.due_ns;
    }
    assert_in_range(now_ns - ticker.origin_ns, 3594 * NS_PER_S, 3600 * NS_PER_S);
}

TEST(the_cause_of_a_gap_is_what_took_most_of_it)
{
    const uint64_t s = NS_PER_S;
    const struct time_use before = {0};
    const struct {
        struct time_use after;
        enum gap_cause cause;
    } cases[] = {
        {{.boottime_ns = 60 * s, .monotonic_ns = s, .cpu_ns = 1}, GAP_SUSPENDED},
        {{9 * s, 9 * s, .cpu_ns = 1, .runnable_ns = 7 * s}, GAP_STARVED},
        {{9 * s, 9 * s, .cpu_ns = 1, .major_faults = 3}, GAP_STARVED},
        {{9 * s, 9 * s, .cpu_ns = 1}, GAP_STOPPED},
        {{9 * s, 9 * s, .cpu_ns = 1, .working_ns = 8 * s, .continues = 1}, GAP_STOPPED},
        {{9 * s, 9 * s, .cpu_ns = 8 * s, .working_ns = 8 * s, .writing_ns = 6 * s},
         GAP_SLOW_SAMPLE},
        {{9 * s, 9 * s, .cpu_ns = s, .working_ns = 8 * s, .writing_ns = 7 * s}, GAP_SLOW_OUTPUT},
        {{9 * s, 9 * s, .cpu_ns = 0}, GAP_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(time_use_blame(&before, &cases[i].after, s), cases[i].cause);
}

static bool hints_at_change(struct change_hints *hints, const char *vmstat)
{
    change_hints_update(hints, slice_of(vmstat));
    return hints->memory_may_differ;
}

TEST(only_reclaim_and_its_kin_or_fewer_mapped_pages_hint_at_a_change)
{
    struct change_hints hints;
    change_hints_init(&hints, false);
    assert_true(hints_at_change(&hints, "nr_mapped 9\npgfault 1\npswpout 0\npgscan_anon 0\n"));
    assert_false(hints_at_change(&hints, "nr_mapped 10\npgfault 2\npswpout 0\npgscan_anon 0\n"));
    assert_true(hints_at_change(&hints, "nr_mapped 9\npgfault 2\npswpout 0\npgscan_anon 0\n"));
    assert_true(hints_at_change(&hints, "nr_mapped 9\npgfault 2\npswpout 1\npgscan_anon 0\n"));
    assert_true(hints_at_change(&hints, "nr_mapped 9\npgfault 2\npswpout 1\npgscan_anon 1\n"));
    assert_false(hints_at_change(&hints, "nr_mapped 9\npgfault 2\npswpout 1\npgscan_anon 1\n"));
    for (int i = 0; i < 2; i++) // a kernel that counts no events
        assert_true(hints_at_change(&hints, "nr_mapped 9\n"));
    change_hints_done(&hints);
}

TEST(late_wakings_and_overruns_never_move_the_grid)
{
    struct ticker ticker = {.origin_ns = 1003, .interval_ns = 100};
    uint64_t seed = 1;
    uint64_t now_ns = ticker.origin_ns;
    uint64_t ticks = 0;
    for (int sample = 0; sample < 10000; sample++) {
        ticks += ticker_begin(&ticker, now_ns);
        assert_int_equal(ticks++, (now_ns - 1003) / 100);
        now_ns += random_below(&seed, 250);
        ticker_end(&ticker, now_ns);
        assert_int_equal(ticker.due_ns % 100, 3);
        assert_in_range(ticker.due_ns, now_ns + 1, now_ns + 100);
        now_ns = ticker.due_ns + random_below(&seed, 150);
    }
}

static void assert_redacted(enum file_kind kind, struct slice bytes, struct slice expected)
{
    CLEANUP(buffer_done) struct buffer storage = {0};
    assert_int_equal(redact_file(kind, &bytes, &storage), 1);
    assert_slice_equal(bytes, expected);
}

TEST(redaction_keeps_figures_and_cuts_words)
{
    assert_redacted(FILE_CMDLINE, SLICE("/bin/db\0--key=x\0"), SLICE("/bin/db\0"));
    assert_redacted(FILE_CMDLINE, SLICE("db: user x"), SLICE("db:\0"));
    assert_redacted(FILE_CMDLINE, SLICE(""), SLICE(""));
    assert_redacted(FILE_SMAPS,
                    SLICE("1-2 r--p 0 08:01 5    /tmp/Pss: 9 kB\nName:  [anon:x]\nPss:  4 kB\n"
                          "2-3 rw-p 0 00:00 0    [heap]\n"),
                    SLICE("1-2 r--p 0 08:01 5    \nPss:  4 kB\n2-3 rw-p 0 00:00 0    [heap]\n"));
    assert_redacted(FILE_FDINFO, SLICE("drm-client-name:\tx\ndrm-client-id:\t7\nname:\tx\n"),
                    SLICE("drm-client-id:\t7\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sampler_with_priority_takes_half_of_the_cpu_but_may_have_saved_some),
        cmocka_unit_test(the_cause_of_a_gap_is_what_took_most_of_it),
        cmocka_unit_test(only_reclaim_and_its_kin_or_fewer_mapped_pages_hint_at_a_change),
        cmocka_unit_test(late_wakings_and_overruns_never_move_the_grid),
        cmocka_unit_test(redaction_keeps_figures_and_cuts_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
