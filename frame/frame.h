// A frame is two times and some raw kernel files. The sampler and the readers produce frames; the
// engine and the snapshot writer consume them, and cannot tell one producer from another.
#pragma once

#include "frame/file_id.h"
#include "frame/manifest.h"

enum frame_kind {
    FRAME_KEY,   // a sample that holds every file and owes nothing to earlier frames
    FRAME_DELTA, // a sample of the files that changed
    FRAME_EXTRA, // between samples: ftrace data, and files read on demand
};

enum note_kind {
    NOTE_GONE,    // what earlier frames held at or under the path is void; this frame's stands
    NOTE_ERROR,   // the same, because reading failed; `value` is Linux's errno
    NOTE_READ_AT, // this frame repeats bytes that were read at `value` ns
    NOTE_ENTRIES, // the folder has `value` entries
    NOTE_STUCK,   // a read of the file, begun at `value` ns, has not returned; old bytes stand
    NOTE_CREATED, // the cgroup was made during the recording, so its counters began at 0
    NOTE_GAP,     // samples are missing before this frame; `value` is the cause, and `id` is unused
};

enum gap_cause {
    GAP_UNKNOWN,
    GAP_STARVED,          // the recorder was not given a CPU, or was waiting for memory
    GAP_STOPPED,          // by a signal or a frozen cgroup
    GAP_SUSPENDED,        // the machine slept
    GAP_SLOW_SAMPLE,      // the sample before took longer than the interval
    GAP_SLOW_OUTPUT,      // a write blocked
    GAP_DISK_FULL,        // there was no room to store samples
    GAP_NO_RESOURCES,     // the machine was out of memory or of open files
    GAP_THROTTLE_REMOVED, // rss_stat events are missing: their trigger's owner removed it
    GAP_RESTART,          // a reader finds this and the next two, between segments
    GAP_REBOOT,
    GAP_MISSING_FRAMES,
    GAP_CAUSE_COUNT
};

extern const char *const gap_cause_names[GAP_CAUSE_COUNT];

struct frame_note {
    enum note_kind kind;
    struct file_id id;
    uint64_t value;
};

#define WATERMARK_ALL UINT64_MAX

struct frame {
    enum frame_kind kind;
    uint64_t number;   // counts frames of every kind, from 0
    uint64_t start_ns; // CLOCK_BOOTTIME, below 2^63
    uint64_t end_ns;
    uint64_t realtime_ns;   // the date at start_ns; 0 if unknown
    uint64_t watermark_ns;  // no later frame holds an ftrace event from before this
    uint64_t skipped_ticks; // since the sample before
    bool complete;          // a delta that holds every /proc file: what it leaves out is gone
    bool has_trace_checksum;
    uint64_t trace_checksum; // XXH3-64 of this frame's part of the live trace
    const struct frame_note *notes;
    size_t note_count;
};

// Gets the manifest, then for each frame its files in any order, each at most once, and commit or
// abort. A later segment may bring its own manifest, between frames. Only a key frame follows a
// manifest or an abort. Arguments are borrowed for the call. A negative errno stops the producer,
// which returns it.
struct frame_consumer {
    int (*manifest)(void *context, const struct manifest *manifest);
    int (*file)(void *context, const struct file_id *id, struct slice bytes);
    int (*commit)(void *context, const struct frame *frame);
    void (*abort)(void *context);
    void *context;
};
