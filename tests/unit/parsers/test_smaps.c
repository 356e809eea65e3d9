#include "tests/unit/parsers/examples.h"

#define HEADER "1000-2000 r-xp 00000000 103:02 5 "

TEST(takes_each_figure_from_its_line)
{
    static const struct example examples[] = {
        EXAMPLE(
            "smaps_rollup",
            HEADER
            "[rollup]\nRss: 1 kB\nPss: 2 kB\nPss_Dirty: 99 kB\nPss_Anon: 3 kB\nPss_File: 4 kB\n"
            "Pss_Shmem: 5 kB\nSwap: 6 kB\nSwapPss: 7 kB\nPrivate_Clean: 8 kB\nPrivate_Dirty: 9 kB\n"
            "Shared_Clean: 10 kB\nShared_Dirty: 11 kB\nLocked: 12 kB\nTHPeligible: 0\n"
            "Pss_Other: 98 kB\n",
            "{'smr_rss_kb':1,'smr_pss_kb':2,'smr_pss_anon_kb':3,'smr_pss_file_kb':4,"
            "'smr_pss_shmem_kb':5,'smr_swap_kb':6,'smr_swap_pss_kb':7,'smr_private_clean_kb':8,"
            "'smr_private_dirty_kb':9,'smr_shared_clean_kb':10,'smr_shared_dirty_kb':11,"
            "'smr_locked_kb':12,'smr_pss_dirty_kb':99}"),
        EXAMPLE("smaps_rollup",
                HEADER "\nPss: 4294967296 kB\nAnonymous: 1 kB\n" HEADER "\nPss: 2 kB\nRss: 3 kB",
                "{'smr_rss_kb':3,'smr_pss_kb':4294967298,'smr_anonymous_kb':1}"),
        EXAMPLE("smaps_rollup", "", "{}"),
    };
    assert_examples(examples);
}

TEST(keeps_the_path_as_printed)
{
    static const struct example examples[] = {
        EXAMPLE("smaps", HEADER "\nPss: 1 kB\nVmFlags: rd",
                "[{'start':'00001000','end':'00002000','permissions':'r-xp','pss_kb':1}]"),
        EXAMPLE("smaps", HEADER "   /tmp/Pss: 9 kB\nPss: 1 kB\n",
                "'path':'/tmp/Pss: 9 kB','pss_kb':1}"),
        EXAMPLE("smaps", HEADER "/a\\012b (deleted) \n", "'path':'/a\\\\012b (deleted) '}"),
        EXAMPLE("smaps", HEADER "[anon:a b]\nName:  [anon:a b]\nPss: 1 kB\n",
                "'path':'[anon:a b]','pss_kb':1}"),
        EXAMPLE("smaps", HEADER "/Icon\r\nPss: 1 kB\n", "'path':'/Icon\\r',"),
        EXAMPLE("smaps", HEADER "/Icon\r\nPss: 1 kB\r\n", "'path':'/Icon',"),
        EXAMPLE("smaps", "ffffffffff600000-ffffffffff601000 -w-s 0 0:0 0\n",
                "'end':'ffffffffff601000','permissions':'-w-s'}"),
    };
    assert_examples(examples);
}

TEST(names_what_is_wrong)
{
    static const struct example examples[] = {
        EXAMPLE("smaps", "Pss: 1 kB\n", "bad address range at 0."),
        EXAMPLE("smaps", "2-1 r-xp 0 0:0 0\n", "bad address range at 3."),
        EXAMPLE("smaps", "1-2 r-x? 0 0:0 0\n", "bad permissions at 7."),
        EXAMPLE("smaps", "1-2 r-xp x 0:0 0\n", "bad offset at 9."),
        EXAMPLE("smaps", "1-2 r-xp 0 0 0\n", "bad device at 12."),
        EXAMPLE("smaps", "1-2 r-xp 0 0:0 0/a\n", "bad inode at 16."),
        EXAMPLE("smaps", HEADER "/cu", "bad path at 36."),
        EXAMPLE("smaps", HEADER "\rPss: 1 kB\r", "bad path at 44."),
        EXAMPLE("smaps", HEADER "\nPss: 12", "bad Pss at 39."),
        EXAMPLE("smaps", HEADER "\nSize: 12", "bad line at 42."),
        EXAMPLE("smaps", HEADER "\nPss: 1 kB\nPss: 1 kB\n", "bad Pss at 49."),
        EXAMPLE("smaps", HEADER "\ncat: read error: No such process\n", "bad line at 34."),
        EXAMPLE("smaps", HEADER "\nPss: 18446744073709551615 kB\n" HEADER "\nPss: 1 kB\n",
                "bad Pss at "),
    };
    assert_examples(examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_each_figure_from_its_line),
        cmocka_unit_test(keeps_the_path_as_printed),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
