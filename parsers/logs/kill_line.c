#include "parsers/logs/kill_line.h"

#include "parsers/logs/oom_figures.h"
#include "parsers/logs/oom_tasks.h"
#include "parsers/logs/scan.h"

#define COMM_BYTES 15
#define MOST_PREFIX_WORDS 48 // so that the time for a line grows no faster than its length

const char *const kill_line_clues[] = {
    "oom-killer",        "oom-kill:c",        "illed process", "ill process",     "oom_reaper",
    "a result of limit", "memory: usage",     "cgroup stats",  "active_anon:",    " total_vm ",
    "oom_score_adj",     ", oom_adj ",        "Killing '",     "sigkill to",      "killinfo:",
    "sending SIG",       "Killing process",   "due to memory", "oomd killed",     "the OOM killer",
    "Reclaim '",         "lmkd: Kill",        "killer: Kill",  "killing process", "]: Killed /",
    "due to swap",       "kernel OOM killer", "not syncing",   "'oom-kill'",
};
const size_t kill_line_clue_count = COUNT_OF(kill_line_clues);

// Each reader has the text after its row's words in `rest`, and leaves there what it does not take.
// `lead` is all that stands before them.

// The last word of a lead that ends in a blank or in ": ".
/*@ requires sound(lead);
    assigns \nothing; */
static struct slice last_word(struct cursor lead)
{
    struct cursor before;
    /*@ loop invariant sound(lead);
        loop assigns lead.end;
        loop variant lead.end; */
    while (cursor_last_char(&lead, ' '))
        continue;
    cursor_last_char(&lead, ':');
    cursor_until_last(&lead, ' ', &before);
    return cursor_rest(&lead);
}

/*@ requires sound(lead);
    assigns line->name; */
static bool read_invoked(struct cursor lead, struct kill_line *line)
{
    struct cursor prefix;
    cursor_last_char(&lead, ' ');
    if (!line->log.is_record) {
        scan_past_last(&lead, SLICE("] "), &prefix);
        scan_past_last(&lead, SLICE(": "), &prefix);
        /*@ loop invariant sound(lead);
            loop assigns lead.at;
            loop variant lead.end - lead.at; */
        while (cursor_left(&lead) > COMM_BYTES && scan_next_word(&lead))
            continue;
    }
    line->name = scan_trimmed(lead);
    return true;
}

/*@ requires sound(*rest);
    assigns rest->at, *name;
    ensures sound(*rest); */
static void read_asker_name(struct cursor *rest, struct slice *name)
{
    struct cursor before;
    if (scan_past(rest, SLICE(" Kdump: "), &before) ||
        scan_past(rest, SLICE(" Not tainted"), &before) ||
        scan_past(rest, SLICE(" Tainted: "), &before))
        *name = scan_trimmed(before);
}

// "3 [UID: 0 ]PID: 879 Comm: NAME Not tainted", or in Linux 2.6 "879, comm: NAME Not tainted".
/*@ requires sound(*rest);
    assigns rest->at, line->pid, line->name;
    ensures sound(*rest); */
static bool read_asker(struct cursor *rest, struct kill_line *line)
{
    struct cursor before;
    scan_past(rest, SLICE(" PID: "), &before);
    if (!scan_pid(rest, &line->pid) ||
        !(scan_words(rest, SLICE(" Comm: ")) || scan_words(rest, SLICE(", comm: "))))
        return false;
    read_asker_name(rest, &line->name);
    return true;
}

/*@ requires sound(*rest);
    assigns rest->at, line->victim_cgroup, line->cgroup;
    ensures sound(*rest) && (\result ==> readable(line->cgroup)); */
static bool read_limit_of(struct cursor *rest, struct kill_line *line)
{
    struct cursor victim;
    if (!scan_past(rest, SLICE(" killed as a result of limit of "), &victim))
        return false;
    line->victim_cgroup = scan_trimmed(victim);
    line->cgroup = scan_trimmed(*rest);
    return true;
}

