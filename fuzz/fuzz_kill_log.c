// A log is split into reports, and each is read as the engine reads it.
#include "base/buffer.h"
#include "fuzz/harness.h"
#include "parsers/logs/kill_report.h"
#include "parsers/logs/kill_splitter.h"

static void check_report(struct slice lines)
{
    char *copy = exact_copy(lines);
    struct slice text = {copy, lines.size};
    struct kill_report report = kill_report_parse(text, 0);
    REQUIRE(report.page_bytes >= 4 * KIB && (report.page_bytes & (report.page_bytes - 1)) == 0);
    REQUIRE(slice_is_inside(report.cgroup, text) && slice_is_inside(report.asker, text));
    REQUIRE(slice_is_inside(report.reason, text) && report.limit_bytes >= -1);
    REQUIRE(report.scope >= OOM_SCOPE_CGROUP || report.limit_bytes < 0);

    struct report_position position = {0};
    for (struct logged_kill kill; kill_report_next_kill(&report, &position, &kill);) {
        char name[16];
        REQUIRE(kill.evidence != EVIDENCE_NONE && kill.pid >= 0 && kill.rss_bytes >= -1);
        REQUIRE(slice_is_inside(kill.name, text) && slice_is_inside(kill.cgroup, text));
        REQUIRE(log_unescape(kill.name, name, sizeof name) <= MIN(kill.name.size, sizeof name));
    }
    size_t rows = 0;
    struct kill_report searched = report;
    searched.task_count = 1; // with none, no row would be looked for
    position = (struct report_position){0};
    for (struct oom_task task; kill_report_next_task(&searched, &position, &task); rows++)
        REQUIRE(task.pid > 0 && slice_is_inside(task.name, text));
    REQUIRE(rows == report.task_count);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(buffer_done) struct buffer report = {0};
    struct kill_splitter splitter = {0};
    struct cursor lines = cursor_of(fuzz_input(data, size));
    for (struct cursor text; cursor_line(&lines, &text);) {
        struct kill_line line;
        struct log_time time;
        if (log_time_parse_line(text, &time))
            REQUIRE(time.clock_ns < SECONDS_PER_DAY * NS_PER_S && time.month <= 12);
        enum line_role role = kill_splitter_take(&splitter, cursor_rest(&text), &line);
        if (role == LINE_IGNORED)
            continue;
        REQUIRE(role == LINE_BEGINS || report.size > 0);
        REQUIRE(slice_is_inside(line.name, cursor_rest(&text)));
        if (role == LINE_BEGINS) {
            check_report(buffer_slice(&report));
            report.size = 0;
        }
        REQUIRE(buffer_append(&report, cursor_rest(&text)) == 0);
        REQUIRE(buffer_append(&report, SLICE("\n")) == 0);
    }
    check_report(buffer_slice(&report));
    return 0;
}
