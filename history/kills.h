// Kills, and who held the memory at the time. ftrace names the victim. Without it there is only a
// rise in the machine's count, and the largest process that vanished then is the likely one.
#pragma once

#include "history/process_index.h"

#define KILL_LOG_MAX_ENTRIES 256
#define KILL_HOLDERS 3

struct holder {
    const struct process_history *profile; // NULL for none
    int64_t bytes;                         // RSS and swap
};

struct kill_entry {
    enum kill_kind kind;
    bool traced;
    uint64_t count;                 // of kills; more than 1 only if they were not traced
    uint64_t before_ns;             // it was after this sample,
    uint64_t ts_ns;                 // and by this time
    bool awaits_guess;              // its victim may still be dying
    struct process_history *victim; // may be NULL unless it was traced
    bool has_size;
    int64_t victim_bytes;
    struct holder holders[KILL_HOLDERS]; // largest first, the victim aside
};

// Starts zeroed.
struct kill_log {
    LIST(struct kill_entry) entries; // the first kills; in time order once finished
    uint64_t traced_oom;
    uint64_t traced_low_memory;
    uint64_t counted_oom;
    bool overflowed;
    bool sees_kills;
    uint64_t last_sample_ns;
};

MUST_CHECK int kills_take_frame(struct history *history, const struct frame_changes *changes,
                                uint64_t ts_ns);
MUST_CHECK int kills_take_report(struct history *history, const struct kill *report);
MUST_CHECK int kills_settle(struct history *history);
bool kill_log_sees_kills(const struct kill_log *log);

void kill_log_done(struct kill_log *log);

MUST_CHECK int kill_log_add_traced(struct kill_log *log, const struct process_index *process_index,
                                   const struct kill *kill, struct process_history *victim);

// The machine's count rose by `count` between two samples.
MUST_CHECK int kill_log_add_counted(struct kill_log *log, uint64_t count, uint64_t before_ns,
                                    uint64_t ts_ns);

// After each sample.
void kill_log_guess_victims(struct kill_log *log, const struct process_index *process_index,
                            uint64_t now_ns);

// Drops the counted kills that were also traced.
void kill_log_finish(struct kill_log *log, const struct process_index *process_index);

uint64_t kill_log_total(const struct kill_log *log);
uint64_t kill_log_untraced(const struct kill_log *log);

// Whether some kill has not even a likely victim.
bool kill_log_has_unknown_victims(const struct kill_log *log);

// Whether the process vanished when it could have been this untraced kill's victim.
bool kill_entry_could_be(const struct kill_entry *entry, const struct process_history *profile);
