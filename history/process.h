// All that is remembered of one process.
#pragma once

#include "engine/sink.h"
#include "history/frequency_use.h"
#include "history/leak/floor.h"
#include "history/mapping_log.h"

enum gauge {
    GAUGE_RSS,
    GAUGE_ANON,
    GAUGE_FILE,
    GAUGE_SHMEM,
    GAUGE_SWAP,
    GAUGE_PSS,
    GAUGE_GPU,
    GAUGE_MEMORY,  // RSS and swap
    GAUGE_PRIVATE, // anon and swap, so that paging out hides no growth
    GAUGE_FDS,
    GAUGE_THREADS,
    GAUGE_COUNT
};

static inline bool gauge_is_bytes(enum gauge gauge)
{
    return gauge < GAUGE_FDS;
}

struct metric_history {
    bool known;
    int64_t first;
    int64_t last;
    int64_t before_fall; // see the profile's `fall_ns`
    int64_t peak;
    uint64_t peak_ns;
    int64_t sampled_peak;
    struct series series; // empty for a gauge whose course nothing asks for
};

// Whether the peak is well above every sample.
static inline bool gauge_peaked_between_samples(const struct metric_history *gauge)
{
    return gauge->peak - gauge->sampled_peak > gauge->peak / 50;
}

// What ftrace has said of a process's memory.
struct traced_memory {
    uint32_t seen; // a bit for each gauge
    int64_t values[GAUGE_SWAP + 1];
};

enum fate {
    FATE_RUNNING,
    FATE_EXITED,
    FATE_KILLED,
    FATE_PROBABLY_KILLED // it vanished when the machine counted an OOM kill
};

struct process_history {
    int32_t pid;
    uint64_t born_ns;        // 0 if unknown
    struct buffer name;      // the first PROFILE_NAME_BYTES
    struct buffer arguments; // the first PROFILE_ARGUMENT_BYTES
    bool is_kthread;
    bool is_fork; // it has only ever had its parent's name and arguments

    bool in_proc;     // else only ftrace knows it
    bool at_start;    // in the first sample
    bool born_within; // the recording covers its whole life so far
    bool present;     // in /proc now, and no zombie
    bool pinned;      // a kill refers to it
    enum fate fate;
    uint64_t killed_ns;
    uint64_t gone_ns;       // when it was first missed, unless it is running
    uint64_t traced_end_ns; // when events showed it end; 0 if they have not
    struct time_span span;
    uint64_t first_sample; // its number

    struct metric_history gauges[GAUGE_COUNT];
    uint64_t fall_ns; // when its memory began to fall; 0 if it has risen since
    struct traced_memory traced;
    int64_t watermark;    // the kernel's last figure for the peak
    int64_t earlier_peak; // from before the recording; 0 if none is known

    bool has_cpu;
    int64_t cpu_before_ns;
    int64_t cpu_total_ns;
    struct frequency_use frequencies;

    struct mapping_log mappings;
};

#define PROCESS_HISTORY_NAME_BYTES 96
#define PROCESS_HISTORY_ARGUMENT_BYTES 4096

void process_history_free(struct process_history *profile);

MUST_CHECK int process_history_set_name(struct process_history *profile, struct slice name);
bool process_history_has_name(const struct process_history *profile, struct slice name);

// Whether the process has this profile's name and arguments.
bool process_history_is_named_as(const struct process_history *profile,
                                 const struct process *process);

// Takes in what a frame says. `is_arrival` if the frame before did not have the process.
MUST_CHECK int process_history_update(struct process_history *profile,
                                      const struct process *process, uint64_t ts_ns,
                                      bool is_arrival);

// The gauge that a counter from ftrace sets; false if it is not one of memory.
bool process_history_traced_gauge(const struct derived_counter *counter, enum gauge *gauge);
MUST_CHECK int process_history_trace(struct process_history *profile, enum gauge gauge,
                                     const struct derived_counter *counter);

void process_history_trace_end(struct process_history *profile, uint64_t ts_ns);

// The last value, but for a process that freed memory on its way out, the one before that.
int64_t process_history_final_value(const struct process_history *profile, enum gauge gauge);

bool process_history_was_killed(const struct process_history *profile);
uint64_t
process_history_end_ns(const struct process_history *profile); // when it was killed, else last seen
int64_t process_history_cpu_ns(const struct process_history *profile); // while it was watched
double process_history_cpu_percent(
    const struct process_history *profile); // of one CPU; negative if unknown

// By pid, then age: the order among equals in every ranking.
int process_history_compare_identity(const struct process_history *a,
                                     const struct process_history *b);
