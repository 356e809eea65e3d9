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

// Each reader has the text after its row's words in `line->rest`, and leaves there what it does not
// take. `lead` is all that stands before them.

// The last word of a lead that ends in a blank or in ": ".
static struct slice last_word(struct cursor lead)
{
    struct cursor before;
    while (cursor_last_char(&lead, ' '))
        continue;
    cursor_last_char(&lead, ':');
    cursor_until_last(&lead, ' ', &before);
    return cursor_rest(&lead);
}

static bool read_invoked(struct cursor lead, struct kill_line *line)
{
    struct cursor prefix;
    cursor_last_char(&lead, ' ');
    if (!line->log.is_record) {
        scan_past_last(&lead, SLICE("] "), &prefix);
        scan_past_last(&lead, SLICE(": "), &prefix);
        while (cursor_left(&lead) > COMM_BYTES && scan_next_word(&lead))
            continue;
    }
    line->name = scan_trimmed(lead);
    return true;
}

// "3 [UID: 0 ]PID: 879 Comm: NAME Not tainted", or in Linux 2.6 "879, comm: NAME Not tainted".
static bool read_asker(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor *rest = &line->rest;
    struct cursor name;
    scan_past(rest, SLICE(" PID: "), &name);
    if (!scan_pid(rest, &line->pid) ||
        !(scan_words(rest, SLICE(" Comm: ")) || scan_words(rest, SLICE(", comm: "))))
        return false;
    if (!scan_past(rest, SLICE(" Kdump: "), &name) &&
        !scan_past(rest, SLICE(" Not tainted"), &name) &&
        !scan_past(rest, SLICE(" Tainted: "), &name))
        return true;
    line->name = scan_trimmed(name);
    return true;
}

static bool read_limit_of(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor victim;
    if (!scan_past(&line->rest, SLICE(" killed as a result of limit of "), &victim))
        return false;
    line->victim_cgroup = scan_trimmed(victim);
    line->cgroup = scan_trimmed(line->rest);
    return true;
}

static bool read_stats_for(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor figures = line->rest;
    struct cursor path;
    if (!scan_past(&figures, SLICE(": cache:"), &path) &&
        !scan_past(&figures, SLICE(":\\x0a"), &path) &&
        !scan_past(&figures, SLICE(":#012"), &path) && !cursor_until_last(&figures, ':', &path))
        return false;
    line->cgroup = scan_trimmed(path);
    line->rest.at = path.end + 1;
    return true;
}

// A field that is not followed by the next one may have been cut, and is left out.
static bool read_summary(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor rest = line->rest;
    struct cursor part;
    if (scan_past(&rest, SLICE(",cpuset="), &part) &&
        scan_past(&rest, SLICE(",mems_allowed="), &part))
        line->cpuset = cursor_rest(&part);
    struct cursor ahead = rest;
    if (scan_past(&ahead, SLICE(",oom_memcg="), &part) &&
        scan_past(&ahead, SLICE(",task_memcg="), &part))
        line->cgroup = cursor_rest(&part);
    ahead = rest;
    if (scan_past(&ahead, SLICE(",task_memcg="), &part) &&
        scan_past_last(&ahead, SLICE(",task="), &part)) {
        line->victim_cgroup = cursor_rest(&part);
        rest = ahead;
    } else if (!scan_past(&rest, SLICE(",task="), &part)) {
        return true;
    }
    int32_t pid;
    if (scan_past_last(&rest, SLICE(",pid="), &part) && scan_pid(&rest, &pid) &&
        cursor_char(&rest, ',')) {
        line->pid = pid;
        line->name = cursor_rest(&part);
    }
    return true;
}

// "PID (NAME)", or RHEL 5 and 6's "PID, UID N, (NAME)". A line that is cut in NAME has only the
// pid.
static bool read_victim(struct cursor lead, struct kill_line *line)
{
    struct cursor *rest = &line->rest;
    struct cursor name;
    uint64_t uid;
    if (!scan_pid(rest, &line->pid) || line->pid == 0)
        return false;
    if (scan_words(rest, SLICE(", UID ")) && cursor_unsigned(rest, UINT32_MAX, &uid))
        cursor_char(rest, ',');
    if (!scan_words(rest, SLICE(" (")))
        return false;
    struct cursor ahead = *rest;
    if (scan_past(&ahead, SLICE(") total-vm:"), &name) || cursor_until_last(&ahead, ')', &name)) {
        line->name = cursor_rest(&name);
        rest->at = name.end + 1;
    } else {
        rest->at = rest->end;
    }
    line->says_cgroup = scan_has(lead, SLICE("cgroup out of memory"));
    line->says_why = scan_has(lead, SLICE("ut of memory")) ||
                     scan_has(lead, SLICE("ut of Memory")) ||
                     scan_has(lead, SLICE("No available memory"));
    return true;
}

static bool read_chosen(struct cursor lead, struct kill_line *line)
{
    return read_victim(lead, line) && (line->says_why || scan_has(line->rest, SLICE(" score ")));
}

