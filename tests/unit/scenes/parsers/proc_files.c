// The files of /proc and /sys, above all at their edges. tests/unit/parsers/ has whole ones.
#include "parsers/cgroup.h"
#include "parsers/cgroup_memory.h"
#include "parsers/cmdline.h"
#include "parsers/error_text.h"
#include "parsers/fdinfo.h"
#include "parsers/io.h"
#include "parsers/machine.h"
#include "parsers/measured.h"
#include "parsers/mountinfo.h"
#include "parsers/scalar.h"
#include "parsers/smaps.h"
#include "parsers/stat.h"
#include "parsers/status.h"
#include "parsers/time_in_state.h"
#include "tests/unit/scenes/parsers/play.h"

#include <inttypes.h>

static struct parse_error error;

static void check_status(void)
{
    struct proc_status status = {0};
    int result = status_parse(word_text(0), &status, &error);
    char name[8];
    say_text("name", (struct slice){name, status_unescape_name(status.escaped_name, name, 8)});
    if (status.state)
        say("%c", status.state);
    say_figures(
        "tgid pid ppid uid threads kthread size rss anon file shmem swap locked peak tables "
        "huge",
        status.present, status.values);
    SAY_NUMBER(&status, nspid_count);
    expect_result(result, &error);
    EXPECT_TEXT(&status, escaped_name);
    expect_optional("unread", status.read_bytes, (int64_t)(word_text(0).size - status.read_bytes));
}

static void check_stat(void)
{
    struct proc_stat stat = {0};
    int result = stat_parse(word_text(0), &stat, &error);
    say("%u", stat.columns);
    expect_result(result, &error);
}

static void check_smaps(void)
{
    struct smaps_usage usage = {0};
    int result = smaps_total(word_text(0), &usage, &error);
    say_figures("rss pss - - - swap - - - - - locked anonymous - -", usage.present, usage.kb);
    expect_result(result, &error);
    struct smaps_mapping first;
    if (smaps_next(word_text(0), &(size_t){0}, &first, &error) > 0)
        EXPECT_TEXT(&first, path);
}

static void check_fdinfo(void)
{
    struct proc_fdinfo info = {0};
    int result = fdinfo_parse(word_text(0), &info, &error);
    SAY_NUMBER(&info, id);
    SAY_NUMBER(&info, total_bytes);
    expect_result(result, &error);
}

static void check_io(void)
{
    struct number_fields io = {0};
    int result = io_parse(word_text(0), &io, &error);
    say("%" PRIu64, io.values[IO_RCHAR]);
    expect_result(result, &error);
}

static void check_cmdline(void)
{
    struct slice arguments = {0};
    int result = cmdline_parse(word_text(0), &arguments, &error);
    for (struct slice argument; cmdline_next(&arguments, &argument);)
        say("(%s)", scene_string(argument));
    expect_result(result, &error);
    expect_number("is_error_text", is_error_text(word_text(0)));
}

static void check_comm(void)
{
    struct slice name = {0};
    int result = comm_parse(word_text(0), &name, &error);
    say("%s", scene_string(name));
    expect_result(result, &error);
}

// number FILE TEXT
static void check_number(void)
{
    struct slice text = word_text(1);
    int64_t number = 0;
    int result;
    if (slice_equals(word_text(0), SLICE("uptime")))
        result = uptime_parse(text, (uint64_t *)&number, &error);
    else if (slice_equals(word_text(0), SLICE("memory.max")))
        result = cgroup_amount_parse(text, (uint64_t *)&number, &error);
    else
        result = oom_score_adj_parse(text, &number, &error);
    expect_optional("is", result == 0, number);
}

static void check_cgroup(void)
{
    struct slice path = {0};
    int result = cgroup_parse(word_text(0), &path, &error);
    say("%s", scene_string(path));
    expect_result(result, &error);
    expect_number("is_under", cgroup_is_under(word_text(0), given_text("top", SLICE(""))));
}

static void check_cgroup_path(void)
{
    struct slice path = word_text(0);
    struct slice rest;
    expect_number("is_whole", cgroup_path_parse(path, &rest, &error) == 0);
    expect_text("parent", cgroup_path_parent(path));
    bool is_within = cgroup_path_is_within(path, given_text("top", SLICE("")), &rest);
    expect_text("below", is_within ? rest : SLICE("no"));
}

static void check_keyed(void)
{
    struct keyed_value item;
    int result;
    for (size_t at = 0; (result = keyed_value_next(word_text(0), &at, &item, &error)) > 0;)
        say("%s=%" PRIu64, scene_string(item.key), item.value);
    expect_result(result, &error);
}

static void check_cpu_times(void)
{
    struct cpu_times times;
    int result;
    for (size_t at = 0; (result = cpu_times_next(word_text(0), &at, &times, &error)) > 0;)
        say("%" PRIu32 ":%u", times.cpu, times.columns);
    expect_result(result, &error);
}

static void check_loadavg(void)
{
    struct proc_loadavg load = {0};
    int result = loadavg_parse(word_text(0), &load, &error);
    say("%" PRIu64 " %" PRId32, load.tasks, load.last_pid);
    expect_result(result, &error);
}

static void check_time_in_state(void)
{
    struct time_in_state_position position = {0};
    struct time_in_state_entry entry;
    int result;
    while ((result = time_in_state_next(word_text(0), &position, &entry, &error)) > 0)
        say("%" PRIu32 ":%" PRIu32 ":%" PRIu64, entry.policy, entry.khz, entry.ticks);
    expect_result(result, &error);
    expect_number("has_frequency",
                  frequency_list_next(word_text(0), &(size_t){0}, &entry.khz, &error) > 0);
}

static void check_mount(void)
{
    struct mount_line mount = {0};
    int result = mountinfo_next(word_text(0), &(size_t){0}, &mount, &error);
    char point[64];
    assert_true(mount.point.size <= sizeof point);
    say("%" PRIu32 ":%" PRIu32 " %s %s %s", mount.major, mount.minor,
        scene_string((struct slice){point, mount_path_unescape(mount.point, point)}),
        scene_string(mount.type), scene_string(mount.options));
    expect_result(result, &error);
}

static void check_open_file(void)
{
    struct open_file file = {0};
    int result = open_file_parse(word_text(0), &file, &error);
    say("%" PRId64 " %" PRIu64 " %" PRIu64, file.allocated_bytes, file.device, file.inode);
    expect_result(result, &error);
}

const struct verb proc_file_verbs[] = {
    {"status", check_status},
    {"stat", check_stat},
    {"smaps", check_smaps},
    {"fdinfo", check_fdinfo},
    {"io", check_io},
    {"cmdline", check_cmdline},
    {"comm", check_comm},
    {"number", check_number},
    {"cgroup", check_cgroup},
    {"cgroup_path", check_cgroup_path},
    {"keyed", check_keyed},
    {"cpu_times", check_cpu_times},
    {"loadavg", check_loadavg},
    {"time_in_state", check_time_in_state},
    {"mount", check_mount},
    {"open_file", check_open_file},
    {0},
};