/*@ requires sound(text);
    assigns *path;
    ensures \result ==> within(*path, text); */
static bool find_stats_path(struct cursor text, struct cursor *path)
{
    return scan_past(&text, SLICE(": cache:"), path) || scan_past(&text, SLICE(":\\x0a"), path) ||
           scan_past(&text, SLICE(":#012"), path) || cursor_until_last(&text, ':', path);
}

/*@ requires sound(*rest);
    assigns rest->at, line->cgroup;
    ensures sound(*rest) && (\result ==> readable(line->cgroup)); */
static bool read_stats_for(struct cursor *rest, struct kill_line *line)
{
    struct cursor path;
    if (!find_stats_path(*rest, &path))
        return false;
    line->cgroup = scan_trimmed(path);
    rest->at = path.end;
    return cursor_char(rest, ':');
}

// A field that is not followed by the next one may have been cut, and is left out.
/*@ requires sound(*rest) && readable(key) && readable(next_key);
    assigns rest->at;
    ensures sound(*rest) && readable(\result); */
static struct slice read_field(struct cursor *rest, struct slice key, struct slice next_key)
{
    struct cursor part;
    if (!scan_past(rest, key, &part) || !scan_past(rest, next_key, &part))
        return (struct slice){0};
    return cursor_rest(&part);
}

// Moves to the victim's name.
/*@ requires sound(*rest);
    assigns rest->at, line->victim_cgroup;
    ensures sound(*rest); */
static bool read_summary_cgroup(struct cursor *rest, struct kill_line *line)
{
    struct cursor ahead = *rest;
    struct cursor part;
    if (!scan_past(&ahead, SLICE(",task_memcg="), &part) ||
        !scan_past_last(&ahead, SLICE(",task="), &part))
        return scan_past(rest, SLICE(",task="), &part);
    line->victim_cgroup = cursor_rest(&part);
    rest->at = ahead.at;
    return true;
}

/*@ requires sound(rest);
    assigns line->pid, line->name; */
static void read_summary_task(struct cursor rest, struct kill_line *line)
{
    struct cursor name;
    int32_t pid;
    if (scan_past_last(&rest, SLICE(",pid="), &name) && scan_pid(&rest, &pid) &&
        cursor_char(&rest, ',')) {
        line->pid = pid;
        line->name = cursor_rest(&name);
    }
}

/*@ requires sound(rest);
    assigns line->cpuset, line->cgroup, line->victim_cgroup, line->pid, line->name;
    ensures readable(line->cgroup); */
static bool read_summary(struct cursor rest, struct kill_line *line)
{
    line->cpuset = read_field(&rest, SLICE(",cpuset="), SLICE(",mems_allowed="));
    struct cursor ahead = rest;
    line->cgroup = read_field(&ahead, SLICE(",oom_memcg="), SLICE(",task_memcg="));
    if (read_summary_cgroup(&rest, line))
        read_summary_task(rest, line);
    return true;
}

// RHEL 5 and 6 put ", UID N," after a victim's pid.
/*@ requires sound(*rest);
    assigns rest->at;
    ensures sound(*rest); */
static void skip_uid(struct cursor *rest)
{
    uint64_t uid;
    if (scan_words(rest, SLICE(", UID ")) && cursor_unsigned(rest, UINT32_MAX, &uid))
        cursor_char(rest, ',');
}

// "NAME)". A line that is cut in it has no name.
/*@ requires sound(*rest);
    assigns rest->at, *name;
    ensures sound(*rest); */
static void read_victim_name(struct cursor *rest, struct slice *name)
{
    struct cursor ahead = *rest;
    struct cursor before;
    if (scan_past(&ahead, SLICE(") total-vm:"), &before) ||
        cursor_until_last(&ahead, ')', &before)) {
        *name = cursor_rest(&before);
        rest->at = before.end;
        cursor_char(rest, ')');
    } else {
        rest->at = rest->end;
    }
}

/*@ requires sound(lead);
    assigns line->says_cgroup, line->says_why; */
