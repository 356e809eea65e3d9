// Reports of kills in logs.
//
// Eva: unroll oom_totals_finish

#include "parsers/logs/kill_line.h"
#include "parsers/logs/kill_report.h"
#include "parsers/logs/kill_splitter.h"
#include "parsers/logs/oom_figures.h"
#include "parsers/logs/oom_tasks.h"
#include "scripts/proof/eva/driver.h"

static void drive_lines(void)
{
    ANY(struct kill_splitter, splitter);
    struct kill_line line;
    if (kill_line_parse(any_cursor(), &line)) {
        SET(line);
        RETURNS(bool, kill_line_is_of_oom_report(line.kind));
        RETURNS(enum line_role, kill_splitter_place(&splitter, &line));
    }
    SETS_IF_TRUE(struct kill_line, kill_splitter_take(&splitter, any_text(), &out) != LINE_IGNORED);
    SET(splitter);
    RETURNS(bool, kill_line_is_hinted(any_cursor()));
}

static void drive_reports(void)
{
    struct kill_report report = kill_report_parse(any_text(), any);
    SET(report);

    ANY(struct report_position, position);
    SETS_IF_TRUE(struct logged_kill, kill_report_next_kill(&report, &position, &out));
    SETS_IF_TRUE(struct oom_task, kill_report_next_task(&report, &position, &out));
    SET(position);
}

int main(void)
{
    drive_lines();
    drive_reports();
}
