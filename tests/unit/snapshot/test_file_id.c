#include "snapshot/format/layout.h"
#include "tests/support/unit.h"

TEST(every_kind_parses_back_to_itself)
{
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        const char *pattern = file_kinds[kind].pattern;
        struct file_id id = {kind, strstr(pattern, "%p") ? INT32_MAX : 0,
                             strstr(pattern, "%n") ? 70 : 0,
                             strstr(pattern, "%e") ? SLICE("kmem/rss_stat") : SLICE("")};
        char path[FILE_PATH_SIZE];
        struct file_id parsed;
        assert_true(file_id_parse((struct slice){path, file_id_format(&id, path)}, &parsed));
        assert_int_equal(parsed.kind, kind);
        assert_int_equal(parsed.pid, id.pid);
        assert_int_equal(parsed.number, id.number);
        assert_slice_equal(parsed.event, id.event);
    }
}

TEST(other_paths_are_refused)
{
    static const char *const paths[] = {
        "",
        "proc",
        "proc/",
        "proc/01/stat",
        "proc/2147483648/stat",
        "proc/1/stat/",
        "proc/1x/stat",
        "proc/1/environ",
        "proc/self/stat",
        "/proc/1/stat",
        "proc/1/task//stat",
        "proc/%p/stat",
        "sys/kernel/tracing/events/../../format",
        "sys/kernel/tracing/events/a b/c/format",
    };
    struct file_id id;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_id_parse(slice_of(paths[i]), &id))
            fail_msg("%s was accepted", paths[i]);
}

TEST(entries_are_found_under_any_prefix)
{
    static const struct {
        const char *path;
        enum entry_role role;
        const char *prefix;
        uint64_t frame;
    } cases[] = {
        {"proctape/manifest", ENTRY_MANIFEST, "", 0},
        {"./a/proctape/end", ENTRY_END, "./a/", 0},
        {"proctape/1234567/frame", ENTRY_FRAME, "", 1234567},
        {"proctape/2026/proctape/000007/proc/1/stat", ENTRY_FILE, "proctape/2026/", 7},
        {"proctape/000007/proc/1/environ", ENTRY_UNKNOWN_FILE, "", 7},
        {"proctape/000007/proc/1", ENTRY_UNKNOWN_FILE, "", 7},
    };
    struct entry_name name;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(entry_name_parse(slice_of(cases[i].path), &name));
        assert_int_equal(name.role, cases[i].role);
        assert_slice_equal(name.prefix, slice_of(cases[i].prefix));
        assert_int_equal(name.frame, cases[i].frame);
    }
    assert_false(entry_name_parse(SLICE("myproctape/manifest"), &name));
    assert_false(entry_name_parse(SLICE("proctape/notes.txt"), &name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_parses_back_to_itself),
        cmocka_unit_test(other_paths_are_refused),
        cmocka_unit_test(entries_are_found_under_any_prefix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
