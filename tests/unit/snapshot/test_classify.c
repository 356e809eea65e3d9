#include "import/classify.h"
#include "tests/support/unit.h"

TEST(a_path_gives_its_root_and_its_file)
{
    static const struct {
        const char *path;
        const char *root;
        enum tree_kind tree;
        enum file_kind kind;
    } cases[] = {
        {"meminfo", "", TREE_PROC, FILE_MEMINFO},
        {"12/smaps", "", TREE_PROC, FILE_SMAPS},
        {"sos-1/proc/12/task/13/stat", "sos-1/proc/", TREE_PROC, FILE_THREAD_STAT},
        {"3/proc/stat", "3/proc/", TREE_PROC, FILE_CPU_TIMES},
        {"a/pressure/io", "a/", TREE_PROC, FILE_PRESSURE_IO},
        {"t/events/kmem/rss_stat/format", "t/", TREE_TRACEFS, FILE_FTRACE_FORMAT},
        {"d/tracing/per_cpu/cpu3/trace_pipe_raw", "d/tracing/", TREE_TRACEFS, FILE_FTRACE_PAGES},
        {"a/sys/devices/system/cpu/cpu1/cpufreq/stats/time_in_state", "a/", TREE_CPUFREQ,
         FILE_CPU_TIME_IN_STATE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct classified is;
        assert_true(classify_path(slice_of(cases[i].path), &is));
        assert_slice_equal(is.root, slice_of(cases[i].root));
        assert_int_equal(is.tree, cases[i].tree);
        assert_int_equal(is.id.kind, cases[i].kind);
    }
}

TEST(other_files_are_of_no_use)
{
    struct classified is;
    assert_false(classify_path(SLICE(""), &is));
    assert_false(classify_path(SLICE("proc/12"), &is));
    assert_false(classify_path(SLICE("proc/12/environ"), &is));
    assert_false(classify_path(SLICE("tracing/per_cpu/cpu0/trace"), &is));
    assert_false(classify_path(SLICE("proc/12/task/13/smaps"), &is));
    assert_true(classify_is_packed(SLICE("proc/1/smaps.gz")));
    assert_true(classify_is_packed(SLICE("events/binder.tar.gz")));
    assert_false(classify_is_packed(SLICE("proc/config.gz")));
    assert_false(classify_is_packed(SLICE("backup.tar.gz")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_gives_its_root_and_its_file),
        cmocka_unit_test(other_files_are_of_no_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
