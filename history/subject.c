#include "history/subject.h"

#include "history/amount.h"

#include <stdlib.h>

#define MACHINE_SERIES_POINTS 2048

_Static_assert(METRIC_COUNT < UINT8_MAX, "a slot is one byte");

void subject_forget_metrics(struct subject *subject)
{
    for (size_t i = 0; i < subject->metrics.count; i++)
        series_done(&subject->metrics.items[i].series);
    subject->metrics.count = 0;
    memset(subject->slots, 0, sizeof subject->slots);
}

void subject_done(struct subject *subject)
{
    subject_forget_metrics(subject);
    free(subject->metrics.items);
    free(subject->verdict.leaks.items);
    free(subject->verdict.look_alikes.items);
    buffer_done(&subject->name);
}

struct metric_history *subject_find(struct subject *subject, enum metric metric)
{
    return subject_has(subject, metric) ? &subject->metrics.items[subject->slots[metric] - 1]
                                        : NULL;
}

static struct metric_history *add_metric(struct subject *subject, enum metric metric,
                                         uint64_t ts_ns, int64_t peak)
{
    struct metric_history added = {.known = true, .peak = peak, .peak_ns = ts_ns};
    if (LIST_PUSH(&subject->metrics, added) < 0)
        return NULL;
    subject->slots[metric] = (uint8_t)subject->metrics.count;
    return subject_find(subject, metric);
}

int subject_raise_peak(struct subject *subject, enum metric metric, uint64_t ts_ns, int64_t value)
{
    struct metric_history *history = subject_find(subject, metric);
    if (!history)
        return add_metric(subject, metric, ts_ns, value) ? 0 : -ENOMEM;
    if (value > history->peak) {
        history->peak = value;
        history->peak_ns = ts_ns;
    }
    return 0;
}

int subject_set(struct subject *subject, enum metric metric, uint64_t ts_ns, int64_t value)
{
    struct metric_history *history = subject_find(subject, metric);
    if (history && history->has_value && history->last == value && value <= history->sampled_peak)
        return 0;
    unsigned flags = metric_table[metric].flags;
    if (!(flags & (METRIC_IS_KEPT | METRIC_HAS_SERIES)))
        return 0;
    int result = subject_raise_peak(subject, metric, ts_ns, value);
    if (result < 0)
        return result;

    history = subject_find(subject, metric);
    if (!history->has_value)
        history->first = history->before_fall = value;
    history->has_value = true;
    history->last = value;
    history->sampled_peak = MAX(history->sampled_peak, value);
    size_t points = subject->kind == SUBJECT_MACHINE ? MACHINE_SERIES_POINTS : SERIES_POINTS;
    return flags & METRIC_HAS_SERIES ? series_add(&history->series, points, ts_ns, value) : 0;
}

int subject_count(struct subject *subject, enum metric metric, uint64_t ts_ns, int64_t total)
{
    const struct metric_history *before = subject_metric(subject, metric);
    int64_t risen = before->last;
    if (before->known)
        amount_add(&risen, total < before->reading ? total : total - before->reading);
    int result = subject_set(subject, metric, ts_ns, risen);
    struct metric_history *history = subject_find(subject, metric);
    if (history)
        history->reading = total;
    return result;
}

int subject_take(struct subject *subject, enum metric metric, uint64_t ts_ns, int64_t value)
{
    bool is_running = metric_table[metric].flags & METRIC_IS_RUNNING;
    value = metric_table[metric].unit == UNIT_NONE ? MAX(-AMOUNT_MAX, MIN(value, AMOUNT_MAX))
                                                   : amount_of(value);
    return (is_running ? subject_count : subject_set)(subject, metric, ts_ns, value);
}

void subject_restart_counts(struct subject *subject)
{
    for (size_t i = 0; i < subject->metrics.count; i++)
        subject->metrics.items[i].reading = 0;
}

void subject_watched_until(struct subject *subject, uint64_t ts_ns, uint64_t samples)
{
    subject->span.end_ns = MAX(subject->span.end_ns, ts_ns);
    subject->span.samples = MAX(1, samples - subject->first_sample);
}

int64_t subject_at(const struct subject *subject, enum metric metric, uint64_t ts_ns)
{
    return ts_ns < subject->span.start_ns
               ? 0
               : series_at(&subject_metric(subject, metric)->series, ts_ns);
}

int64_t subject_rise(const struct subject *subject, enum metric metric, uint64_t from_ns,
                     uint64_t to_ns)
{
    const struct series *series = &subject_metric(subject, metric)->series;
    if (to_ns < subject->span.start_ns)
        return 0;
    // A point that stands for many changes may already hold the fall that came after `to_ns`.
    return series_high(series, to_ns, to_ns) -
           (from_ns < subject->span.start_ns ? 0 : series_at(series, from_ns));
}
