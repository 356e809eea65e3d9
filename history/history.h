// The sink behind report, diff, check and top: a recording of any length, reduced to bounded
// memory. Its times are on one axis: the first boot's clock, carried on through later boots.
#pragma once

#include "engine/stats.h"
#include "history/balance.h"
#include "history/group/group_index.h"
#include "history/kills.h"
#include "history/machine.h"
#include "history/reboot.h"
#include "history/timeline.h"

struct changed_process {
    struct process_history *process;
    const struct process *now;
};

// Starts zeroed, and must not move. Between frames, the metrics' values are always up to date.
struct history {
    struct manifest manifest; // the latest
    bool started;
    bool finished;
    bool has_traced_memory;  // rss_stat events
    bool has_memory_events;  // those, or any of the GPU or of dma-buf heaps
    bool lost_traced_memory; // somebody removed their trigger
    bool has_origin;         // it is a window of a recording that began at `origin_ns`
    struct time_span span;   // all that was read
    uint64_t origin_ns;
    uint64_t last_sample_ns;
    struct timeline timeline;
    struct process_index processes;
    struct group_index groups;
    struct machine_history machine;
    struct balance_log balance;
    LIST(struct reboot) reboots; // the first HISTORY_MAX_REBOOTS
    struct kill_log kills;

    // What no sink is told. Whoever reads the input fills these in.
    struct engine_stats stats;
    bool is_damaged;
    bool lacks_end;

    // The rest is for history/ alone.
    bool awaits_boot;
    uint64_t last_id;
    uint64_t boot_start_ns;
    uint64_t boot_first_sample; // its number
    uint64_t frame_ns;          // of the latest frame, sample or not
    uint64_t interval_before_boot_ns;
    LIST(struct changed_process) changed; // in this frame
    process_history_list zombie_parents;  // likewise
};

void history_done(struct history *history);

// The sink takes any number of manifests. One with another boot_id is a reboot.
struct sink history_sink(struct history *history);

// For a window, before its first frame. `origin_ns` is the start of the whole recording, and
// `shift_ns` leads from the times of the window's first boot to the axis.
void history_set_origin(struct history *history, uint64_t origin_ns, int64_t shift_ns);

// Before the first frame: a group of the processes that match a glob, which is borrowed. NULL when
// out of memory.
const struct group *history_add_glob(struct history *history, const char *glob);

// Brings spans, verdicts, restarts and repeats up to date. Finishing the sink does it; a live view
// may call it between any two frames. It takes time for every subject.
MUST_CHECK int history_settle(struct history *history);

// After a failure, whether what came before it can be reported.
bool history_is_usable(const struct history *history);

// Whether it was read to the point where the recorder stopped in good order.
bool history_is_complete(const struct history *history);

uint64_t history_length_ns(const struct history *history); // of what was read

// From the start of the whole recording.
uint64_t history_offset_ns(const struct history *history, uint64_t ts_ns);

// The date at a time; 0 if unknown.
uint64_t history_realtime_ns(const struct history *history, uint64_t ts_ns);

// Whether a kill would have shown.
bool history_sees_kills(const struct history *history);

// For a subject that begins at the frame in hand.
void history_start_subject(struct history *history, struct subject *subject,
                           enum subject_kind kind);

// The process that had a pid at a time; NULL if none is known. `forked_at_ns` may be 0. Events lag
// the samples, so the pid may have a new owner by now.
struct process_history *history_find_process(const struct history *history, int32_t pid,
                                             uint64_t forked_at_ns, uint64_t ts_ns);

// The same, but adds one that no sample has shown. NULL when out of memory.
struct process_history *history_obtain_process(struct history *history, int32_t pid,
                                               uint64_t forked_at_ns, uint64_t ts_ns);
