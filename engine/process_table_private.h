// What process_table.c, which takes a frame in, shares with process_commit.c.
#pragma once

#include "engine/process_table.h"
#include "engine/time_cache.h"

struct process_table {
    const struct manifest *manifest;
    struct failure *failure;
    struct idmap states; // by pid
    struct idmap owners; // int32_t pid, by tid
    size_t thread_count;
    uint64_t lives;
    struct frequencies frequencies;
    struct time_cache time_cache;

    LIST(struct process_state *) touched;
    LIST(struct process_key) gone;
    LIST(const struct process *) changed;
};

// Lists the state among those that the open frame concerns.
MUST_CHECK int process_table_touch(struct process_table *table, struct process_state *state);
