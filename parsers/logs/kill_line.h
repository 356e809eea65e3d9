// One line of any log, if it tells of a kill for want of memory.
#pragma once

#include "parsers/logs/log_line.h"

enum kill_line_kind {
    // The kernel's OOM report, in its order.
    KILL_LINE_INVOKED,   // name: the thread that asked for memory
    KILL_LINE_ASKER,     // its pid and name
    KILL_LINE_LIMIT_OF,  // cgroup and victim_cgroup, before Linux 5.0
    KILL_LINE_USAGE,     // of one of the cgroup's counters
    KILL_LINE_STATS_FOR, // cgroup
    KILL_LINE_STATS,     // a part of its memory.stat
    KILL_LINE_MEM_INFO,  // a figure of the machine's
    KILL_LINE_COLUMNS,   // the header of the task table
    KILL_LINE_TASK,      // pid and name
    KILL_LINE_SUMMARY,   // oom-kill:constraint=...
    KILL_LINE_CHOSEN,    // a child may be killed in its place
    KILL_LINE_KILLED,
    KILL_LINE_SIZES,  // the rest of that line, where it was wrapped
    KILL_LINE_GROUP,  // cgroup: all of its tasks follow
    KILL_LINE_SPARED, // nothing could be killed, or the victim was already exiting
    KILL_LINE_PANIC,  // in place of a kill
    KILL_LINE_REAPED,

    // The other killers.
    KILL_LINE_LOW_MEMORY,
    KILL_LINE_TO_FREE,  // the second line of that
    KILL_LINE_KILLINFO, // Android's events log, which repeats it without a name
    KILL_LINE_EARLYOOM,
    KILL_LINE_NOT_SENT,  // takes that back
    KILL_LINE_OOMD,      // victim_cgroup, and cgroup where one's pressure was the cause
    KILL_LINE_OOMD_UNIT, // systemd repeats that, for the unit in `name`
    KILL_LINE_OOM_UNIT,  // and a kill by the kernel
};

// The slices point into the line, and are empty where it has no such part.
struct kill_line {
    enum kill_line_kind kind;
    struct log_line log;
    struct cursor rest; // figures and reasons, which kill_report.h reads
    bool says_why;      // "Out of memory: "
    bool says_cgroup;   // "Memory cgroup out of memory: "
    int32_t pid;
    struct slice name;
    struct slice cgroup; // whose limit was hit
    struct slice victim_cgroup;
    struct slice cpuset;
};

/*@ predicate parsed(struct kill_line line) =
        sound(line.log.text) && sound(line.rest) && readable(line.cgroup); */

/*@ requires sound(line);
    assigns *out;
    ensures \result ==> parsed(*out); */
bool kill_line_parse(struct cursor line, struct kill_line *out);

// Whether a line speaks of a kill, even if it does not parse or is not believed.
/*@ requires sound(line);
    assigns \nothing; */
bool kill_line_is_hinted(struct cursor line);

/*@ assigns \nothing; */
static inline bool kill_line_is_of_oom_report(enum kill_line_kind kind)
{
    return kind <= KILL_LINE_REAPED;
}

// Every line that may begin a report holds one of these, which have this many bytes or more.
#define KILL_CLUE_LEAST_BYTES 9
extern const char *const kill_line_clues[];
extern const size_t kill_line_clue_count;