static void read_why(struct cursor lead, struct kill_line *line)
{
    line->says_cgroup = scan_has(lead, SLICE("cgroup out of memory"));
    line->says_why = scan_has(lead, SLICE("ut of memory")) ||
                     scan_has(lead, SLICE("ut of Memory")) ||
                     scan_has(lead, SLICE("No available memory"));
}

// "PID (NAME)"
/*@ requires sound(lead) && sound(*rest);
    assigns rest->at, line->pid, line->name, line->says_cgroup, line->says_why;
    ensures sound(*rest); */
static bool read_victim(struct cursor lead, struct cursor *rest, struct kill_line *line)
{
    if (!scan_pid(rest, &line->pid) || line->pid == 0)
        return false;
    skip_uid(rest);
    if (!scan_words(rest, SLICE(" (")))
        return false;
    read_victim_name(rest, &line->name);
    read_why(lead, line);
    return true;
}

/*@ requires sound(lead) && sound(*rest);
    assigns rest->at, line->pid, line->name, line->says_cgroup, line->says_why;
    ensures sound(*rest); */
static bool read_chosen(struct cursor lead, struct cursor *rest, struct kill_line *line)
{
    return read_victim(lead, rest, line) && (line->says_why || scan_has(*rest, SLICE(" score ")));
}

/*@ requires sound(*rest);
    assigns rest->at, line->victim_cgroup;
    ensures sound(*rest); */
static bool read_group(struct cursor *rest, struct kill_line *line)
{
    struct cursor path;
    if (!scan_past(rest, SLICE(" are going to be killed due to memory.oom.group"), &path))
        return false;
    line->victim_cgroup = cursor_rest(&path);
    return true;
}

// "PID)[ (tgid N)]". The second, where given, is the process.
/*@ requires sound(*rest);
    assigns rest->at, *pid;
    ensures sound(*rest); */
static bool scan_pid_or_tgid(struct cursor *rest, int32_t *pid)
{
    return scan_pid(rest, pid) && cursor_char(rest, ')') &&
           (!scan_words(rest, SLICE(" (tgid ")) || scan_pid(rest, pid));
}

// "NAME' (PID)[ (tgid N)], [uid N, ]adj N..."
/*@ requires sound(*rest);
    assigns rest->at, line->pid, line->name;
    ensures sound(*rest); */
static bool read_low_memory(struct cursor *rest, struct kill_line *line)
{
    struct cursor name;
    if (!scan_past(rest, SLICE("' ("), &name))
        return false;
    line->name = cursor_rest(&name);
    return scan_pid_or_tgid(rest, &line->pid) &&
           (scan_has(*rest, SLICE("adj ")) || scan_has(*rest, SLICE(", uid ")));
}

/*@ requires sound(lead) && sound(*rest);
    assigns rest->at, line->pid, line->name, line->says_cgroup, line->says_why;
    ensures sound(*rest); */
static bool read_sigkill(struct cursor lead, struct cursor *rest, struct kill_line *line)
{
    return read_victim(lead, rest, line) && scan_words(rest, SLICE(", adj "));
}

/*@ requires sound(*rest);
    assigns rest->at, line->pid;
    ensures sound(*rest); */
static bool read_killinfo(struct cursor *rest, struct kill_line *line)
{
    return scan_pid(rest, &line->pid) && cursor_char(rest, ',');
}

// `NAME"[ with signal N]: `. JSON escapes the quotes.
/*@ requires sound(*rest);
    assigns rest->at, *name;
    ensures sound(*rest); */
static bool read_quoted_name(struct cursor *rest, struct slice *name)
{
    struct cursor before;
    if (!scan_past(rest, SLICE("\": "), &before) &&
        !(scan_past(rest, SLICE("\" with signal "), &before) && scan_next_word(rest)))
        return false;
    cursor_last_char(&before, '\\');
    *name = cursor_rest(&before);
    return true;
}

// From 1.3: `PID [uid N ]"NAME"[ with signal N]: badness N`, later with oom_score.
/*@ requires sound(*rest);
    assigns rest->at, line->pid, line->name;
    ensures sound(*rest); */
