// Anything that has memory. All subjects keep their metrics in this one form, and the metric table
// says which are kept, and which as a series.
#pragma once

#include "engine/metrics.h"
#include "history/leak/verdict.h"

enum subject_kind {
    SUBJECT_PROCESS,
    SUBJECT_CGROUP,
    SUBJECT_TREE,
    SUBJECT_NAME,
    SUBJECT_MOUNT,
    SUBJECT_MACHINE
};

struct metric_history {
    bool known;
    bool has_value; // else there is only a peak
    int64_t first;
    int64_t last;
    int64_t before_fall; // see a process's `fall_ns`
    int64_t peak;
    uint64_t peak_ns;
    int64_t sampled_peak;
    int64_t reading;      // of a running total: the kernel's last figure
    struct series series; // empty unless the table asks for one
};

// Starts zeroed, but for its kind and id.
struct subject {
    enum subject_kind kind;
    uint64_t id;        // never used twice in one history
    struct buffer name; // a process's or a tree's root's name; a cgroup's or a mount's path
    struct time_span span;
    uint64_t first_sample;  // its number
    struct verdict verdict; // as of history_settle, like the span of one that is still there

    uint8_t slots[METRIC_COUNT]; // one more than the index into `metrics`; 0 for none
    LIST(struct metric_history) metrics;
};

void subject_done(struct subject *subject);
void subject_forget_metrics(struct subject *subject);

// NULL unless the metric is known.
struct metric_history *subject_find(struct subject *subject, enum metric metric);

// A sample's value. A metric that the table does not keep is ignored.
MUST_CHECK int subject_set(struct subject *subject, enum metric metric, uint64_t ts_ns,
                           int64_t value);

// The kernel's running total. What is kept is its rise while the subject was watched, which goes on
// when the kernel's starts again.
MUST_CHECK int subject_count(struct subject *subject, enum metric metric, uint64_t ts_ns,
                             int64_t total);

// Whichever of those two the table asks for, of a figure from the input.
MUST_CHECK int subject_take(struct subject *subject, enum metric metric, uint64_t ts_ns,
                            int64_t value);

// The kernel's totals start again from 0.
void subject_restart_counts(struct subject *subject);

// A value from between the samples, which only the peak shows.
MUST_CHECK int subject_raise_peak(struct subject *subject, enum metric metric, uint64_t ts_ns,
                                  int64_t value);

// Closes its span at a sample, given how many there have been.
void subject_watched_until(struct subject *subject, uint64_t ts_ns, uint64_t samples);

static inline bool subject_has(const struct subject *subject, enum metric metric)
{
    return subject->slots[metric] != 0;
}

// Never NULL: a metric that was not recorded is all zeros. Valid until the subject changes.
static inline const struct metric_history *subject_metric(const struct subject *subject,
                                                          enum metric metric)
{
    static const struct metric_history unknown;
    return subject_has(subject, metric) ? &subject->metrics.items[subject->slots[metric] - 1]
                                        : &unknown;
}

static inline int64_t subject_last(const struct subject *subject, enum metric metric)
{
    return subject_metric(subject, metric)->last;
}

static inline int64_t subject_peak(const struct subject *subject, enum metric metric)
{
    return subject_metric(subject, metric)->peak;
}

// From the first sample to the last.
static inline int64_t subject_change(const struct subject *subject, enum metric metric)
{
    return subject_last(subject, metric) - subject_metric(subject, metric)->first;
}

// These two need a series, and are as exact as it is. 0 before the subject was there.
int64_t subject_at(const struct subject *subject, enum metric metric, uint64_t ts_ns);
int64_t subject_rise(const struct subject *subject, enum metric metric, uint64_t from_ns,
                     uint64_t to_ns);

// Whether the peak is well above every sample.
static inline bool metric_peaked_between_samples(const struct metric_history *metric)
{
    return metric->peak - metric->sampled_peak > metric->peak / 50;
}

static inline bool metric_is_bytes(enum metric metric)
{
    return metric_table[metric].unit == UNIT_BYTES;
}
