#include "parsers/logs/kill_report.h"
#include "parsers/logs/kill_splitter.h"
#include "tests/unit/scenes/parsers/play.h"

#include <inttypes.h>

#define KINDS                                                                                      \
    "invoked asker limit_of usage stats_for stats mem_info columns task summary chosen killed "    \
    "sizes group spared panic reaped low_memory to_free killinfo earlyoom not_sent oomd "          \
    "oomd_unit oom_unit"
#define MEMORY                                                                                     \
    "total free anon cache shmem reclaimable unreclaimable slab tables stacks sockets huge "       \
    "unevictable swap swap_free anon_lists file_lists reserved block"

static void check_kill_line(void)
{
    struct kill_line line = {0};
    bool has_parsed = kill_line_parse(first_word(), &line);
    say_choice(KINDS, line.kind);
    SAY_NUMBER(&line, pid);
    SAY_TEXT(&line, name);
    SAY_TEXT(&line, cgroup);
    SAY_TEXT(&line, victim_cgroup);
    SAY_TEXT(&line, cpuset);
    SAY_FLAG(&line, says_why);
    SAY_FLAG(&line, says_cgroup);
    expect_parsed(has_parsed);
    expect_text("rest", cursor_rest(&line.rest));
    expect_number("is_hinted", kill_line_is_hinted(first_word()));
}

// split LINE... gives a letter for each: it begins a report, continues one, or is ignored.
static void check_split(void)
{
    struct kill_splitter splitter = {0};
    GIVE(&splitter, kernel_only);
    char roles[48];
    for (size_t i = 0; i < word_count(); i++)
        roles[i] = "ibc"[kill_splitter_take(&splitter, word_text(i), &(struct kill_line){0})];
    expect_text("is", (struct slice){roles, word_count()});
}

static void check_figure(void)
{
    struct cursor text = first_word();
    struct oom_figure figure = {0};
    bool has_parsed = oom_figure_scan(&text, &figure);
    say_choice(MEMORY, figure.what);
    say("%" PRIu64, figure.amount);
    SAY_FLAG(&figure, of_cgroup);
    SAY_FLAG(&figure, in_pages);
    SAY_FLAG(&figure, is_part);
    expect_parsed(has_parsed);
}

static void say_task(const struct oom_task *task)
{
    say("%" PRId32, task->pid);
    SAY_FLAG(task, is_thread);
    SAY_TEXT(task, name);
    say_figures("uid tgid virt rss anon file shmem swap tables adj", task->present, task->values);
}

static void check_task(void)
{
    struct oom_columns columns = {0};
    struct oom_task task = {0};
    oom_columns_parse(cursor_of(given_text("header", SLICE(""))), &columns);
    uint64_t page_bytes = (uint64_t)given_number("page_bytes", 0);
    bool has_parsed = oom_task_parse(first_word(), &columns, page_bytes, &task);
    say_task(&task);
    expect_parsed(has_parsed);
    expect_number("columns", (int64_t)columns.count);
}

static void say_kb(const char *key, int64_t bytes)
{
    if (bytes != -1)
        say("%s=%" PRId64, key, bytes / (int64_t)KIB);
}

static void say_kill(const struct logged_kill *kill)
{
    say_choice("none chosen echo killed", kill->evidence);
    SAY_NUMBER(kill, pid);
    SAY_TEXT(kill, name);
    SAY_TEXT(kill, cgroup);
    say_kb("virt", kill->virt_bytes);
    say_kb("rss", kill->rss_bytes);
    say_kb("anon", kill->anon_bytes);
    say_kb("file", kill->file_bytes);
    say_kb("shmem", kill->shmem_bytes);
    say_kb("swap", kill->swap_bytes);
}

static void say_report(const struct kill_report *report)
{
    say_choice("- low_memory earlyoom oomd", report->killer);
    say_choice("- machine cgroup nodes sysrq", report->scope);
    SAY_FLAG(report, is_escaped);
    SAY_FLAG(report, has_start);
    SAY_FLAG(report, is_spared);
    SAY_NUMBER(report, asker_pid);
    SAY_TEXT(report, asker);
    SAY_TEXT(report, reason);
    SAY_TEXT(report, cgroup);
    SAY_TEXT(report, group_cgroup);
    say_kb("usage", report->usage_bytes);
    say_kb("limit", report->limit_bytes);
    SAY_NUMBER(report, task_count);
    say_time(&report->time);
}

// report LINE... Sizes are in kB, but those of tasks in bytes.
static void check_report(void)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < word_count(); i++)
        assert_ok(buffer_printf(&text, "%s\n", scene_string(word_text(i))));
    struct kill_report report =
        kill_report_parse(buffer_slice(&text), (uint64_t)given_number("known_page", 0));
    say_report(&report);
    expect_parsed(true);
    EXPECT(&report, page_bytes);
    EXPECT(&report, page_is_guessed);
    say_figures(MEMORY, report.memory_present, report.memory_kb);
    expect_said("memory");

    struct report_position position = {0};
    for (struct logged_kill kill; kill_report_next_kill(&report, &position, &kill);)
        say_kill(&kill);
    expect_said("kills");
    position = (struct report_position){0};
    for (struct oom_task task; kill_report_next_task(&report, &position, &task);)
        say_task(&task);
    expect_said("tasks");
}

const struct verb kill_verbs[] = {
    {"kill", check_kill_line}, {"split", check_split},   {"figure", check_figure},
    {"task", check_task},      {"report", check_report}, {0},
};
