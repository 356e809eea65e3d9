// What all logs share: their frames and times, and how to tell them from other files.

#include "parsers/logs/log_line.h"
#include "parsers/logs/log_time.h"
#include "parsers/logs/pasted.h"
#include "parsers/logs/signatures.h"
#include "scripts/proof/eva/driver.h"

static void drive_frames(void)
{
    struct log_line line = log_line_open(any_cursor());
    SET(line);
    log_line_read_prefix(&line, any);
    SET(line);
    RETURNS(size_t, log_unescape(any_text(), room, any));
}

static void drive_times(void)
{
    ANY(struct log_time, earlier);
    ANY(struct log_time, later);
    RETURNS(bool, log_times_are_apart(&earlier, &later, any));
    RETURNS(struct log_time, log_time_find(any_cursor()));
    SETS_IF_TRUE(struct log_time, log_time_parse_line(any_cursor(), &out));
    READS(uint64_t, log_clock_scan(&c, &out));
}

static void drive_pasted(void)
{
    RETURNS(size_t, pasted_line_clean(any_text(), room));
    RETURNS(size_t, terminal_line_clean(any_text(), room));
    RETURNS(bool, pasted_line_is_wrapped(any_text()));
    RETURNS(struct slice, pasted_line_unquote(any_text()));
}

static void drive_signatures(void)
{
    RETURNS(bool, is_perfetto_trace(any_text()));
    RETURNS(bool, is_atop_log(any_text()));
    RETURNS(bool, is_sysstat_file(any_text()));
    RETURNS(bool, is_perf_data(any_text()));
    RETURNS(bool, is_core_file(any_text()));
    RETURNS(bool, is_heap_dump(any_text()));
    RETURNS(bool, is_binary_journal(any_text()));
    RETURNS(bool, is_other_archive(any_text()));
    RETURNS(bool, has_only_carriage_returns(any_text()));
    RETURNS(bool, looks_like_text(any_text()));
    RETURNS(bool, is_bug_report(any_text()));
    RETURNS(bool, is_system_log(any_text()));
    RETURNS(bool, looks_like_log(any_text()));
}

int main(void)
{
    drive_frames();
    drive_times();
    drive_pasted();
    drive_signatures();
}
