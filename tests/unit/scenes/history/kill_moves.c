// Reports of kills, and COMMAND's outcome.
#include "tests/unit/scenes/history/play.h"

// These go into the next report.
static struct kill_task tasks[16];
static size_t task_count;
static struct kill_figure figures[16];
static size_t figure_count;

void forget_report(void)
{
    task_count = figure_count = 0;
}

static struct optional_bytes given_bytes(const char *key)
{
    return (struct optional_bytes){is_given(key), given_number(key, 0)};
}

// task PID NAME
static void play_task(void)
{
    assert_true(task_count < COUNT_OF(tasks));
    tasks[task_count++] = (struct kill_task){.pid = (int32_t)word_number(0),
                                             .name = word_text(1),
                                             .rss_bytes = given_number("rss", 0),
                                             .anon = given_bytes("anon"),
                                             .swap = given_bytes("swap")};
}

// figure METRIC VALUE
static void play_figure(void)
{
    assert_true(figure_count < COUNT_OF(figures));
    figures[figure_count++] = (struct kill_figure){metric_with_key(word_text(0)), word_number(1)};
}

// kill TIME PID [NAME]
static void play_kill(void)
{
    struct kill kill = {
        .ts_ns = (uint64_t)word_number(0),
        .pid = (int32_t)word_number(1),
        .name = word_count() > 2 ? word_text(2) : SLICE(""),
        .kind = given_choice("by", KILL_KINDS, KILL_OOM),
        .source = given_choice("from", "ftrace marker kernel_log user_log attribute",
                               KILL_SOURCE_KERNEL_LOG),
        .scope = given_choice("scope", KILL_SCOPES, KILL_SCOPE_UNKNOWN),
        .has_rss = is_given("rss"),
        .rss_bytes = given_number("rss", 0),
        .anon = given_bytes("anon"),
        .swap = given_bytes("swap"),
        .limit = given_bytes("limit"),
        .tasks = tasks,
        .task_count = task_count,
        .figures = figures,
        .figure_count = figure_count,
    };
    GIVE(&kill, is_unconfirmed);
    GIVE(&kill, is_unselected);
    GIVE(&kill, is_group_kill);
    GIVE(&kill, forked_at_ns);
    GIVE(&kill, realtime_ns);
    GIVE(&kill, signal);
    GIVE(&kill, asker_pid);
    GIVE_TEXT(&kill, asker_name);
    GIVE_TEXT(&kill, cgroup);
    GIVE_TEXT(&kill, limit_cgroup);
    GIVE_TEXT(&kill, reason);
    assert_ok(stage.sink.kill(&history, &kill));
    forget_report();
}

// mark TIME PID [NAME], which is mark_victim alone
static void play_mark(void)
{
    struct kill kill = {.ts_ns = (uint64_t)word_number(0),
                        .pid = (int32_t)word_number(1),
                        .name = word_count() > 2 ? word_text(2) : SLICE(""),
                        .source = KILL_SOURCE_FTRACE,
                        .is_unconfirmed = true,
                        .has_rss = is_given("rss"),
                        .rss_bytes = given_number("rss", 0)};
    assert_ok(stage.sink.kill(&history, &kill));
}

// command PID, which comes with the next sample
static void play_command(void)
{
    static struct command_outcome outcome;
    outcome = (struct command_outcome){.pid = (int32_t)word_number(0)};
    GIVE(&outcome, wait_status);
    GIVE(&outcome, was_signalled_by_us);
    GIVE(&outcome, max_rss_bytes);
    GIVE(&outcome, inherited_rss_bytes);
    stage.command = &outcome;
}

const struct verb kill_moves[] = {
    {"task", play_task}, {"figure", play_figure},   {"kill", play_kill},
    {"mark", play_mark}, {"command", play_command}, {0},
};
