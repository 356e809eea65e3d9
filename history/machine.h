// What is remembered of the machine. METRIC_MEMORY is what is in use, and METRIC_LIMIT all of it.
#pragma once

#include "engine/sink.h"
#include "history/subject.h"

#define MACHINE_MAX_MOUNTS 512

// How the memory in use was worked out, if not as MemTotal less MemAvailable.
enum available_doubt {
    AVAILABLE_SOUND,
    AVAILABLE_MISSING, // in these three cases, from MemFree and the caches
    AVAILABLE_ZERO,
    AVAILABLE_ABOVE_TOTAL,
    AVAILABLE_UNUSABLE, // and those made no sense either, so it is not known
};

// Starts zeroed.
struct machine_history {
    struct subject subject;
    size_t cpus;
    enum available_doubt doubt;
    bool available_was_sound;
    // Of tmpfs, by path, with the same two metrics. Of too many, those that held the most.
    LIST(struct subject *) mounts;
};

struct history;

void machine_history_done(struct machine_history *machine);

MUST_CHECK int machine_history_update(struct history *history, const struct frame_changes *changes,
                                      uint64_t ts_ns);

// The mount that grew most between two times; NULL if none grew. From 0, the fullest.
const struct subject *machine_history_grown_mount(const struct machine_history *machine,
                                                  uint64_t from_ns, uint64_t to_ns);
