// What ps, top and their like print.
#include "parsers/logs/command_name.h"
#include "parsers/logs/sample_line.h"
#include "parsers/logs/table_rows.h"
#include "parsers/logs/table_size.h"
#include "tests/unit/scenes/parsers/play.h"

#include <inttypes.h>

static struct table_columns columns;
static struct sample_scanner scanner;

void forget_tables(void)
{
    scanner = (struct sample_scanner){0};
}

static void say_row(const struct process_row *row)
{
    if (row->pid != 0)
        say("%" PRId32, row->pid);
    if (row->state)
        say("%c", row->state);
    say_figures("ppid uid threads adj virt rss anon file shmem swap tables pss", row->present,
                row->values);
    SAY_FLAG(row, is_kthread);
    SAY_TEXT(row, name);
    SAY_TEXT(row, command);
}

static void check_size(void)
{
    struct cursor text = first_word();
    uint64_t kb = 0;
    bool has_parsed = table_size_scan(&text, (uint64_t)given_number("unit_kb", 1), &kb);
    expect_optional("is", has_parsed, (int64_t)kb);
    expect_text("rest", cursor_rest(&text));
}

static void check_command(void)
{
    struct process_row row = {0};
    if (is_given("virt"))
        process_row_set(&row, ROW_VIRT, given_number("virt", 0));
    if (is_given("rss"))
        process_row_set(&row, ROW_RSS, given_number("rss", 0));
    command_name_take(word_text(0), given_number("expects_name", 0), &row);
    row.present = 0;
    say_row(&row);
    expect_parsed(true);
}

// It stands for the rows that follow.
static void check_header(void)
{
    columns = (struct table_columns){0};
    bool has_parsed = table_columns_parse(first_word(), &columns);
    say_choice("- top: pidstat:", columns.tool);
    SAY_FLAG(&columns, has_times);
    SAY_FLAG(&columns, has_threads);
    for (size_t i = 0; i < columns.count; i++)
        say_choice("word pid thread count size shared percent policy state started text",
                   columns.at[i].kind);
    expect_parsed(has_parsed);
    EXPECT(&columns, count);
}

static void check_row(void)
{
    struct process_row row = {0};
    struct log_time time = {0};
    bool has_parsed = table_row_parse(first_word(), &columns, &row, &time);
    say_time(&time);
    say_row(&row);
    expect_parsed(has_parsed);
}

// A line of a log, after those before it in the scene.
static void check_sample_line(void)
{
    struct sample_line line;
    sample_line_parse(&scanner, first_word(), &line);
    say_choice("other time clock day memory tasks header row -", line.kind);
    if (line.kind != SAMPLE_LINE_OTHER) {
        say_choice("- status meminfo smaps rollup", line.file);
        say_time(&line.time);
        say_flag("of_swap", line.memory.is_swap);
        say_figures("total free available buffers cached shared swap swap_free",
                    line.memory.present, line.memory.kb);
        SAY_NUMBER(&line, task_count);
        say_row(&line.row);
        say_flag("begins", line.begins_file);
        SAY_NUMBER(&line, pid);
        SAY_TEXT(&line, key);
    }
    expect_parsed(true);
    EXPECT_TEXT(&line, text);
}

const struct verb table_verbs[] = {
    {"size", check_size}, {"command", check_command},    {"header", check_header},
    {"row", check_row},   {"sample", check_sample_line}, {0},
};
