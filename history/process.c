#include "history/process.h"

#include "history/amount.h"

#include <stdlib.h>

#define EXEC_FOLLOWS_FORK_NS NS_PER_S
#define TEARDOWN_NS (1500 * NS_PER_MS)
#define UNKNOWN (-1)

#define GAUGES_WITHOUT_SERIES (BIT(GAUGE_RSS) | BIT(GAUGE_ANON) | BIT(GAUGE_PSS))

static const struct {
    enum gauge gauge;
    enum metric counter;
} traced_counters[] = {
    {GAUGE_ANON, METRIC_RSS_ANON},
    {GAUGE_FILE, METRIC_RSS_FILE},
    {GAUGE_SHMEM, METRIC_RSS_SHMEM},
    {GAUGE_SWAP, METRIC_SWAP},
};

static void forget_memory(struct process_history *profile)
{
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        series_done(&profile->gauges[i].series);
        profile->gauges[i] = (struct metric_history){0};
    }
    profile->fall_ns = 0;
    mapping_log_done(&profile->mappings);
}

void process_history_free(struct process_history *profile)
{
    if (!profile)
        return;
    forget_memory(profile);
    frequency_use_done(&profile->frequencies);
    buffer_done(&profile->name);
    buffer_done(&profile->arguments);
    free(profile);
}

static void raise_peak(struct metric_history *gauge, uint64_t ts_ns, int64_t value)
{
    if (gauge->known && value <= gauge->peak)
        return;
    gauge->known = true;
    gauge->peak = value;
    gauge->peak_ns = ts_ns;
}

static int64_t sum_known(int64_t value, int64_t optional)
{
    return value == UNKNOWN ? UNKNOWN : value + MAX(optional, 0);
}

static bool fell_just_before(const struct process_history *profile, uint64_t ts_ns)
{
    return profile->fall_ns && time_since(profile->fall_ns, ts_ns) < TEARDOWN_NS;
}

// Any fall may turn out to be the teardown.
static void note_fall(struct process_history *profile, uint64_t ts_ns, int64_t memory)
{
    int64_t last = profile->gauges[GAUGE_MEMORY].last;
    if (memory > last)
        profile->fall_ns = 0;
    if (memory == UNKNOWN || memory >= last || fell_just_before(profile, ts_ns))
        return;
    profile->fall_ns = ts_ns;
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        profile->gauges[i].before_fall = profile->gauges[i].last;
}

