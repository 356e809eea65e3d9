// Kills, one entry a victim, from every source: logs, ftrace, kill counters and COMMAND's wait
// status. docs/reports.md gives the rules of evidence.
#pragma once

#include "history/process_index.h"

#define KILL_LOG_MAX_ENTRIES 1024U
#define KILL_HOLDERS 3
#define KILL_SHARES 4
#define SIGNAL_KILL 9 // also as a wait status

// A copy, since the history may forget the process.
struct process_label {
    int32_t pid; // 0 if unknown
    size_t name_size;
    char name[PROCESS_HISTORY_NAME_BYTES];
};

struct process_label process_label_of(int32_t pid, struct slice name);

static inline struct slice process_label_name(const struct process_label *label)
{
    return (struct slice){label->name, label->name_size};
}

struct holder {
    struct process_label process;
    int64_t bytes; // RSS and swap; 0 for no holder
};

// What held memory within the limit: the processes of one name, or a kind that is in no process.
struct share {
    enum metric kind;             // METRIC_NONE for processes
    struct process_label largest; // of the processes
    uint32_t process_count;
    bool has_victim;
    int64_t bytes; // 0 for no share
    int64_t swap;  // of those
    int64_t grew;  // since the cause's `from_ns`
};

struct kill_cause {
    struct share share;
    bool is_growth; // it took the most on the way to the kill; else it merely held the most
    uint64_t from_ns;
    struct buffer mount; // of shared memory: the tmpfs that grew; empty if unknown
    struct buffer file;  // and the file
    struct process_label file_holder;
    struct share others[KILL_SHARES]; // the largest of the rest, the victim aside
    int64_t unaccounted;              // in use, but in no share; 0 unless it is much
};

struct kill_entry {
    enum kill_kind kind;
    uint32_t sources;   // a bit for each kill_source; none if only a counter told
    bool is_certain;    // a source named the victim; else it is probable, or there is none
    bool is_group_kill; // its whole cgroup died with it
    bool is_final;      // its boot is over, so no later report is of it
    uint64_t count;     // more than 1 only for kills with no name
    uint64_t before_ns; // the last sample before it
    uint64_t ts_ns;
    uint64_t realtime_ns; // a log's own date; else 0

    struct process_label label;
    int32_t outer_pid;              // the log's, where our PID namespace numbers it otherwise
    struct process_history *victim; // NULL if the history has no such process
    struct buffer victim_cgroup;    // or, with no victim, the one that counted the kill
    int32_t signal;                 // 0 unless a wait status or an event gave it
    struct optional_bytes size, anon, swap;

    enum kill_scope scope;
    struct buffer limit_cgroup;
    struct optional_bytes limit; // the machine's memory, if that ran out
    struct process_label asker;
    struct buffer reason;
    LIST(struct kill_figure) figures; // from the kernel's report

    struct holder holders[KILL_HOLDERS]; // within the limit, largest first, the victim aside
    struct kill_cause cause;
};

static inline bool kill_entry_has_name(const struct kill_entry *entry)
{
    return entry->label.pid != 0 || entry->label.name_size > 0;
}

// An event has the very time of the kill, where a log's record is dated when it is read.
static inline bool kill_entry_is_traced(const struct kill_entry *entry)
{
    return entry->sources & (BIT(KILL_SOURCE_FTRACE) | BIT(KILL_SOURCE_MARKER));
}

// NULL if the kernel's report does not have it.
const int64_t *kill_entry_figure(const struct kill_entry *entry, enum metric metric);

// Starts zeroed.
struct kill_log {
    LIST(struct kill_entry) entries; // the first kills, in time order
    uint64_t total;                  // for memory, so not by a mere signal
    uint64_t nameless;               // of those
    uint64_t unlisted;               // past the last entry
    uint64_t latest_ns;
    uint32_t sources; // a bit for each kill_source that was listened to
    bool has_counter; // one was read twice

    // With a selection: kills that were not shown to be of a chosen process, nor of another.
    uint64_t unattributed;
    uint64_t unattributed_nearby; // those of them in a chosen process's own cgroup
    uint64_t unattributed_nearby_ns;

    bool has_command;
    struct command_outcome command;

    struct kill_evidence *evidence; // what is not settled yet
};

struct history;

void kill_log_done(struct kill_log *log);

// For every frame, once the history's subjects are up to date.
MUST_CHECK int kills_take_frame(struct history *history, const struct frame_changes *changes,
                                uint64_t ts_ns);

// Its times are on the history's axis.
MUST_CHECK int kills_take_report(struct history *history, const struct kill *report);

// Waits for no more evidence: at the end, and before a reboot.
MUST_CHECK int kills_settle(struct history *history);

// The peak of one process among COMMAND and its descendants, by its resource usage. 0 if that is
// unknown, or may be the recorder's own from before the exec.
int64_t kill_log_command_peak(const struct kill_log *log);

// The same, but 0 too if some recorded process came near it.
int64_t kill_log_unseen_peak(const struct history *history);

// Whether less than a tenth of its memory was left at either time, or would be at the rate it had.
bool machine_was_short(const struct history *history, uint64_t since_ns, uint64_t ts_ns);

// Whether a kill by the kernel would have shown.
bool kill_log_sees_kills(const struct kill_log *log);

// Whether the process vanished when and where it could have been this entry's victim.
bool kill_entry_could_be(const struct kill_entry *entry, const struct process_history *process);
