// A sink that knows only the changes it is told of, as a trace's reader does, and requires that
// they add up to the model after every frame.
#pragma once

#include "engine/sink.h"
#include "fuzz/history_builder.h"

struct ledger_entry {
    bool lives;
    uint64_t start_ns;
    char name[MODEL_NAME_SIZE];
    uint64_t told; // a bit for each counter
    int64_t values[PROCESS_METRIC_COUNT];
    uint64_t ticks[MODEL_THREADS][MODEL_FREQUENCIES];
};

// Starts zeroed but for `scenario`.
struct ledger {
    const struct scenario *scenario;
    size_t next_frame;
    struct ledger_entry entries[MODEL_PROCESSES];
};

struct sink ledger_sink(struct ledger *ledger);
