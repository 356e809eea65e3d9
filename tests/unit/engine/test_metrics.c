// The table of metrics is sound, and docs/metrics.md says what it says.
#include "base/io.h"
#include "base/quantity.h"
#include "engine/metrics.h"
#include "frame/manifest.h"
#include "parsers/smaps.h"
#include "parsers/status.h"
#include "tests/support/unit.h"
#include "trace.pb-c.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#define PRINT(text, ...) assert_ok(buffer_printf(text, __VA_ARGS__))

static const char *const source_names[FROM_HISTORY + 1] = {
    [FROM_STAT] = "`stat`",
    [FROM_STATUS] = "`status`",
    [FROM_SMAPS] = "`smaps`",
    [FROM_OOM_SCORE] = "`oom_score`",
    [FROM_OOM_SCORE_ADJ] = "`oom_score_adj`",
    [FROM_DESCRIPTORS] = "`fd/`",
    [FROM_FDINFO] = "`fdinfo/`",
    [FROM_CGROUP_FILE] = "the file",
    [FROM_CGROUP_STAT] = "`memory.stat`",
    [FROM_CGROUP_EVENTS] = "`memory.events`",
    [FROM_CGROUP_LOCAL_EVENTS] = "`memory.events.local`",
    [FROM_CGROUP_PRESSURE] = "`memory.pressure`",
    [FROM_CGROUP_COMPUTED] = "usage less `inactive_file`",
    [FROM_STATFS] = "statfs",
    [FROM_MEMINFO] = "`meminfo`",
    [FROM_VMSTAT] = "`vmstat`",
    [FROM_PRESSURE] = "`pressure/`",
    [FROM_CPU_TIMES] = "`stat`",
    [FROM_SOCKSTAT] = "`net/sockstat`",
    [FROM_SAMPLE] = "the sample; in the trace only",
    [FROM_FTRACE] = "ftrace",
};

static const char *key_of(const struct metric_info *info)
{
    return info->source == FROM_STATUS  ? status_field_key(info->field)
           : info->source == FROM_SMAPS ? smaps_fields[info->field].key
                                        : info->key;
}

static void print_row(struct buffer *text, const struct metric_info *info)
{
    static const char *const units[] = {"", "ns", "count", "bytes"};
    const char *from = info->source == FROM_HISTORY ? info->label : source_names[info->source];
    PRINT(text, "| `%s` | %s | ", info->name, units[info->unit]);
    if (info->source == FROM_NUMBER_FILE)
        PRINT(text, "`%s`", file_kinds[info->file].name);
    else
        PRINT(text, "%s", from);
    if (key_of(info))
        PRINT(text, " `%s`", key_of(info));
    if (info->v1_key)
        PRINT(text, "; v1 `%s`", info->v1_key);
    PRINT(text, " | %u |%s%s%s%s |", info->level, info->perfetto ? " field" : "",
          info->flags & METRIC_IS_RUNNING ? " total" : "",
          info->flags & METRIC_IS_SPARSE ? " sparse" : "",
          info->flags & METRIC_IS_DETAIL ? " detail" : "");
    if (info->leak.kind && info->unit == UNIT_BYTES)
        PRINT(text, " `%s`, %s", info->leak.kind, quantity_format_size(info->leak.least).text);
    else if (info->leak.kind)
        PRINT(text, " `%s`, %" PRId64, info->leak.kind, info->leak.least);
    if (info->budget)
        PRINT(text, " | `%s` |\n", info->budget);
    else
        PRINT(text, " | |\n");
}

static void print_tables(struct buffer *text)
{
    static const char *const titles[METRIC_COUNT] = {
        [METRICS_OF_PROCESS] = "A process",  [METRICS_OF_CGROUP] = "A cgroup",
        [METRICS_OF_MOUNT] = "A tmpfs",      [METRICS_OF_MACHINE] = "The machine",
        [METRICS_OF_EVENTS] = "From events", [METRICS_OF_HISTORY] = "Only in reports",
    };
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (titles[metric])
            PRINT(text,
                  "\n## %s\n\n| metric | unit | from | level | traits | leak | budget |\n"
                  "|---|---|---|---|---|---|---|\n",
                  titles[metric]);
        print_row(text, &metric_table[metric]);
    }
}

TEST(the_manual_has_every_row)
{
    CLEANUP(buffer_done) struct buffer path = {0};
    CLEANUP(buffer_done) struct buffer stored = {0};
    CLEANUP(buffer_done) struct buffer page = {0};
    PRINT(&path, "%s/../docs/metrics.md", getenv("PROCTAPE_TESTS"));
    assert_ok(file_read_at(AT_FDCWD, path.data, MIB, &stored));
    const struct slice first = SLICE("\n## A process\n");
    const char *tables = memmem(stored.data, stored.size, first.data, first.size);
    assert_non_null(tables);
    assert_ok(buffer_assign(&page, (struct slice){stored.data, (size_t)(tables - stored.data)}));
    print_tables(&page);

    if (getenv("PROCTAPE_REWRITE_GOLDEN")) {
        CLEANUP(fd_close) int fd = open(path.data, O_WRONLY | O_TRUNC | O_CLOEXEC);
        assert_ok(fd_write_all(fd, buffer_slice(&page)));
    } else if (!slice_equals(buffer_slice(&stored), buffer_slice(&page))) {
        fail_msg("docs/metrics.md is not what engine/metrics.def says: run ./dev golden");
    }
}

TEST(each_row_has_what_its_uses_need)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_info *info = &metric_table[metric];
        assert_in_range(info->level, 0, TRACE_LEVEL_NEWEST);
        assert_int_not_equal(metric_subjects(metric), 0);
        if (info->leak.kind)
            assert_true((info->flags & METRIC_HAS_SERIES) && info->leak.least > 0 && info->label);
        if (info->budget)
            assert_true((info->flags & METRIC_IS_KEPT) && info->remedy && info->label);
        if (info->json_stem)
            assert_true(info->flags & METRIC_IS_KEPT);
        if (info->perfetto && metric < METRICS_OF_CGROUP)
            assert_non_null(protobuf_c_message_descriptor_get_field(
                &pb__process_stats__process__descriptor, info->perfetto));
    }
}

TEST(no_two_rows_share_a_name_or_a_field)
{
    for (enum metric a = 0; a < METRIC_COUNT; a++) {
        for (enum metric b = 0; b < a; b++) {
            const struct metric_info *one = &metric_table[a];
            const struct metric_info *other = &metric_table[b];
            assert_string_not_equal(one->name, other->name);
            if (one->perfetto && (a < METRICS_OF_CGROUP || one->source == other->source))
                assert_int_not_equal(one->perfetto, other->perfetto);
        }
    }
}

// The release had 30 counters of a process and 67 of the machine. A row that forgets its level
// would change old traces that the goldens do not cover.
TEST(level_0_has_only_the_released_rows)
{
    size_t of_process = 0;
    size_t others = 0;
    for (enum metric metric = 0; metric < METRICS_OF_HISTORY; metric++)
        *(metric < METRICS_OF_CGROUP ? &of_process : &others) += metric_table[metric].level == 0;
    assert_int_equal(of_process, 30);
    assert_int_equal(others, 67);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_has_every_row),
        cmocka_unit_test(each_row_has_what_its_uses_need),
        cmocka_unit_test(no_two_rows_share_a_name_or_a_field),
        cmocka_unit_test(level_0_has_only_the_released_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
