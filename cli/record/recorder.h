// Makes the frames of a live recording. When to make them is the caller's business. Nothing here
// prints: an error is a negative errno, described in the failure that recorder_open was given.
#pragma once

#include "cli/record/destinations.h"
#include "sampler/redact/redactor.h"
#include "sampler/time_use.h"

struct recorder {
    struct plan *plan;
    struct destinations to;
    struct redactor redactor;
    struct sources *sources;
    struct frame_consumer consumer; // the sources, then the redactor if any, then the destinations
    struct sampler *sampler;
    struct tracefs *tracefs; // NULL without --ftrace
    uint64_t frames;
    uint64_t samples;
    uint64_t next_key_sample;
    uint64_t watermark_ns;
    bool has_missed_events; // ever, for want of a trigger

    int time_use_fd;
    struct time_use time_use;
    struct time_use at_last_sample;
    uint64_t skipped_ticks; // since the last sample
    bool has_lacked_room;   // likewise
    bool is_in_shortage;    // the last sample could not look for new processes
};

// Completes the plan's manifest, which must outlive the recorder. -EINVAL is a mistake in the plan.
// recorder_done follows whatever the result, and also suits a recorder that is all zeros.
MUST_CHECK int recorder_open(struct recorder *recorder, struct plan *plan, struct failure *failure);
void recorder_done(struct recorder *recorder);

// Takes none while the snapshot is waiting for room on its disk.
MUST_CHECK int recorder_sample(struct recorder *recorder, uint64_t skipped_ticks);
bool recorder_is_paused(const struct recorder *recorder);

// Stores what ftrace has, then the /proc files that its events call for. Gives 1 if pages are left.
MUST_CHECK int recorder_drain(struct recorder *recorder);

// For when sources_poll_fd is readable: stores what tells of a kill, before its cgroup can go.
MUST_CHECK int recorder_take_kills(struct recorder *recorder);

// Ends the recording, with COMMAND's outcome if that is not NULL.
MUST_CHECK int recorder_finish(struct recorder *recorder, const struct wait_outcome *command);
