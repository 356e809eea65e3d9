#include "history/leak/judge.h"

#include "history/amount.h"
#include "history/history.h"
#include "history/leak/excerpt.h"

// Shares of the limit or of the machine's memory.
#define SHORT_SHARE 0.7     // with this much in use, a kill may be for want of it
#define CULPABLE_SHARE 0.15 // growth by this much has a part in that kill
#define FLOOD_SHARE 0.3     // and by this much, whatever its shape
#define MACHINE_LEAST_SHARE 0.005
#define MACHINE_LEAST_AT_MOST (128.0 * MIB)

// Before a kill, ever shorter times are tried, each this part of the one before.
#define SHORTER_BY 3

static int64_t least_growth(const struct subject *subject, enum metric metric)
{
    int64_t least = metric_table[metric].leak.least;
    if (subject->kind != SUBJECT_MACHINE)
        return least;
    // The kernel's own needs waver with the size of the machine.
    double share = (double)subject_last(subject, METRIC_LIMIT) * MACHINE_LEAST_SHARE;
    return MAX(least, amount_round(MIN(share, MACHINE_LEAST_AT_MOST)));
}

static struct excerpt whole_of(const struct history *history, const struct subject *subject,
                               enum metric metric)
{
    return (struct excerpt){&history->timeline, &subject_metric(subject, metric)->series,
                            subject->span, subject->span.start_ns, subject->span.end_ns};
}

// The part that lies in the boot in which a time falls.
static struct excerpt in_boot_of(const struct history *history, struct excerpt excerpt,
                                 uint64_t ts_ns)
{
    for (size_t i = 0; i < history->timeline.gaps.count && history->reboots.count > 0; i++) {
        const struct gap *gap = &history->timeline.gaps.items[i];
        if (gap->cause == GAP_REBOOT && gap->to_ns <= ts_ns)
            excerpt.from_ns = MAX(excerpt.from_ns, gap->to_ns);
        else if (gap->cause == GAP_REBOOT)
            excerpt.to_ns = MIN(excerpt.to_ns, gap->from_ns);
    }
    return excerpt;
}

// The latest boot that has any.
static bool grows_to_an_end(const struct history *history, struct excerpt whole, int64_t least,
                            struct growth *growth)
{
    uint64_t ts_ns = whole.to_ns;
    for (size_t boots = 0; boots <= HISTORY_MAX_REBOOTS && ts_ns > whole.from_ns; boots++) {
        struct excerpt boot = in_boot_of(history, whole, ts_ns);
        if (excerpt_find_growth(boot, least, growth))
            return true;
        ts_ns = time_since(1, boot.from_ns);
    }
    return false;
}

// Its limit, if it was near that just before a time; else 0.
static int64_t limit_if_short(const struct history *history, const struct subject *subject,
                              uint64_t ts_ns)
{
    uint64_t before_ns = time_since(
        time_span_time_ns((struct time_span){0}, 3 * time_span_interval_s(history->span)), ts_ns);
    int64_t limit = series_high(&subject_metric(subject, METRIC_LIMIT)->series, before_ns, ts_ns);
    int64_t used = series_high(&subject_metric(subject, METRIC_MEMORY)->series, before_ns, ts_ns);
    return (double)used >= (double)limit * SHORT_SHARE ? limit : 0;
}

static const struct group *cgroup_of(const struct subject *subject)
{
    switch (subject->kind) {
    case SUBJECT_PROCESS:
        return subject_process(subject)->cgroup;
    case SUBJECT_CGROUP:
        return (const struct group *)subject;
    case SUBJECT_TREE:
    case SUBJECT_NAME:
        return ((const struct group *)subject)->home;
    default:
        return NULL;
    }
}

// The size of the smallest cgroup or machine around a subject that was short of memory; else 0.
static int64_t room_that_ran_out(const struct history *history, const struct subject *subject,
                                 uint64_t ts_ns)
{
    for (const struct group *cgroup = cgroup_of(subject); cgroup; cgroup = cgroup->parent) {
        int64_t limit = limit_if_short(history, &cgroup->subject, ts_ns);
        if (limit > 0)
            return limit;
    }
    return limit_if_short(history, &history->machine.subject, ts_ns);
}

// Of the kills at which memory around the subject was short, the one at which the metric was
// highest; of those that are about as high, the first. 0 for none.
static uint64_t worst_kill_ns(const struct history *history, const struct subject *subject,
                              const struct series *series)
{
    uint64_t worst_ns = 0;
    int64_t highest = 0;
    for (size_t i = 0; i < history->kills.entries.count; i++) {
        const struct kill_entry *entry = &history->kills.entries.items[i];
        if (entry->kind == KILL_SIGNAL || entry->ts_ns <= subject->span.start_ns ||
            entry->before_ns > subject->span.end_ns + history->manifest.interval_ns + NS_PER_S)
            continue;
        uint64_t ts_ns = MIN(entry->ts_ns, subject->span.end_ns);
        int64_t value = series_high(series, MIN(entry->before_ns, ts_ns), ts_ns);
        if (value > highest + highest / 4 && room_that_ran_out(history, subject, ts_ns) > 0) {
            worst_ns = ts_ns;
            highest = value;
        }
    }
    return worst_ns;
}