static bool read_group(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor path;
    if (!scan_past(&line->rest, SLICE(" are going to be killed due to memory.oom.group"), &path))
        return false;
    line->victim_cgroup = cursor_rest(&path);
    return true;
}

// "NAME' (PID)[ (tgid N)], [uid N, ]adj N..."
static bool read_low_memory(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor *rest = &line->rest;
    struct cursor name;
    if (!scan_past(rest, SLICE("' ("), &name) || !scan_pid(rest, &line->pid) ||
        !cursor_char(rest, ')'))
        return false;
    line->name = cursor_rest(&name);
    if (scan_words(rest, SLICE(" (tgid ")) && !scan_pid(rest, &line->pid))
        return false;
    return scan_has(*rest, SLICE("adj ")) || scan_has(*rest, SLICE(", uid "));
}

static bool read_sigkill(struct cursor lead, struct kill_line *line)
{
    return read_victim(lead, line) && scan_words(&line->rest, SLICE(", adj "));
}

static bool read_killinfo(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    return scan_pid(&line->rest, &line->pid) && cursor_char(&line->rest, ',');
}

// From 1.3: `PID [uid N ]"NAME"[ with signal N]: badness N`, later with oom_score. JSON escapes the
// quotes.
static bool read_sending(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    struct cursor *rest = &line->rest;
    struct cursor name;
    if (!scan_pid(rest, &line->pid) || !cursor_until(rest, '"', &name) ||
        !(scan_past(rest, SLICE("\": "), &name) ||
          (scan_past(rest, SLICE("\" with signal "), &name) && scan_next_word(rest))))
        return false;
    cursor_last_char(&name, '\\');
    line->name = cursor_rest(&name);
    return scan_words(rest, SLICE("badness ")) || scan_words(rest, SLICE("oom_score "));
}

// Before 1.3: " 'NAME' with signal N, pid: PID", ": NAME, pid: PID" or " PID NAME". The last is
// also what systemd says when it stops a unit.
static bool read_old_earlyoom(struct cursor lead, struct kill_line *line)
{
    struct cursor *rest = &line->rest;
    struct cursor name;
    struct cursor before;
    if (scan_words(rest, SLICE(" '"))) {
        if (!scan_past(rest, SLICE("' with signal "), &name) ||
            !scan_past(rest, SLICE(", pid: "), &before))
            return false;
    } else if (!scan_words(rest, SLICE(": ")) || !scan_past(rest, SLICE(", pid: "), &name)) {
        if (!scan_has(lead, SLICE("earlyoom")) || !cursor_blanks(rest) ||
            !scan_pid(rest, &line->pid) || scan_has(*rest, SLICE(") with signal")))
            return false;
        line->name = scan_trimmed(*rest);
        return true;
    }
    line->name = cursor_rest(&name);
    return scan_pid(rest, &line->pid) && scan_has(*rest, SLICE("badness"));
}

// The path's first slash has been read. A pager may have cut the line anywhere after the path.
static bool read_oomd(struct cursor lead, struct kill_line *line)
{
    struct cursor *rest = &line->rest;
    struct cursor path;
    rest->at--;
    bool has_reason = scan_past(rest, SLICE(" for killing due to "), &path) ||
                      scan_past(rest, SLICE(" due to "), &path);
    if (!has_reason || !(slice_starts_with(cursor_rest(rest), SLICE("memory ")) ||
                         slice_starts_with(cursor_rest(rest), SLICE("swap used ")))) {
        if (!scan_has(lead, SLICE("systemd-oomd[")) ||
            !(has_reason || cursor_until(rest, ' ', &path)))
            return false;
        rest->at = rest->end;
    }
    line->victim_cgroup = cursor_rest(&path);
    struct cursor before;
    cursor_until_last(&path, '/', &before);
    line->name = cursor_rest(&path);
    struct cursor cause = *rest;
    if (scan_words(&cause, SLICE("memory pressure for ")) &&
        scan_past(&cause, SLICE(" being "), &path))
        line->cgroup = cursor_rest(&path);
    return true;
}

static bool read_unit(struct cursor lead, struct kill_line *line)
{
    line->name = last_word(lead);
    return line->name.size > 0 && (scan_has(line->rest, SLICE("in this unit")) ||
                                   scan_has(line->rest, SLICE("by the OOM killer")));
}

static bool read_to_free(struct cursor lead, struct kill_line *line)
{
    (void)lead;
    uint64_t kb;
    struct cursor size = line->rest;
    line->rest.at = lead.end;
    return scan_kb(&size, &kb);
}

