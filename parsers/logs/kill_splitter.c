#include "parsers/logs/kill_splitter.h"

#include "parsers/logs/scan.h"

// Between two lines of one report. `dmesg -H` gives only minutes.
#define MOST_GAP_S 10
#define MOST_GAP_BY_CLOCK_S 60

/*@ assigns \nothing; */
static bool is_of_cgroup(const struct kill_line *line)
{
    return line->says_cgroup || line->kind == KILL_LINE_USAGE ||
           (kill_line_is_of_oom_report(line->kind) && line->cgroup.size > 0);
}

/*@ requires sound(line->rest);
    assigns \nothing; */
static bool is_of_machine(const struct kill_line *line)
{
    return (line->says_why && !line->says_cgroup) ||
           (line->kind == KILL_LINE_SUMMARY && scan_has(line->rest, SLICE(",global_oom,")));
}

/*@ assigns \nothing; */
static enum line_role continues_if(bool condition)
{
    return condition ? LINE_CONTINUES : LINE_IGNORED;
}

/*@ requires sound(line->rest);
    assigns \nothing; */
static bool is_of_other_report(const struct kill_splitter *splitter, const struct kill_line *line)
{
    return (splitter->reached == KILL_LINE_SUMMARY && splitter->victim > 0 &&
            splitter->victim != line->pid) ||
           (splitter->is_of_cgroup && is_of_machine(line)) ||
           (splitter->is_of_machine && is_of_cgroup(line));
}

// The kernel prints ten reports in five seconds at most, and then only kills. Such a kill must not
// take the cgroup and the table of the report before it.
/*@ requires sound(line->rest);
    assigns \nothing; */
static enum line_role place_kill(const struct kill_splitter *splitter, const struct kill_line *line)
{
    if (splitter->is_open && splitter->is_group)
        return LINE_CONTINUES;
    if (splitter->is_open && splitter->reached < line->kind && !is_of_other_report(splitter, line))
        return LINE_CONTINUES;
    // Any program may say that it killed a process.
    bool is_of_oom = line->says_why || scan_has(line->rest, SLICE("kB")) ||
                     line->log.origin == ORIGIN_KERNEL || line->kind == KILL_LINE_CHOSEN;
    return is_of_oom ? LINE_BEGINS : LINE_IGNORED;
}

// The reaper comes two seconds late, perhaps in the middle of the next report.
/*@ assigns \nothing; */
static enum line_role place_reaped(const struct kill_splitter *splitter,
                                   const struct kill_line *line)
{
    if (splitter->kernel_only)
        return LINE_IGNORED;
    if (splitter->is_open && splitter->reached < KILL_LINE_KILLED)
        return LINE_CONTINUES;
    return splitter->victim == line->pid || (splitter->is_open && splitter->is_group) ? LINE_IGNORED
                                                                                      : LINE_BEGINS;
}

/*@ assigns \nothing; */
static enum line_role place_part(const struct kill_splitter *splitter, enum kill_line_kind kind)
{
    // Figures that come after a table are of another report, which has lost its start.
    enum kill_line_kind end = kind < KILL_LINE_COLUMNS ? KILL_LINE_COLUMNS : KILL_LINE_SUMMARY;
    if (splitter->is_open && splitter->reached < end)
        return LINE_CONTINUES;
    return splitter->kernel_only && kind != KILL_LINE_SUMMARY ? LINE_IGNORED : LINE_BEGINS;
}

/*@ requires sound(line->rest);
    assigns \nothing; */
static enum line_role place(const struct kill_splitter *splitter, const struct kill_line *line)
{
    bool is_open = splitter->is_open;
    enum kill_line_kind reached = splitter->reached;
    switch (line->kind) {
    case KILL_LINE_ASKER:
        return continues_if(is_open && reached == KILL_LINE_INVOKED);
    case KILL_LINE_STATS:
        return continues_if(is_open &&
                            (reached == KILL_LINE_STATS_FOR || reached == KILL_LINE_STATS));
    case KILL_LINE_MEM_INFO:
        // Of the machine, and so no part of a cgroup's report.
        return is_open && splitter->is_of_cgroup && reached < KILL_LINE_COLUMNS
                   ? LINE_IGNORED
                   : place_part(splitter, line->kind);
    case KILL_LINE_LIMIT_OF:
    case KILL_LINE_USAGE:
    case KILL_LINE_STATS_FOR:
    case KILL_LINE_COLUMNS:
    case KILL_LINE_TASK:
    case KILL_LINE_SUMMARY:
        return place_part(splitter, line->kind);
    case KILL_LINE_CHOSEN:
    case KILL_LINE_KILLED:
        return place_kill(splitter, line);
    case KILL_LINE_SIZES:
    case KILL_LINE_GROUP:
        return continues_if(is_open && reached == KILL_LINE_KILLED);
    case KILL_LINE_SPARED:
    case KILL_LINE_PANIC:
        return continues_if(is_open && reached < KILL_LINE_KILLED);
    case KILL_LINE_REAPED:
        return place_reaped(splitter, line);
    case KILL_LINE_TO_FREE:
        return continues_if(is_open && reached == KILL_LINE_LOW_MEMORY);
    case KILL_LINE_NOT_SENT:
        return continues_if(is_open && reached == KILL_LINE_EARLYOOM);
    default:
        return LINE_BEGINS;
    }
}

/*@ requires sound(line->rest);
    assigns *splitter; */
static void advance(struct kill_splitter *splitter, const struct kill_line *line, bool begins)
{
    if (begins)
        *splitter = (struct kill_splitter){.kernel_only = splitter->kernel_only, .is_open = true};
    struct log_time time = line->log.time;
    if (time.has_uptime || time.has_epoch || time.has_clock)
        splitter->time = time;
    if (line->kind == KILL_LINE_GROUP)
        splitter->is_group = true;
    bool is_aside = line->kind == KILL_LINE_GROUP || line->kind == KILL_LINE_SIZES ||
                    (line->kind == KILL_LINE_REAPED && !begins);
    if (is_aside)
        return;
    splitter->reached = MAX(splitter->reached, line->kind);
    splitter->is_of_cgroup |= is_of_cgroup(line);
    splitter->is_of_machine |= is_of_machine(line);
    if (line->kind >= KILL_LINE_SUMMARY)
        splitter->victim = line->pid;
}

enum line_role kill_splitter_place(struct kill_splitter *splitter, const struct kill_line *line)
{
    if (splitter->kernel_only && line->log.origin != ORIGIN_KERNEL)
        return LINE_IGNORED;
    // A long table can stall on a slow console.
    bool is_in_table = line->kind == KILL_LINE_TASK && splitter->reached == KILL_LINE_TASK;
    uint64_t gap_s = line->log.time.has_uptime && !is_in_table ? MOST_GAP_S : MOST_GAP_BY_CLOCK_S;
    if (log_times_are_apart(&splitter->time, &line->log.time, gap_s))
        splitter->is_open = false;
    enum line_role role = place(splitter, line);
    if (role != LINE_IGNORED)
        advance(splitter, line, role == LINE_BEGINS);
    return role;
}

enum line_role kill_splitter_take(struct kill_splitter *splitter, struct slice text,
                                  struct kill_line *line)
{
    struct cursor rest = cursor_of(text);
    struct cursor first;
    return cursor_line(&rest, &first) && kill_line_parse(first, line)
               ? kill_splitter_place(splitter, line)
               : LINE_IGNORED;
}
