#include "tests/unit/scenes/engine/events.h"

#include "tests/unit/scenes/statement.h"

#include <inttypes.h>
#include <stdio.h>

struct buffer event_lines;
uint64_t next_event_ns;

// The first word is the running thread, whose name is tTID unless `as` gives it.
PRINTF_LIKE(1, 2) static void add_event(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int tid = (int)word_number(0);
    uint64_t ts_ns = (uint64_t)given_number("at", (int64_t)next_event_ns);
    next_event_ns = ts_ns + NS_PER_MS;
    if (is_given("as"))
        assert_ok(buffer_append(&event_lines, given_text("as", SLICE(""))));
    else
        assert_ok(buffer_printf(&event_lines, "t%d", tid));
    assert_ok(buffer_printf(&event_lines, "-%d ", tid));
    if (is_given("tgid"))
        assert_ok(buffer_printf(&event_lines, "(%7d) ", (int)given_number("tgid", 0)));
    assert_ok(buffer_printf(&event_lines, "[000] ..... %" PRIu64 ".%09" PRIu64 ": %s\n",
                            (uint64_t)(ts_ns / NS_PER_S), (uint64_t)(ts_ns % NS_PER_S), text));
}

// event TID TEXT
static void play_event(void)
{
    add_event("%s", scene_string(word_text(1)));
}

// own TID MM SIZE, and other TID MM SIZE
static void play_rss(void)
{
    add_event("rss_stat: mm_id=%" PRId64 " curr=%d member=%" PRId64 " size=%" PRId64 "B",
              word_number(1), slice_equals(statement_verb(), SLICE("own")),
              given_number("member", 1), word_number(2));
}

// fork TID CHILD, and vfork and thread likewise
static void play_clone(void)
{
    const char *flags = slice_equals(statement_verb(), SLICE("fork"))    ? "1200000"
                        : slice_equals(statement_verb(), SLICE("vfork")) ? "4100"
                                                                         : "3d0f00";
    add_event("task_newtask: pid=%" PRId64 " comm=born clone_flags=%s oom_score_adj=0",
              word_number(1), flags);
}

// rename TID NAME
static void play_rename(void)
{
    add_event("task_rename: pid=%" PRId64 " oldcomm=old newcomm=%s oom_score_adj=0",
              given_number("pid", word_number(0)), scene_string(word_text(1)));
}

// exit TID [TEXT]
static void play_exit(void)
{
    add_event("sched_process_exit: comm=x pid=%" PRId64 " prio=120%s", word_number(0),
              word_count() > 1 ? scene_string(word_text(1)) : "");
}

// free TID FREED
static void play_free(void)
{
    add_event("sched_process_free: comm=x pid=%" PRId64 " prio=120", word_number(1));
}

// signal TID TARGET
static void play_signal(void)
{
    add_event("signal_generate: sig=%" PRId64 " errno=0 code=%" PRId64 " comm=app pid=%" PRId64
              " grp=1 res=%" PRId64,
              given_number("sig", 9), given_number("code", 0), word_number(1),
              given_number("res", 0));
}

// mark TID VICTIM
static void play_mark(void)
{
    add_event("mark_victim: pid=%" PRId64, word_number(1));
}

const struct verb event_verbs[] = {
    {"event", play_event}, {"own", play_rss},       {"other", play_rss},     {"fork", play_clone},
    {"vfork", play_clone}, {"thread", play_clone},  {"rename", play_rename}, {"exit", play_exit},
    {"free", play_free},   {"signal", play_signal}, {"mark", play_mark},     {0},
};
