// What the files of kills/ share. A report that names its victim becomes an entry at once. A rise
// of a counter waits a few seconds, for the reports and for its victim to vanish, and what no
// report accounts for then becomes an entry of its own.
#pragma once

#include "history/amount.h"
#include "history/history.h"

// A large victim lingers while its memory is freed, and events lag the samples.
#define KILL_SETTLE_NS (5 * NS_PER_S)

#define SAME_PEAK_FRACTION 10 // two figures of one peak differ by less

// Past this many of anything unsettled, the oldest is settled at once.
#define KILL_MAX_UNSETTLED 2048

#define LIST_REMOVE(list, index)                                                                   \
    list_remove((list)->items, &(list)->count, index, sizeof *(list)->items)

static inline void list_remove(void *items, size_t *count, size_t index, size_t item_size)
{
    char *at = (char *)items + index * item_size;
    memmove(at, at + item_size, (--*count - index) * item_size);
}

// How far outside two samples a kill can lie that was counted between them: a sample takes time,
// most of all when memory is short, and a log's record is dated when it is read.
static inline uint64_t counter_slack_ns(uint64_t since_ns, uint64_t ts_ns)
{
    return MAX(2 * NS_PER_S, MIN(time_since(since_ns, ts_ns), KILL_SETTLE_NS));
}

// A kill counter rose, or systemd-oomd emptied a cgroup.
struct rise {
    enum kill_kind kind;
    struct buffer cgroup; // empty for the machine's counter
    bool is_local;        // it does not count the cgroups inside
    uint64_t count;
    uint64_t since_ns; // the last sample before it
    uint64_t ts_ns;
    enum kill_scope scope;
    struct buffer limit_cgroup; // empty with KILL_SCOPE_CGROUP: one inside, that is gone
    bool is_group_kill;
    bool had_no_forks; // so no process came and went unseen
};

void rise_done(struct rise *rise);

// Kills that are known, and that each counter above the victim will count once.
struct claim {
    int32_t pid; // as its source numbers it; 0 for none
    struct buffer cgroup;
    uint64_t ts_ns;
    bool is_group_kill;
    uint64_t count;
    bool was_counted;
    size_t level;  // of the highest counter that has met it: the length of its path
    uint64_t left; // for that counter
};

// mark_victim alone.
struct mark {
    struct kill report; // without its slices
    struct process_label label;
};

struct removal {
    uint64_t group_id;
    uint64_t ts_ns;
};

struct kill_evidence {
    LIST(struct rise) rises;
    LIST(struct claim) claims;
    LIST(struct mark) marks;
    LIST(struct kill_entry) outer_kills; // named with the pids of another namespace
    LIST(struct kill_entry) concealed;   // outside the selection, it seems; they own nothing
    LIST(struct removal) removals;       // of cgroups, lately
    struct idmap counters;               // by a cgroup's id
    bool has_machine_count;
    int64_t machine_count;
    int64_t forks;          // at the last sample; 0 if they are not counted
    uint64_t samples_ns[2]; // the last, and the one before
};

// entries.c

// NULL when out of memory.
struct kill_evidence *kill_evidence_obtain(struct kill_log *log);
void kill_evidence_drop(struct kill_log *log);
void kill_entry_done(struct kill_entry *entry);

// Takes what the entry owns, also on failure.
MUST_CHECK int kill_log_add(struct kill_log *log, struct kill_entry *entry);

// Takes back one of an entry's kills.
void kill_log_retract(struct kill_log *log, struct kill_entry *entry);

// The entry of a process that was killed about then; NULL if there is none.
struct kill_entry *kill_log_find(struct kill_log *log, int32_t pid, uint64_t ts_ns);

void kill_entry_seal_fate(const struct kill_entry *entry);
bool process_is_command(const struct history *history, const struct process_history *process);
uint64_t kill_sample_before(const struct history *history, uint64_t ts_ns);
bool cgroup_path_contains(struct slice outer, struct slice inner);
struct slice process_cgroup_path(const struct process_history *process); // empty if unknown

// reports.c

// Makes an entry of a mark, and removes the mark.
MUST_CHECK int kill_confirm_mark(struct history *history, size_t index);

// counters.c

MUST_CHECK int kill_counters_read(struct history *history, const struct frame_changes *changes,
                                  uint64_t ts_ns);
MUST_CHECK int kill_add_rise(struct kill_evidence *evidence, struct rise rise, struct slice cgroup,
                             struct slice limit_cgroup);

// rises.c

MUST_CHECK int kill_add_claim(struct kill_evidence *evidence, struct claim claim,
                              struct slice cgroup);

// Takes what the entry owns.
MUST_CHECK int kill_await_inner_victim(struct history *history, struct kill_entry *entry);

// Settles all that has waited long enough by then.
MUST_CHECK int kill_settle_until(struct history *history, uint64_t now_ns);

// suspects.c

// The processes that a rise probably counted, at most `most`; none where that is in doubt.
MUST_CHECK int kill_find_suspects(const struct history *history, const struct rise *rise,
                                  uint64_t most, process_history_list *suspects);

// Whether a kill that the rise counted can have been of a recorded process, or of its child.
bool kill_may_be_of_recorded(const struct history *history, const struct rise *rise);

// The one process of the entry's name that vanished then; else NULL.
struct process_history *kill_find_namesake(const struct history *history,
                                           const struct kill_entry *entry);

// Whose limit was hit; NULL if unknown. `process` is the victim, or NULL.
const struct group *kill_limiting_cgroup(const struct history *history, const struct rise *rise,
                                         const struct process_history *process);

// Its memory by `ts_ns`, had it gone on growing as it did up to `since_ns`.
int64_t subject_reach(const struct subject *subject, uint64_t since_ns, uint64_t ts_ns);

// cause.c

// Fills in the holders and the cause. `report` may be NULL.
MUST_CHECK int kill_find_cause(const struct history *history, struct kill_entry *entry,
                               const struct kill *report);
