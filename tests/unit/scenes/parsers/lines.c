// What any line or file of a log may have: times, prefixes, marks of pasting.
#include "parsers/logs/log_line.h"
#include "parsers/logs/pasted.h"
#include "parsers/logs/signatures.h"
#include "tests/unit/scenes/parsers/play.h"

static void check_time(void)
{
    struct log_time time = log_time_find(first_word());
    say_time(&time);
    expect_parsed(true);
}

static void check_date_line(void)
{
    struct log_time time = {0};
    bool has_parsed = log_time_parse_line(first_word(), &time);
    say_time(&time);
    expect_parsed(has_parsed);
}

// apart EARLIER LATER SECONDS
static void check_apart(void)
{
    struct log_time earlier = log_time_find(first_word());
    struct log_time later = log_time_find(cursor_of(word_text(1)));
    expect_number("is", log_times_are_apart(&earlier, &later, (uint64_t)word_number(2)));
}

// All of a line that is no record is taken as its prefix.
static void check_line(void)
{
    struct log_line line = log_line_open(first_word());
    log_line_read_prefix(&line, line.text.end);
    SAY_FLAG(&line, is_record);
    SAY_FLAG(&line, is_escaped);
    SAY_NUMBER(&line, sequence);
    say_choice("- kernel program", line.origin);
    say_time(&line.time);
    expect_parsed(true);
    expect_text("text", cursor_rest(&line.text));
}

// The room is exact, so that a write past it shows.
static void check_cleaned(void)
{
    struct slice text = word_text(0);
    size_t room = (size_t)given_number("room", (int64_t)text.size);
    char *clean = malloc(MAX(room, 1));
    size_t size;
    if (slice_equals(statement_verb(), SLICE("escaped")))
        size = log_unescape(text, clean, room);
    else if (slice_equals(statement_verb(), SLICE("pasted")))
        size = pasted_line_clean(text, clean);
    else
        size = terminal_line_clean(text, clean);
    expect_text("is", (struct slice){clean, size});
    expect_number("is_wrapped", pasted_line_is_wrapped(text));
    expect_text("unquoted", pasted_line_unquote(text));
    free(clean);
}

static void check_head(void)
{
    struct slice head = word_text(0);
    say_flag("perfetto", is_perfetto_trace(head));
    say_flag("atop", is_atop_log(head));
    say_flag("sysstat", is_sysstat_file(head));
    say_flag("perf", is_perf_data(head));
    say_flag("core", is_core_file(head));
    say_flag("heap", is_heap_dump(head));
    say_flag("journal", is_binary_journal(head));
    say_flag("archive", is_other_archive(head));
    say_flag("returns", has_only_carriage_returns(head));
    say_flag("bug_report", is_bug_report(head));
    say_flag("system", is_system_log(head));
    say_flag("log", looks_like_log(head));
    expect_parsed(true);
    expect_number("is_text", looks_like_text(head));
}

const struct verb line_verbs[] = {
    {"time", check_time},        {"date", check_date_line},  {"apart", check_apart},
    {"line", check_line},        {"escaped", check_cleaned}, {"pasted", check_cleaned},
    {"terminal", check_cleaned}, {"head", check_head},       {0},
};