static const struct shape {
    const char *words;
    enum kill_line_kind kind;
    bool (*read)(struct cursor lead, struct kill_line *line); // NULL leaves the whole message
} shapes[] = {
    {"invoked oom-killer:", KILL_LINE_INVOKED, read_invoked},
    {"oom-killer: gfp_mask=", KILL_LINE_INVOKED, NULL},
    {"CPU: ", KILL_LINE_ASKER, read_asker},
    {"Pid: ", KILL_LINE_ASKER, read_asker},
    {"Task in ", KILL_LINE_LIMIT_OF, read_limit_of},
    {"memory: usage ", KILL_LINE_USAGE, NULL},
    {"memory+swap: usage ", KILL_LINE_USAGE, NULL},
    {"kmem: usage ", KILL_LINE_USAGE, NULL},
    {"swap: usage ", KILL_LINE_USAGE, NULL},
    {"Memory cgroup stats for ", KILL_LINE_STATS_FOR, read_stats_for},
    {"oom-kill:constraint=", KILL_LINE_SUMMARY, read_summary},
    {"Kill process ", KILL_LINE_CHOSEN, read_chosen},
    {"kill process ", KILL_LINE_CHOSEN, read_chosen},
    {"Killed process ", KILL_LINE_KILLED, read_victim},
    {"OOM killed process ", KILL_LINE_KILLED, read_victim},
    {"total-vm:", KILL_LINE_SIZES, NULL},
    {"anon-rss:", KILL_LINE_SIZES, NULL},
    {"file-rss:", KILL_LINE_SIZES, NULL},
    {"shmem-rss:", KILL_LINE_SIZES, NULL},
    {"Tasks in ", KILL_LINE_GROUP, read_group},
    {"Out of memory and no killable processes", KILL_LINE_SPARED, NULL},
    {"Kernel panic - not syncing: Out of memory", KILL_LINE_PANIC, NULL},
    {"Kernel panic - not syncing: System is deadlocked on memory", KILL_LINE_PANIC, NULL},
    {"OOM victim ", KILL_LINE_SPARED, read_victim},
    {"oom_reaper: reaped process ", KILL_LINE_REAPED, read_victim},
    {"Kill '", KILL_LINE_LOW_MEMORY, read_low_memory},
    {"Killing '", KILL_LINE_LOW_MEMORY, read_low_memory},
    {"Reclaim '", KILL_LINE_LOW_MEMORY, read_low_memory}, // Samsung's lmkd
    {"send sigkill to ", KILL_LINE_LOW_MEMORY, read_sigkill},
    {"to free ", KILL_LINE_TO_FREE, read_to_free},
    {"killinfo: [", KILL_LINE_KILLINFO, read_killinfo},
    {"sending SIGTERM to process ", KILL_LINE_EARLYOOM, read_sending},
    {"sending SIGKILL to process ", KILL_LINE_EARLYOOM, read_sending},
    {"killing process ", KILL_LINE_EARLYOOM, read_sending},
    {"Killing process", KILL_LINE_EARLYOOM, read_old_earlyoom},
    {"dryrun, not actually sending", KILL_LINE_NOT_SENT, NULL},
    {"kill failed: Operation not permitted", KILL_LINE_NOT_SENT, NULL},
    {"kill failed: No such process", KILL_LINE_NOT_SENT, NULL},
    {"Killed /", KILL_LINE_OOMD, read_oomd},
    {"Marked /", KILL_LINE_OOMD, read_oomd},
    {"systemd-oomd killed ", KILL_LINE_OOMD_UNIT, read_unit},
    {"A process of this unit has been killed", KILL_LINE_OOM_UNIT, read_unit},
    {"The kernel OOM killer killed some", KILL_LINE_OOM_UNIT, read_unit},
};

static bool read_figures(struct cursor at, struct kill_line *line)
{
    struct cursor ahead = at;
    struct oom_figure figure;
    struct oom_columns columns;
    struct oom_task task;
    if (oom_figure_scan(&ahead, &figure)) {
        line->kind = figure.of_cgroup ? KILL_LINE_STATS : KILL_LINE_MEM_INFO;
    } else if (oom_columns_parse(at, &columns)) {
        line->kind = KILL_LINE_COLUMNS;
    } else if (oom_task_parse(at, &(struct oom_columns){0}, 0, &task)) {
        line->kind = KILL_LINE_TASK;
        line->pid = task.pid;
        line->name = task.name;
    } else {
        return false;
    }
    line->rest = at;
    return true;
}

static bool read_at(struct cursor at, struct kill_line *line)
{
    struct cursor lead = {at.data, line->log.text.at, at.at};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct cursor rest = at;
        if (cursor_peek(&at) != shapes[i].words[0] || !scan_words(&rest, slice_of(shapes[i].words)))
            continue;
        struct kill_line found = {shapes[i].kind, line->log, .rest = shapes[i].read ? rest : at};
        if (!shapes[i].read || shapes[i].read(lead, &found)) {
            *line = found;
            return true;
        }
    }
    return read_figures(at, line);
}

// The kernel also logs text that others choose, such as a device's name. Where the start of its
// message is known, a kill is not looked for in the middle.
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
    struct kill_line found = {.log = log_line_open(line)};
    struct cursor at = found.log.text;
    for (int words = 1; !read_at(at, &found); words++)
        if (words == MOST_PREFIX_WORDS || !scan_next_word(&at))
            return false;
    log_line_read_prefix(&found.log, at.at);
    if (!is_believable(&found, (struct cursor){at.data, found.log.text.at, at.at}))
        return false;
    *out = found;
    return true;
}