// Memory that no process holds can fill a machine in too few samples to show a trend.
static bool floods(const struct history *history, const struct subject *subject, enum metric metric,
                   struct excerpt excerpt, struct growth *growth)
{
    bool is_vessel = subject->kind == SUBJECT_CGROUP || subject->kind == SUBJECT_MACHINE;
    if (!is_vessel || metric == METRIC_PRIVATE || !metric_is_bytes(metric))
        return false;
    uint64_t interval_ns =
        time_span_time_ns((struct time_span){0}, time_span_interval_s(history->span));
    size_t gap = timeline_gap_after(&history->timeline, excerpt.to_ns);
    if (gap > 0)
        excerpt.from_ns = MAX(excerpt.from_ns, history->timeline.gaps.items[gap - 1].to_ns);
    uint64_t from_ns = excerpt.to_ns;
    int64_t high = series_high(excerpt.series, time_since(interval_ns, from_ns), from_ns);
    int64_t low = high;
    for (size_t back = 1; back <= TREND_MIN_SAMPLES; back++) {
        uint64_t ts_ns = MAX(excerpt.from_ns, time_since(back * interval_ns, excerpt.to_ns));
        if (series_at(excerpt.series, ts_ns) < low) {
            low = series_at(excerpt.series, ts_ns);
            from_ns = ts_ns;
        }
    }
    double room = (double)room_that_ran_out(history, subject, excerpt.to_ns);
    if (from_ns == excerpt.to_ns || (double)(high - low) < room * FLOOD_SHARE)
        return false;
    *growth = (struct growth){from_ns, excerpt.to_ns, high - low,
                              (double)(high - low) / seconds_of(excerpt.to_ns - from_ns)};
    return true;
}

// Growth that ended in a kill counts even if it was brief, or was freed afterwards.
static bool grows_to_a_kill(const struct history *history, const struct subject *subject,
                            enum metric metric, int64_t least, struct growth *growth)
{
    struct excerpt excerpt = whole_of(history, subject, metric);
    if (excerpt.series->points.count < 2 || subject_peak(subject, metric) < least)
        return false;
    uint64_t kill_ns = worst_kill_ns(history, subject, excerpt.series);
    if (kill_ns == 0)
        return false;
    int64_t culpable =
        amount_round((double)room_that_ran_out(history, subject, kill_ns) * CULPABLE_SHARE);
    if (metric_is_bytes(metric))
        least = MAX(least, culpable);
    else if (metric != METRIC_PROCESSES || subject_at(subject, METRIC_MEMORY, kill_ns) < culpable)
        return false;

    excerpt = in_boot_of(history, excerpt, kill_ns);
    excerpt.to_ns = MIN(excerpt.to_ns, kill_ns);
    for (uint64_t length_ns = time_since(excerpt.from_ns, excerpt.to_ns); length_ns >= NS_PER_S / 2;
         length_ns /= SHORTER_BY) {
        struct excerpt last = excerpt;
        last.from_ns = excerpt.to_ns - length_ns;
        if (excerpt_find_growth(last, least, growth))
            return true;
    }
    return excerpt.from_ns < excerpt.to_ns && floods(history, subject, metric, excerpt, growth);
}

static bool can_leak(const struct subject *subject, enum metric metric)
{
    if (metric == METRIC_MEMORY) // before Linux 4.5, and in logs
        return subject->kind == SUBJECT_PROCESS && !subject_has(subject, METRIC_PRIVATE);
    // The machine's anon memory is all in processes.
    return metric_table[metric].leak.kind &&
           !(subject->kind == SUBJECT_MACHINE && metric == METRIC_PRIVATE);
}

int leak_judge(const struct history *history, struct subject *subject)
{
    struct verdict *verdict = &subject->verdict;
    verdict->leaks.count = verdict->look_alikes.count = 0;
    // What the history works out comes first: anon memory is the likeliest leak.
    for (size_t i = 0; i < METRIC_COUNT && verdict->judged; i++) {
        enum metric metric = (enum metric)((METRICS_OF_HISTORY + i) % METRIC_COUNT);
        if (!subject_has(subject, metric) || !can_leak(subject, metric))
            continue;
        struct leak leak = {.metric = metric, .kind = metric_table[metric].leak.kind};
        int64_t least = least_growth(subject, metric);
        if (!grows_to_an_end(history, whole_of(history, subject, metric), least, &leak.growth)) {
            leak.until_kill = true;
            if (!grows_to_a_kill(history, subject, metric, least, &leak.growth))
                continue;
        }
        int result = LIST_PUSH(&verdict->leaks, leak);
        if (result < 0)
            return result;
    }
    return 0;
}

void leak_drop(struct verdict *verdict, size_t index)
{
    struct leak *leaks = verdict->leaks.items;
    memmove(&leaks[index], &leaks[index + 1], (--verdict->leaks.count - index) * sizeof *leaks);
}

int leak_dismiss(struct verdict *verdict, size_t index, enum look_alike as)
{
    struct leak leak = verdict->leaks.items[index];
    leak.doubt = as;
    leak_drop(verdict, index);
    return LIST_PUSH(&verdict->look_alikes, leak);
}

void leak_sum_up(const struct history *history, struct subject *subject)
{
    struct verdict *verdict = &subject->verdict;
    verdict->bytes_per_s = 0;
    verdict->leaked_bytes = 0;
    for (size_t i = 0; i < verdict->leaks.count; i++) {
        const struct leak *leak = &verdict->leaks.items[i];
        if (metric_is_bytes(leak->metric)) {
            verdict->bytes_per_s += leak->growth.per_s;
            amount_add(&verdict->leaked_bytes, leak->growth.amount);
        }
    }
    struct time_span span = subject->span;
    verdict->has_rate = subject_has(subject, METRIC_MEMORY) && span.end_ns > span.start_ns &&
                        (span.samples > 1 || trend_can_judge(span));
    if (verdict->has_rate && verdict->leaked_bytes == 0)
        verdict->bytes_per_s = excerpt_slope_per_s(
            in_boot_of(history, whole_of(history, subject, METRIC_MEMORY), span.end_ns));
}
