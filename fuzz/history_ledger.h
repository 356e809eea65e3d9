// A sink that knows only the changes it is told of, as a trace's reader does, and requires that
// they add up to the model after every frame: processes, cgroups, logged kills and gaps.
#pragma once

#include "engine/sink.h"
#include "fuzz/history_builder.h"

struct ledger_entry {
    bool lives;
    uint64_t start_ns;
    char name[MODEL_NAME_SIZE];
    uint64_t told; // a bit for each counter
    uint64_t quiet;
    int64_t values[PROCESS_METRIC_COUNT];
    uint64_t ticks[MODEL_THREADS][MODEL_FREQUENCIES];
};

// Starts zeroed but for `scenario`, and for a window the four after it.
struct ledger {
    const struct scenario *scenario;
    bool is_window;
    size_t next_frame;
    size_t end_frame; // the first beyond the window
    bool has_opened;  // a frame before `next_frame` is of the recording, or of the window

    const struct made_frame *made; // that the last frame stood for; NULL if for none
    bool has_checked;
    struct ledger_entry entries[MODEL_PROCESSES];
    struct ledger_entry cgroups[MODEL_CGROUPS + 1]; // by uid
    size_t kills_told;                              // of `made`
    uint64_t sample_ns;                             // the last; 0 before the first
    uint64_t gap_causes;                            // a bit for each that the script gave since
    struct gap gap;                                 // told since; all zeros for none
};

struct sink ledger_sink(struct ledger *ledger);
