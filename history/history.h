// The sink behind report, diff and check: a recording of any length, reduced to bounded memory.
#pragma once

#include "engine/stats.h"
#include "history/kills.h"
#include "history/machine.h"

// Starts zeroed.
struct history {
    struct manifest manifest;
    bool started;
    bool finished;
    struct time_span span; // the whole recording
    uint64_t realtime_ns;  // the date at its start; 0 if unknown
    uint64_t last_sample_ns;
    bool has_traced_memory;
    struct process_index process_index;
    struct machine_history machine;
    struct kill_log kills;

    // What no sink is told. Whoever reads the input fills these in.
    struct engine_stats stats;
    bool is_damaged;
    bool lacks_end;
};

void history_done(struct history *history);

// The history is ready once the sink has been finished.
struct sink history_sink(struct history *history);

// After a failure, whether what came before it can be reported.
bool history_is_usable(const struct history *history);

// Whether it was read to the point where the recorder stopped in good order.
bool history_is_complete(const struct history *history);

uint64_t history_length_ns(const struct history *history);
uint64_t history_offset_ns(const struct history *history, uint64_t ts_ns); // from its start

// Whether a kill would have shown.
bool history_sees_kills(const struct history *history);
