// Writes a journal of what a history holds after each sample. The views so show the report's own
// subjects and figures, on its one time axis.
#pragma once

#include "engine/sink_tee.h"
#include "history/history.h"
#include "report/journal/journal.h"

// Starts zeroed, but for the first two, and must not move.
struct journal_keeper {
    struct history *history;
    struct journal *journal;
    struct sink_tee tee;
    uint64_t samples; // that are in the journal
    bool has_events;  // since the last of them
};

// Feeds the history, then the journal. Once it is finished, the journal is not empty.
struct sink journal_keeper_sink(struct journal_keeper *keeper);

uint64_t journal_row_id(const struct subject *subject); // `subject` may be NULL, for the machine

// The metric that a field holds for a kind of subject; METRIC_NONE if it holds none.
enum metric journal_metric(const struct subject *subject, enum row_field field);
