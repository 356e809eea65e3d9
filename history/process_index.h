// The processes of a recording. However many processes come and go, it holds those that live, those
// that were there at the start, and a bounded number of the most notable others.
#pragma once

#include "history/process.h"

#define PROCESS_INDEX_MAX_DEPARTED 2048

typedef LIST(struct process_history *) process_history_list;

// Starts zeroed.
struct process_index {
    process_history_list list;
    struct idmap owners; // by pid: its last two owners
    size_t prune_at;     // a count of processes
    uint64_t forgotten;
    // May be NULL. Has a last look at each process that is about to be forgotten.
    void (*on_evict)(void *context, const struct process_history *process);
    void *context;
};

struct history;

void process_index_done(struct process_index *index);

// The new process becomes the pid's owner. NULL when out of memory.
struct process_history *process_index_add(struct process_index *index, int32_t pid);

#define PROCESS_INDEX_OWNERS 2

// The pid's last owner for an `age` of 0, the one before for 1; or NULL.
struct process_history *process_index_owner(const struct process_index *index, int32_t pid,
                                            size_t age);

// Makes the pid's last two owners change places.
void process_index_swap_owners(struct process_index *index, int32_t pid);

// Forgets processes if there are too many, so a pointer is only safe to one that is pinned.
MUST_CHECK int process_index_prune(struct history *history);
