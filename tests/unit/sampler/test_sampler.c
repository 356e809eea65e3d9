// The sampler's pure parts. tests/cli covers the rest, on folders and on live processes.
#include "sampler/redact/files.h"
#include "sampler/ticker.h"
#include "tests/support/unit.h"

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
        cmocka_unit_test(late_wakings_and_overruns_never_move_the_grid),
        cmocka_unit_test(redaction_keeps_figures_and_cuts_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
