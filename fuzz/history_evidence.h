// What bears on kills in one boot, and the rules of docs/reports.md by which a history may name a
// victim. The ledger holds the reports and counters that are noted here to the model's own kills.
#pragma once

#include "fuzz/history_builder.h"
#include "history/history.h"

// A report of a kill, or the rise of a counter. Its times are on the history's axis.
struct clue {
    bool is_rise;
    enum kill_kind kind;
    enum kill_source source; // of a report
    bool is_unconfirmed;
    bool has_fork;     // events showed the victim's birth
    int32_t pid;       // 0 if it names none
    uint64_t born_ns;  // of the model's latest process with that pid; 0 if unknown
    uint64_t since_ns; // the sample before
    uint64_t ts_ns;
    struct buffer cgroup; // where it names no pid; empty for the machine
};

// Starts zeroed but for `scenario`.
struct evidence {
    const struct scenario *scenario;
    LIST(struct clue) clues;
    struct idmap counters; // int64_t: the last reading of each
    struct idmap fates;    // each fate of a process that has been found to have evidence
    uint64_t since_ns;     // the sample before the frame in hand
    uint64_t sample_ns;
    bool can_check_marks; // there is a counter or a log
    bool has_unmodelled;  // some report is not of a kill in the model
};

void evidence_done(struct evidence *evidence);
void evidence_begin_boot(struct evidence *evidence);

// Each after the history has had the same.
void evidence_take_frame(struct evidence *evidence, const struct history *history,
                         const struct frame_changes *changes);
void evidence_take_kill(struct evidence *evidence, const struct history *history,
                        const struct kill *kill);

// Requires evidence for each process that has been named as killed since the last call.
void evidence_check_fates(struct evidence *evidence, const struct history *history);