static bool read_sending(struct cursor *rest, struct kill_line *line)
{
    struct cursor before;
    return scan_pid(rest, &line->pid) && cursor_until(rest, '"', &before) &&
           read_quoted_name(rest, &line->name) &&
           (scan_words(rest, SLICE("badness ")) || scan_words(rest, SLICE("oom_score ")));
}

// " PID NAME", which is also what systemd says when it stops a unit.
/*@ requires sound(lead) && sound(*rest);
    assigns rest->at, line->pid, line->name;
    ensures sound(*rest); */
static bool read_pid_and_name(struct cursor lead, struct cursor *rest, struct kill_line *line)
{
    if (!scan_has(lead, SLICE("earlyoom")) || !cursor_blanks(rest) || !scan_pid(rest, &line->pid) ||
        scan_has(*rest, SLICE(") with signal")))
        return false;
    line->name = scan_trimmed(*rest);
    return true;
}

/*@ requires sound(name) && sound(*rest);
    assigns rest->at, line->pid, line->name;
    ensures sound(*rest); */
static bool read_pid_after(struct cursor name, struct cursor *rest, struct kill_line *line)
{
    line->name = cursor_rest(&name);
    return scan_pid(rest, &line->pid) && scan_has(*rest, SLICE("badness"));
}

// Before 1.3: " 'NAME' with signal N, pid: PID", ": NAME, pid: PID" or " PID NAME".
/*@ requires sound(lead) && sound(*rest);
    assigns rest->at, line->pid, line->name;
    ensures sound(*rest); */
static bool read_old_earlyoom(struct cursor lead, struct cursor *rest, struct kill_line *line)
{
    struct cursor name;
    struct cursor before;
    if (scan_words(rest, SLICE(" '")))
        return scan_past(rest, SLICE("' with signal "), &name) &&
               scan_past(rest, SLICE(", pid: "), &before) && read_pid_after(name, rest, line);
    if (scan_words(rest, SLICE(": ")) && scan_past(rest, SLICE(", pid: "), &name))
        return read_pid_after(name, rest, line);
    return read_pid_and_name(lead, rest, line);
}

/*@ requires sound(reason);
    assigns \nothing; */
static bool is_oomd_reason(struct cursor reason)
{
    return cursor_literal(&reason, SLICE("memory ")) ||
           cursor_literal(&reason, SLICE("swap used "));
}

/*@ requires sound(*rest);
    assigns rest->at, *path;
    ensures sound(*rest) && (\result ==> sound(*path)); */
static bool scan_to_reason(struct cursor *rest, struct cursor *path)
{
    return scan_past(rest, SLICE(" for killing due to "), path) ||
           scan_past(rest, SLICE(" due to "), path);
}

// Moves to the reason. A pager may have cut the line anywhere after the path.
/*@ requires sound(lead) && sound(*rest);
    assigns rest->at, *path;
    ensures sound(*rest) && (\result ==> sound(*path)); */
static bool scan_oomd_path(struct cursor lead, struct cursor *rest, struct cursor *path)
{
    bool has_reason = scan_to_reason(rest, path);
    if (has_reason && is_oomd_reason(*rest))
        return true;
    if (!scan_has(lead, SLICE("systemd-oomd[")) || !(has_reason || cursor_until(rest, ' ', path)))
        return false;
    rest->at = rest->end;
    return true;
}

/*@ requires sound(reason) && readable(line->cgroup);
    assigns line->cgroup;
    ensures readable(line->cgroup); */
static void read_pressed_cgroup(struct cursor reason, struct kill_line *line)
{
    struct cursor path;
    if (scan_words(&reason, SLICE("memory pressure for ")) &&
        scan_past(&reason, SLICE(" being "), &path))
        line->cgroup = cursor_rest(&path);
}

/*@ requires sound(lead) && sound(*rest) && readable(line->cgroup);
    assigns rest->at, line->victim_cgroup, line->name, line->cgroup;
    ensures sound(*rest) && readable(line->cgroup); */
