// What the engine tells its output. Perfetto traces, exports and reports are all sinks.
#pragma once

#include "engine/gap.h"
#include "engine/kill.h"
#include "engine/machine_view.h"
#include "engine/process.h"
#include "engine/subjects.h"
#include "frame/frame.h"

// The /proc part of a frame. Each list is in pid order.
struct frame_changes {
    const struct frame *frame;
    const struct process_key *gone; // before `changed`, which may reuse a pid
    size_t gone_count;
    const struct process *const *changed; // on a key frame, all
    size_t changed_count;
    const struct idmap *processes; // struct process: all that live; flags hold only in `changed`
    struct machine_view machine;
    struct cgroup_changes cgroups;
    struct mount_view mounts;
    const struct command_outcome *command; // NULL but in the frame that brings it
    uint32_t kill_sources; // a bit for each kill_source that would name an OOM or low-memory kill
    bool traces_ends;      // ftrace tells when a process is freed
    struct frequency_table_view frequencies; // empty unless it is to be announced
};

// A value worked out from ftrace events. These come in time order, but lag the samples.
struct derived_counter {
    uint64_t ts_ns;
    enum metric metric;  // METRIC_NONE for those that the table lacks, such as one ION heap's
    const char *counter; // its name
    int64_t value;
    bool of_process;       // false for the machine's
    bool is_unselected;    // the process is outside the recording's selection
    int32_t pid;           // the process; its tid where no source gave the process
    int32_t tid;           // not 0 for a thread's counter
    uint64_t forked_at_ns; // 0 unless the trace holds the process's birth; tells reuses apart
    struct slice name;     // of the process; empty if unknown
};

// The last thread that events have shown is gone. It may be told more than once, and a counter
// that grows afterwards shows that there was another thread.
struct process_end {
    uint64_t ts_ns;
    int32_t pid;
    uint64_t forked_at_ns;
};

struct ftrace_batch; // engine/ftrace/batch.h

// Any call may be NULL. Arguments are borrowed for the call, except the manifest, which lasts as
// long as the engine. A negative errno stops the replay.
struct sink {
    int (*manifest)(void *context, const struct manifest *manifest);
    int (*gap)(void *context, const struct gap *gap);                 // before the sample after it
    int (*sample)(void *context, const struct frame_changes *sample); // for every frame
    int (*ftrace)(void *context, const struct ftrace_batch *batch);
    int (*derived)(void *context, const struct derived_counter *counter);
    int (*kill)(void *context, const struct kill *kill);      // those from ftrace need `derived`
    int (*end)(void *context, const struct process_end *end); // needs `derived`
    int (*finish)(void *context);
    void *context;
};
