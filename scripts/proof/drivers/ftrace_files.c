// The files that come with an ftrace recording, and their wrappings.
//
// Eva: follow is_syscall

#include "parsers/ftrace/cpu_stats.h"
#include "parsers/ftrace/integer.h"
#include "parsers/ftrace/marker.h"
#include "parsers/ftrace/page.h"
#include "parsers/ftrace/rss_stat.h"
#include "parsers/ftrace/saved.h"
#include "parsers/ftrace/systrace.h"
#include "parsers/ftrace/text_ending.h"
#include "parsers/ftrace/text_header.h"
#include "parsers/ftrace/trace_dat.h"
#include "scripts/proof/eva/driver.h"

static void drive_pages(void)
{
    ANY(struct page_layout, layout);
    READS(struct slice, page_take(&c, &layout, &out));
    SETS_FROM(0, struct page, page_open(any_text(), &layout, &out, &error));
    RETURNS(bool, pages_look_big_endian(any_text(), &layout));
    RETURNS(bool, integer_width_is_valid(any));
    RETURNS(uint64_t, integer_sign_extend(any, any));

    ANY(struct page, page);
    page.records = any_cursor();
    SETS_FROM(1, struct page_record, page_next(&page, &out, &error));
    SET(page);
}

static void drive_tables(void)
{
    PARSES(struct cpu_stats, cpu_stats_parse);
    RETURNS(size_t, printk_format_unescape(any_text(), room));
    READS(
        struct {
            uint64_t address;
            struct slice text;
        },
        printk_formats_next(&c, &out.address, &out.text));
    READS(
        struct {
            int32_t tid;
            struct slice name;
        },
        saved_cmdlines_next(&c, &out.tid, &out.name));
    READS(
        struct {
            int32_t tid;
            int32_t tgid;
        },
        saved_tgids_next(&c, &out.tid, &out.tgid));
}

static void drive_trace_dat(void)
{
    struct cursor rest = any_cursor();
    SETS_FROM(0, struct trace_dat, trace_dat_head_parse(&rest, &out, &error));

    ANY(struct trace_dat_part, part);
    part.group = any_text();
    SETS_FROM(1, struct trace_dat_file, trace_dat_part_next(&part, &rest, &out, &error));
    SET(part);

    ANY(struct trace_dat, dat);
    dat.compression = any_text();
    READS(struct trace_dat_option, trace_dat_option_next(&dat, &c, &out));
    READS(struct trace_dat_buffer, trace_dat_buffer_parse(&dat, &c, &out));
    READS(struct trace_dat_section, trace_dat_section_parse(&dat, &c, &out));
    READS(struct trace_dat_chunk, trace_dat_chunk_parse(&dat, &c, &out));
    READS(struct trace_dat_cpu, (out.cpu = any, trace_dat_cpu_next(&dat, &c, &out)));
    SETS_IF_TRUE(uint64_t, trace_dat_stats_cpu(any_cursor(), &out));
    SET(rest);
}

static void drive_systrace(void)
{
    ANY(struct systrace_page, page);
    struct cursor line = any_cursor();
    RETURNS(enum systrace_part, systrace_page_line(&page, &line));
    SET(page);
    SET(line);

    bool in_threads = any;
    SETS_IF_TRUE(struct systrace_thread, systrace_thread_parse(any_cursor(), &in_threads, &out));
    READS(size_t, atrace_packed_parse(&c, &out));
}

static void drive_text(void)
{
    READS(struct text_header, text_header_parse(&c, &out));
    RETURNS(bool, text_looks_like_trace(any_text()));
    RETURNS(enum text_ending, text_ending_judge(any_text()));
    PARSES(struct rss_stat, rss_stat_parse);
    RETURNS(bool, marker_is_atrace(any_text()));
    SETS_IF_TRUE(
        struct {
            int32_t pid;
            int64_t reason;
        },
        marker_is_lmkd_kill(any_text(), &out.pid, &out.reason));
}

int main(void)
{
    drive_pages();
    drive_tables();
    drive_trace_dat();
    drive_systrace();
    drive_text();
}