static bool read_oomd(struct cursor lead, struct cursor *rest, struct kill_line *line)
{
    struct cursor path;
    struct cursor before;
    if (cursor_peek(rest) != '/' || !scan_oomd_path(lead, rest, &path))
        return false;
    line->victim_cgroup = cursor_rest(&path);
    cursor_until_last(&path, '/', &before);
    line->name = cursor_rest(&path);
    read_pressed_cgroup(*rest, line);
    return true;
}

/*@ requires sound(lead) && sound(rest);
    assigns line->name; */
static bool read_unit(struct cursor lead, struct cursor rest, struct kill_line *line)
{
    line->name = last_word(lead);
    return line->name.size > 0 &&
           (scan_has(rest, SLICE("in this unit")) || scan_has(rest, SLICE("by the OOM killer")));
}

/*@ requires sound(*rest) && lead.end <= rest->end;
    assigns rest->at;
    ensures sound(*rest); */
static bool read_to_free(struct cursor lead, struct cursor *rest)
{
    uint64_t kb;
    bool has_size = scan_kb(rest, &kb);
    rest->at = lead.end;
    return has_size;
}

// The proof cannot follow a pointer to a function.
enum reader {
    READ_NOTHING, // leaves the whole message
    READ_INVOKED,
    READ_ASKER,
    READ_LIMIT_OF,
    READ_STATS_FOR,
    READ_SUMMARY,
    READ_CHOSEN,
    READ_VICTIM,
    READ_GROUP,
    READ_LOW_MEMORY,
    READ_SIGKILL,
    READ_TO_FREE,
    READ_KILLINFO,
    READ_SENDING,
    READ_OLD_EARLYOOM,
    READ_OOMD,
    READ_UNIT,
};

/*@ requires sound(lead) && sound(*rest) && lead.end <= rest->end;
    requires line->cgroup.size == 0;
    assigns rest->at, *line;
    ensures \result ==> sound(*rest) && readable(line->cgroup); */
static bool read_with(enum reader reader, struct cursor lead, struct cursor *rest,
                      struct kill_line *line)
{
    switch (reader) {
    case READ_NOTHING:
        rest->at = lead.end;
        return true;
    case READ_INVOKED:
        return read_invoked(lead, line);
    case READ_ASKER:
        return read_asker(rest, line);
    case READ_LIMIT_OF:
        return read_limit_of(rest, line);
    case READ_STATS_FOR:
        return read_stats_for(rest, line);
    case READ_SUMMARY:
        return read_summary(*rest, line);
    case READ_CHOSEN:
        return read_chosen(lead, rest, line);
    case READ_VICTIM:
        return read_victim(lead, rest, line);
    case READ_GROUP:
        return read_group(rest, line);
    case READ_LOW_MEMORY:
        return read_low_memory(rest, line);
    case READ_SIGKILL:
        return read_sigkill(lead, rest, line);
    case READ_TO_FREE:
        return read_to_free(lead, rest);
    case READ_KILLINFO:
        return read_killinfo(rest, line);
    case READ_SENDING:
        return read_sending(rest, line);
    case READ_OLD_EARLYOOM:
        return read_old_earlyoom(lead, rest, line);
    case READ_OOMD:
        return read_oomd(lead, rest, line);
    case READ_UNIT:
        return read_unit(lead, *rest, line);
    }
    return false;
}

