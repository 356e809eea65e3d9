// Live ftrace capture, in a tracefs instance of our own.
#pragma once

#include "base/failure.h"
#include "frame/frame.h"
#include "sampler/proc_root.h"

struct tracefs_options {
    const char *events;    // memory, sched and GROUP/EVENT, with commas between
    uint64_t buffer_bytes; // for each CPU; 0 for the default
    const char *proc_root; // must be the root PID namespace's
    const char *sys_root;
    bool no_markers; // they are anybody's free text
};

struct tracefs;

// Starts tracing. -EINVAL is the user's mistake in `events`. `failure` says what to do, and must
// outlive the tracefs: later errors are described there too.
MUST_CHECK int tracefs_open(const struct tracefs_options *options, const struct proc_root *root,
                            struct failure *failure, struct tracefs **out);

// Removes the instance.
void tracefs_free(struct tracefs *tracefs);

// Readable when a buffer is filling up; -1 if the kernel cannot tell.
int tracefs_poll_fd(const struct tracefs *tracefs);

// Whether rss_stat events are missing since the last call, because a borrowed trigger was removed.
bool tracefs_take_missed(struct tracefs *tracefs);

// Each of these gives files to the open frame.
// For a key frame: the formats and the per-CPU statistics.
MUST_CHECK int tracefs_describe(struct tracefs *tracefs, const struct frame_consumer *consumer);

// Returns how many CPUs had pages. Sets `*emptied` unless pages were left for the next call.
MUST_CHECK int tracefs_drain(struct tracefs *tracefs, const struct frame_consumer *consumer,
                             bool *emptied);

// For the last frame, which is an extra one, after tracefs_stop and draining: the statistics.
MUST_CHECK int tracefs_conclude(struct tracefs *tracefs, const struct frame_consumer *consumer);

// Turns tracing off.
MUST_CHECK int tracefs_stop(struct tracefs *tracefs);