// Fills in the gauges that are sums of others, and stores all that are known.
static int store_gauges(struct process_history *profile, uint64_t ts_ns,
                        int64_t values[GAUGE_COUNT])
{
    values[GAUGE_MEMORY] = sum_known(values[GAUGE_RSS], values[GAUGE_SWAP]);
    values[GAUGE_PRIVATE] = sum_known(values[GAUGE_ANON], values[GAUGE_SWAP]);
    note_fall(profile, ts_ns, values[GAUGE_MEMORY]);
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        struct metric_history *gauge = &profile->gauges[i];
        if (values[i] == UNKNOWN)
            continue;
        if (!gauge->known)
            gauge->first = gauge->before_fall = values[i];
        gauge->last = values[i];
        gauge->sampled_peak = MAX(gauge->sampled_peak, values[i]);
        raise_peak(gauge, ts_ns, values[i]);
        if (!(GAUGES_WITHOUT_SERIES & BIT(i)) &&
            series_add(&gauge->series, SERIES_POINTS, ts_ns, values[i]) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int64_t value_of(const struct process *process, enum metric counter)
{
    const struct metric_values *counters = &process->counters;
    return counters->present & BIT(counter) ? amount_of(counters->values[counter]) : UNKNOWN;
}

static int64_t either_of(const struct process *process, enum metric counter, enum metric other)
{
    return value_of(process, process->counters.present & BIT(counter) ? counter : other);
}

static int update_gauges(struct process_history *profile, const struct process *process,
                         uint64_t ts_ns)
{
    int64_t drm = either_of(process, METRIC_DRM_TOTAL, METRIC_DRM_RESIDENT);
    int64_t dmabuf = value_of(process, METRIC_DMABUF);
    int64_t values[GAUGE_COUNT] = {
        [GAUGE_RSS] = either_of(process, METRIC_RSS, METRIC_SMAPS_RSS),
        [GAUGE_ANON] = value_of(process, METRIC_RSS_ANON),
        [GAUGE_FILE] = value_of(process, METRIC_RSS_FILE),
        [GAUGE_SHMEM] = value_of(process, METRIC_RSS_SHMEM),
        [GAUGE_SWAP] = either_of(process, METRIC_SWAP, METRIC_SMAPS_SWAP),
        [GAUGE_PSS] = value_of(process, METRIC_PSS),
        [GAUGE_GPU] = MAX(drm, dmabuf), // a buffer can be in both
        [GAUGE_FDS] = value_of(process, METRIC_FDS),
        [GAUGE_THREADS] = value_of(process, METRIC_THREADS),
    };
    return store_gauges(profile, ts_ns, values);
}

// A watermark that rises above every sample is a peak between two of them.
static void update_watermark(struct process_history *profile, const struct process *process,
                             uint64_t ts_ns)
{
    int64_t watermark = value_of(process, METRIC_RSS_WATERMARK);
    struct metric_history *rss = &profile->gauges[GAUGE_RSS];
    if (watermark == UNKNOWN || watermark == profile->watermark || !rss->known)
        return;
    if (profile->watermark > 0 || profile->born_within)
        raise_peak(rss, ts_ns, watermark);
    else if (watermark > rss->peak)
        profile->earlier_peak = watermark;
    profile->watermark = watermark;
}

static void update_cpu(struct process_history *profile, const struct process *process)
{
    int64_t ns = sum_known(value_of(process, METRIC_USER_NS), value_of(process, METRIC_KERNEL_NS));
    if (ns == UNKNOWN)
        return;
    if (!profile->has_cpu && !profile->born_within)
        profile->cpu_before_ns = ns;
    profile->has_cpu = true;
    profile->cpu_total_ns = MAX(profile->cpu_total_ns, ns);
}

static int update_mappings(struct mapping_log *log, const struct mappings *mappings, uint64_t ts_ns)
{
    bool is_news = mappings->changed || log->count == 0;
    return mappings->present && mappings->list.count > 0 && is_news
               ? mapping_log_add(log, mappings, ts_ns)
               : 0;
}

static struct slice kept_name(struct slice name)
{
    return (struct slice){name.data, MIN(name.size, PROCESS_HISTORY_NAME_BYTES)};
}

static struct slice kept_arguments(const struct process *process)
{
    return (struct slice){process->arguments.data,
                          MIN(process->arguments.size, PROCESS_HISTORY_ARGUMENT_BYTES)};
}

int process_history_set_name(struct process_history *profile, struct slice name)
{
    return name.size > 0 ? buffer_assign(&profile->name, kept_name(name)) : 0;
}

bool process_history_has_name(const struct process_history *profile, struct slice name)
{
    return slice_equals(buffer_slice(&profile->name), kept_name(name));
}

bool process_history_is_named_as(const struct process_history *profile,
                                 const struct process *process)
{
    return process_history_has_name(profile, buffer_slice(&process->name)) &&
           slice_equals(buffer_slice(&profile->arguments), kept_arguments(process));
}

static int update_name(struct process_history *profile, const struct process *process)
{
    if (process_history_is_named_as(profile, process))
        return 0;
    // Only exec lowers the watermark. Until then the memory was a copy of the parent's.
    int64_t watermark = value_of(process, METRIC_RSS_WATERMARK);
    if (profile->is_fork && watermark != UNKNOWN && watermark < profile->watermark)
        forget_memory(profile);
    profile->is_fork = false;

    // A process loses its arguments on its way out.
    int result = process_history_set_name(profile, buffer_slice(&process->name));
    if (result == 0 && process->arguments.size > 0)
        result = buffer_assign(&profile->arguments, kept_arguments(process));
    return result;
}

// An exiting process gives up its memory a moment before it turns zombie.
static bool has_lost_memory(const struct process_history *profile, const struct process *process)
{
    return profile->gauges[GAUGE_RSS].last > 0 && value_of(process, METRIC_VIRT) <= 0 &&
           either_of(process, METRIC_RSS, METRIC_SMAPS_RSS) == 0;
}

int process_history_update(struct process_history *profile, const struct process *process,
                           uint64_t ts_ns, bool is_arrival)
{
    bool is_baseline = is_arrival && (profile->has_cpu || !profile->born_within);
    profile->is_kthread = process->is_kthread;
    update_cpu(profile, process);
    int result = update_name(profile, process);
    if (result == 0)
        result = frequency_use_update(&profile->frequencies, process, is_baseline);
    if (result < 0 || process->is_zombie || process->is_kthread ||
        has_lost_memory(profile, process))
        return result;

    result = update_gauges(profile, process, ts_ns);
    update_watermark(profile, process, ts_ns);
    return result < 0 ? result : update_mappings(&profile->mappings, &process->mappings, ts_ns);
}

bool process_history_traced_gauge(const struct derived_counter *counter, enum gauge *gauge)
{
    for (size_t i = 0; counter->of_process && i < COUNT_OF(traced_counters); i++) {
        if (strcmp(counter->counter, metric_table[traced_counters[i].counter].name) == 0) {
            *gauge = traced_counters[i].gauge;
            return true;
        }
    }
    return false;
}

// A kind of memory that has had no event is as it was when the recording began.
static int64_t traced_value(const struct process_history *profile, enum gauge gauge)
{
    if (profile->traced.seen & BIT(gauge))
        return profile->traced.values[gauge];
    return profile->born_within ? 0 : profile->gauges[gauge].first;
}

static int64_t traced_rss(const struct process_history *profile)
{
    return traced_value(profile, GAUGE_ANON) + traced_value(profile, GAUGE_FILE) +
           traced_value(profile, GAUGE_SHMEM);
}

static int trace_name(struct process_history *profile, const struct derived_counter *counter)
{
    if (counter->name.size == 0 || process_history_has_name(profile, counter->name))
        return 0;
    if (profile->name.size > 0 && counter->forked_at_ns &&
        time_since(counter->forked_at_ns, counter->ts_ns) < EXEC_FOLLOWS_FORK_NS)
        forget_memory(profile);
    return process_history_set_name(profile, counter->name);
}

// For a process that no sample holds, the events are the whole story.
static int trace_unsampled(struct process_history *profile, const struct derived_counter *counter)
{
    int64_t values[GAUGE_COUNT];
    for (enum gauge i = 0; i < GAUGE_COUNT; i++)
        values[i] = profile->traced.seen & BIT(i) ? profile->traced.values[i] : UNKNOWN;
    values[GAUGE_RSS] = traced_rss(profile);
    profile->gone_ns = profile->span.end_ns = MAX(profile->span.end_ns, counter->ts_ns);
    bool has_memory = values[GAUGE_RSS] + traced_value(profile, GAUGE_SWAP) > 0;
    if (!process_history_was_killed(profile))
        profile->fate = has_memory && !profile->traced_end_ns ? FATE_RUNNING : FATE_EXITED;
    int result = trace_name(profile, counter);
    return result < 0 ? result : store_gauges(profile, counter->ts_ns, values);
}

int process_history_trace(struct process_history *profile, enum gauge gauge,
                          const struct derived_counter *counter)
{
    if (amount_of(counter->value) > profile->traced.values[gauge] &&
        (profile->traced.seen & BIT(gauge)))
        profile->traced_end_ns = 0;
    profile->traced.seen |= 1U << gauge;
    profile->traced.values[gauge] = amount_of(counter->value);
    if (!profile->in_proc)
        return trace_unsampled(profile, counter);

    // Under another name than the samples give, it is still a copy of its parent.
    if (profile->born_within && counter->name.size > 0 &&
        !process_history_has_name(profile, counter->name))
        return 0;
    raise_peak(&profile->gauges[GAUGE_RSS], counter->ts_ns, traced_rss(profile));
    if (gauge == GAUGE_SWAP)
        raise_peak(&profile->gauges[gauge], counter->ts_ns, traced_value(profile, gauge));
    return 0;
}

void process_history_trace_end(struct process_history *profile, uint64_t ts_ns)
{
    if (profile->traced_end_ns)
        return;
    profile->traced_end_ns = ts_ns;
    if (!profile->in_proc && profile->fate == FATE_RUNNING) {
        profile->fate = FATE_EXITED;
        profile->gone_ns = profile->span.end_ns = MAX(profile->span.end_ns, ts_ns);
    }
}

int64_t process_history_final_value(const struct process_history *profile, enum gauge gauge)
{
    bool tore_down =
        profile->fate != FATE_RUNNING && fell_just_before(profile, profile->span.end_ns);
    return tore_down ? profile->gauges[gauge].before_fall : profile->gauges[gauge].last;
}

bool process_history_was_killed(const struct process_history *profile)
{
    return profile->fate == FATE_KILLED || profile->fate == FATE_PROBABLY_KILLED;
}

uint64_t process_history_end_ns(const struct process_history *profile)
{
    return process_history_was_killed(profile) ? profile->killed_ns : profile->span.end_ns;
}

int64_t process_history_cpu_ns(const struct process_history *profile)
{
    return profile->cpu_total_ns - profile->cpu_before_ns;
}

double process_history_cpu_percent(const struct process_history *profile)
{
    // Part of a new process's time was spent before its first sample.
    uint64_t start_ns = profile->span.start_ns;
    if (profile->born_within && profile->born_ns)
        start_ns = MIN(start_ns, profile->born_ns);
    uint64_t length_ns = time_since(start_ns, profile->span.end_ns);
    if (!profile->has_cpu || profile->span.samples < 2 || length_ns == 0)
        return -1;
    return 100 * (double)process_history_cpu_ns(profile) / (double)length_ns;
}

int process_history_compare_identity(const struct process_history *a,
                                     const struct process_history *b)
{
    if (a->pid != b->pid)
        return ORDER_DESCENDING(b->pid, a->pid);
    if (a->span.start_ns != b->span.start_ns)
        return ORDER_DESCENDING(b->span.start_ns, a->span.start_ns);
    return ORDER_DESCENDING(b->born_ns, a->born_ns);
}