static const struct {
    char words[64];
    enum kill_line_kind kind;
    enum reader reader;
} shapes[] = {
    {"invoked oom-killer:", KILL_LINE_INVOKED, READ_INVOKED},
    {"oom-killer: gfp_mask=", KILL_LINE_INVOKED, READ_NOTHING},
    {"CPU: ", KILL_LINE_ASKER, READ_ASKER},
    {"Pid: ", KILL_LINE_ASKER, READ_ASKER},
    {"Task in ", KILL_LINE_LIMIT_OF, READ_LIMIT_OF},
    {"memory: usage ", KILL_LINE_USAGE, READ_NOTHING},
    {"memory+swap: usage ", KILL_LINE_USAGE, READ_NOTHING},
    {"kmem: usage ", KILL_LINE_USAGE, READ_NOTHING},
    {"swap: usage ", KILL_LINE_USAGE, READ_NOTHING},
    {"Memory cgroup stats for ", KILL_LINE_STATS_FOR, READ_STATS_FOR},
    {"oom-kill:constraint=", KILL_LINE_SUMMARY, READ_SUMMARY},
    {"Kill process ", KILL_LINE_CHOSEN, READ_CHOSEN},
    {"kill process ", KILL_LINE_CHOSEN, READ_CHOSEN},
    {"Killed process ", KILL_LINE_KILLED, READ_VICTIM},
    {"OOM killed process ", KILL_LINE_KILLED, READ_VICTIM},
    {"total-vm:", KILL_LINE_SIZES, READ_NOTHING},
    {"anon-rss:", KILL_LINE_SIZES, READ_NOTHING},
    {"file-rss:", KILL_LINE_SIZES, READ_NOTHING},
    {"shmem-rss:", KILL_LINE_SIZES, READ_NOTHING},
    {"Tasks in ", KILL_LINE_GROUP, READ_GROUP},
    {"Out of memory and no killable processes", KILL_LINE_SPARED, READ_NOTHING},
    {"Kernel panic - not syncing: Out of memory", KILL_LINE_PANIC, READ_NOTHING},
    {"Kernel panic - not syncing: System is deadlocked on memory", KILL_LINE_PANIC, READ_NOTHING},
    {"OOM victim ", KILL_LINE_SPARED, READ_VICTIM},
    {"oom_reaper: reaped process ", KILL_LINE_REAPED, READ_VICTIM},
    {"Kill '", KILL_LINE_LOW_MEMORY, READ_LOW_MEMORY},
    {"Killing '", KILL_LINE_LOW_MEMORY, READ_LOW_MEMORY},
    {"Reclaim '", KILL_LINE_LOW_MEMORY, READ_LOW_MEMORY}, // Samsung's lmkd
    {"send sigkill to ", KILL_LINE_LOW_MEMORY, READ_SIGKILL},
    {"to free ", KILL_LINE_TO_FREE, READ_TO_FREE},
    {"killinfo: [", KILL_LINE_KILLINFO, READ_KILLINFO},
    {"sending SIGTERM to process ", KILL_LINE_EARLYOOM, READ_SENDING},
    {"sending SIGKILL to process ", KILL_LINE_EARLYOOM, READ_SENDING},
    {"killing process ", KILL_LINE_EARLYOOM, READ_SENDING},
    {"Killing process", KILL_LINE_EARLYOOM, READ_OLD_EARLYOOM},
    {"dryrun, not actually sending", KILL_LINE_NOT_SENT, READ_NOTHING},
    {"kill failed: Operation not permitted", KILL_LINE_NOT_SENT, READ_NOTHING},
    {"kill failed: No such process", KILL_LINE_NOT_SENT, READ_NOTHING},
    {"Killed ", KILL_LINE_OOMD, READ_OOMD},
    {"Marked ", KILL_LINE_OOMD, READ_OOMD},
    {"systemd-oomd killed ", KILL_LINE_OOMD_UNIT, READ_UNIT},
    {"A process of this unit has been killed", KILL_LINE_OOM_UNIT, READ_UNIT},
    {"The kernel OOM killer killed some", KILL_LINE_OOM_UNIT, READ_UNIT},
};

enum {
    SHAPE_COUNT = COUNT_OF(shapes)
};

/*@ requires sound(at);
    assigns *line;
    ensures \result ==> sound(line->rest) && readable(line->cgroup); */
static bool read_task(struct cursor at, struct kill_line *line)
{
    struct oom_columns columns = {0};
    struct oom_task task;
    if (!oom_task_parse(at, &columns, 0, &task))
        return false;
    *line = (struct kill_line){KILL_LINE_TASK, .rest = at, .pid = task.pid, .name = task.name};
    return true;
}

