// What can be measured, of any subject. The rows are in metrics.def.
#pragma once

#include "base/macros.h"
#include "frame/file_id.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

// METRICS_OF_PROCESS and its kin are the first rows of the table's parts.
enum metric {
#define METRICS_OF(part) METRICS_OF_##part, METRICS_BEFORE_##part = METRICS_OF_##part - 1,
#define METRIC(id, ...) METRIC_##id,
#include "engine/metrics.def"
#undef METRIC
#undef METRICS_OF
    METRIC_COUNT,
    METRIC_NONE = METRIC_COUNT,
    PROCESS_METRIC_COUNT = METRICS_OF_CGROUP,
};

// The numbers are those of Perfetto's CounterDescriptor.
enum metric_unit {
    UNIT_NONE,
    UNIT_NS,
    UNIT_COUNT,
    UNIT_BYTES
};

enum metric_source {
    FROM_STAT,
    FROM_STATUS,
    FROM_SMAPS,
    FROM_NUMBER_FILE,
    FROM_OOM_SCORE,
    FROM_OOM_SCORE_ADJ,
    FROM_DESCRIPTORS,
    FROM_FDINFO,
    FROM_CGROUP_FILE, // one number; the key is the file's name
    FROM_CGROUP_STAT,
    FROM_CGROUP_EVENTS,
    FROM_CGROUP_LOCAL_EVENTS,
    FROM_CGROUP_PRESSURE,
    FROM_CGROUP_COMPUTED,
    FROM_STATFS,
    FROM_MEMINFO,
    FROM_VMSTAT,
    FROM_PRESSURE,
    FROM_CPU_TIMES,
    FROM_SOCKSTAT,
    FROM_SAMPLE,
    FROM_FTRACE,
    FROM_HISTORY,
};

enum metric_flag {
    METRIC_IS_KEPT = 1 << 0,    // the history keeps its first, last and highest value
    METRIC_HAS_SERIES = 1 << 1, // and its course
    METRIC_IS_RUNNING = 1 << 2, // a running total, such as CPU time
    METRIC_IS_DETAIL = 1 << 3,  // rarely useful: its track is grouped away
    METRIC_IS_SPARSE = 1 << 4,  // 0 for most subjects: not exported while it stays so
};

enum metric_subject {
    OF_PROCESS = 1 << 0,
    OF_GROUP = 1 << 1, // any set of processes: a tree, a name, or a cgroup's members
    OF_CGROUP = 1 << 2,
    OF_MOUNT = 1 << 3,
    OF_MACHINE = 1 << 4,
};

// Text that does not apply is NULL.
struct metric_info {
    const char *name; // in the trace and the exports
    enum metric_unit unit;
    enum metric_source source;
    unsigned field;      // in the source's parser: a status_field or smaps_field
    enum file_kind file; // for FROM_NUMBER_FILE
    const char *key;     // in that file, or in a cgroup's
    const char *v1_key;  // the same for version 1
    uint32_t perfetto;   // its number in ProcessStats or SysStats; 0 if it needs a track of its own
    unsigned level;      // the least trace_level at which it is exported
    unsigned of;         // only where its part of the table does not tell: use metric_subjects
    unsigned flags;
    const char *json_stem; // reports have peak_STEM_kb and STEM_change_kb
    const char *label;     // for people
    struct {
        const char *kind;
        int64_t least; // less growth than this is no leak
    } leak;
    const char *budget; // the word in a rule
    const char *remedy; // for a recording that lacks it
};

extern const struct metric_info metric_table[METRIC_COUNT];

// A mask of metric_subject.
unsigned metric_subjects(enum metric metric);

// The metrics of one process, cgroup or mount. Each has a slot in its own part of the table, so
// the rows of other parts cost nothing here. A process's slot is the metric itself.
struct metric_values {
    uint64_t present; // the masks have a bit for each slot
    uint64_t changed; // in this frame; on a key frame, all that are present
    uint64_t first;   // those of `changed` that were absent or quiet before, or at a key frame
    uint64_t quiet;   // present, but not for exports: above the trace level, or sparse and still 0
    uint64_t ended;   // was exported with a value other than 0, and is now absent or quiet
    int64_t values[PROCESS_METRIC_COUNT];
};

_Static_assert(PROCESS_METRIC_COUNT <= 64, "a mask has a bit for each slot");
_Static_assert(METRICS_OF_MOUNT - METRICS_OF_CGROUP <= PROCESS_METRIC_COUNT, "a cgroup's rows fit");

static inline unsigned metric_slot(enum metric metric)
{
    assert(metric < METRICS_OF_MACHINE);
    if (metric < METRICS_OF_CGROUP)
        return (unsigned)metric;
    return (unsigned)(metric - (metric < METRICS_OF_MOUNT ? METRICS_OF_CGROUP : METRICS_OF_MOUNT));
}

static inline bool metric_is_present(const struct metric_values *values, enum metric metric)
{
    return values->present & BIT(metric_slot(metric));
}

static inline bool metric_has_changed(const struct metric_values *values, enum metric metric)
{
    return values->changed & BIT(metric_slot(metric));
}

// 0 if it is absent.
static inline int64_t metric_get(const struct metric_values *values, enum metric metric)
{
    return values->values[metric_slot(metric)];
}

static inline void metric_set(struct metric_values *values, enum metric metric, int64_t value)
{
    values->values[metric_slot(metric)] = value;
    values->present |= BIT(metric_slot(metric));
}

// The slots that an export has to write for this frame.
static inline uint64_t metric_values_to_export(const struct metric_values *values)
{
    return values->changed & ~values->quiet;
}

// Replaces `shown` by `now`, which was zeroed and then set, and works out the masks. `part` is
// METRICS_OF_PROCESS or one of its kin. With `restate`, everything has changed.
void metric_values_update(struct metric_values *shown, const struct metric_values *now,
                          enum metric part, uint64_t trace_level, bool restate);

struct counter_name {
    char text[48];
};

// A thread's time at one frequency, in ns: time_in_state.cpu4.1200000
struct counter_name frequency_counter_name(uint32_t policy, uint32_t khz);