/*@ requires sound(at);
    assigns *line;
    ensures \result ==> sound(line->rest) && readable(line->cgroup); */
static bool read_figures(struct cursor at, struct kill_line *line)
{
    struct cursor ahead = at;
    struct oom_figure figure;
    struct oom_columns columns;
    enum kill_line_kind kind;
    if (oom_figure_scan(&ahead, &figure))
        kind = figure.of_cgroup ? KILL_LINE_STATS : KILL_LINE_MEM_INFO;
    else if (oom_columns_parse(at, &columns))
        kind = KILL_LINE_COLUMNS;
    else
        return read_task(at, line);
    *line = (struct kill_line){kind, .rest = at};
    return true;
}

/*@ requires sound(log->text) && advanced(log->text, at) && row < SHAPE_COUNT;
    assigns *line;
    ensures \result ==> sound(line->rest) && readable(line->cgroup); */
static bool read_shape(size_t row, const struct log_line *log, struct cursor at,
                       struct kill_line *line)
{
    struct cursor lead = {at.data, log->text.at, at.at};
    if (!scan_words(&at, SLICE_IN(shapes[row].words)))
        return false;
    *line = (struct kill_line){shapes[row].kind, .log = *log};
    if (!read_with(shapes[row].reader, lead, &at, line))
        return false;
    line->rest = at;
    return true;
}

// Reads a message that starts at `at`. The caller sets the line's `log`.
/*@ requires sound(log->text) && advanced(log->text, at);
    assigns *line;
    ensures \result ==> sound(line->rest) && readable(line->cgroup); */
static bool read_at(const struct log_line *log, struct cursor at, struct kill_line *line)
{
    int first = cursor_peek(&at);
    /*@ loop invariant row <= SHAPE_COUNT;
        loop assigns row, *line;
        loop variant SHAPE_COUNT - row; */
    for (size_t row = 0; row < SHAPE_COUNT; row++)
        if (first == shapes[row].words[0] && read_shape(row, log, at, line))
            return true;
    return read_figures(at, line);
}

// The kernel also logs text that others choose, such as a device's name. Where the start of its
// message is known, a kill is not looked for in the middle.
/*@ requires sound(lead);
    assigns \nothing; */
static bool is_believable(const struct kill_line *line, struct cursor lead)
{
    bool names_victim = line->pid > 0 && line->kind != KILL_LINE_ASKER;
    if (line->log.origin == ORIGIN_PROGRAM)
        return !kill_line_is_of_oom_report(line->kind);
    if (line->log.is_record && line->log.origin == ORIGIN_KERNEL && names_victim)
        return cursor_at_end(&lead) || scan_words(&lead, SLICE("Out of memory")) ||
               scan_words(&lead, SLICE("Memory cgroup out of memory")) ||
               scan_words(&lead, SLICE("lowmemorykiller: "));
    return true;
}

bool kill_line_is_hinted(struct cursor line)
{
    return scan_has(line, SLICE("result 'oom-kill'")) ||
           (scan_has(line, SLICE("illed process")) &&
            (scan_has(line, SLICE("ut of memory")) || scan_has(line, SLICE("total-vm"))));
}

bool kill_line_parse(struct cursor line, struct kill_line *out)
{
    struct log_line log = log_line_open(line);
    struct cursor at = log.text;
    struct kill_line found;
    /*@ loop invariant advanced(log.text, at) && 1 <= words <= MOST_PREFIX_WORDS;
        loop assigns words, at.at, found;
        loop variant MOST_PREFIX_WORDS - words; */
    for (int words = 1; !read_at(&log, at, &found); words++)
        if (words == MOST_PREFIX_WORDS || !scan_next_word(&at))
            return false;
    log_line_read_prefix(&log, at.at);
    found.log = log;
    if (!is_believable(&found, (struct cursor){at.data, log.text.at, at.at}))
        return false;
    *out = found;
    return true;
}
