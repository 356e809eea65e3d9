#include "history/process.h"

#include "history/amount.h"

#include <stdlib.h>

#define EXEC_FOLLOWS_FORK_NS NS_PER_S
#define TEARDOWN_NS (1500 * NS_PER_MS)
#define UNKNOWN (-1)

static const enum metric traced_metrics[TRACED_KIND_COUNT] = {
    [TRACED_ANON] = METRIC_RSS_ANON,
    [TRACED_FILE] = METRIC_RSS_FILE,
    [TRACED_SHMEM] = METRIC_RSS_SHMEM,
    [TRACED_SWAP] = METRIC_SWAP,
};

static void forget_memory(struct process_history *process)
{
    subject_forget_metrics(&process->subject);
    process->fall_ns = 0;
    mapping_log_done(&process->mappings);
}

void process_history_free(struct process_history *process)
{
    if (!process)
        return;
    subject_done(&process->subject);
    mapping_log_done(&process->mappings);
    frequency_use_done(&process->frequencies);
    open_files_done(&process->files);
    buffer_done(&process->arguments);
    free(process->membership.globs.items);
    free(process);
}

static int64_t value_in(const struct metric_values *values, enum metric metric)
{
    return metric_is_present(values, metric) ? amount_of(metric_get(values, metric)) : UNKNOWN;
}

static int64_t either_in(const struct metric_values *values, enum metric metric, enum metric other)
{
    return value_in(values, metric_is_present(values, metric) ? metric : other);
}

static int64_t sum_known(int64_t value, int64_t optional)
{
    return value == UNKNOWN ? UNKNOWN : value + MAX(optional, 0);
}

static bool fell_just_before(const struct process_history *process, uint64_t ts_ns)
{
    return process->fall_ns && time_since(process->fall_ns, ts_ns) < TEARDOWN_NS;
}

// Any fall may turn out to be the teardown.
static void note_fall(struct process_history *process, uint64_t ts_ns, int64_t memory)
{
    struct subject *subject = &process->subject;
    int64_t last = subject_last(subject, METRIC_MEMORY);
    if (memory > last)
        process->fall_ns = 0;
    if (memory == UNKNOWN || memory >= last || fell_just_before(process, ts_ns))
        return;
    process->fall_ns = ts_ns;
    for (size_t i = 0; i < subject->metrics.count; i++)
        subject->metrics.items[i].before_fall = subject->metrics.items[i].last;
}

static int store_read(struct process_history *process, const struct metric_values *values,
                      uint64_t slots, uint64_t ts_ns)
{
    int result = 0;
    for (; slots && result == 0; slots &= slots - 1) {
        enum metric metric = (enum metric)__builtin_ctzll(slots);
        unsigned flags = metric_table[metric].flags;
        if (!(flags & (METRIC_IS_KEPT | METRIC_HAS_SERIES)))
            continue;
        if (flags & METRIC_IS_RUNNING && process->born_within &&
            !subject_has(&process->subject, metric))
            result = subject_count(&process->subject, metric, ts_ns, 0);
        if (result == 0)
            result = subject_take(&process->subject, metric, ts_ns, metric_get(values, metric));
    }
    return result;
}

// Stores those of the values that are in `slots`, and what follows from them all.
static int store_metrics(struct process_history *process, const struct metric_values *values,
                         uint64_t slots, uint64_t ts_ns)
{
    int64_t rss = either_in(values, METRIC_RSS, METRIC_SMAPS_RSS);
    int64_t swap = either_in(values, METRIC_SWAP, METRIC_SMAPS_SWAP);
    note_fall(process, ts_ns, sum_known(rss, swap));
    int result = store_read(process, values, slots, ts_ns);

    int64_t anon = value_in(values, METRIC_RSS_ANON);
    anon -= MIN(MAX(anon, 0), subject_last(&process->subject, METRIC_LAZY_FREE));
    int64_t drm = either_in(values, METRIC_DRM_TOTAL, METRIC_DRM_RESIDENT);
    int64_t dmabuf = value_in(values, METRIC_DMABUF);
    const struct {
        enum metric metric;
        int64_t value;
    } figures[] = {
        {METRIC_RSS, rss},
        {METRIC_SWAP, swap},
        {METRIC_MEMORY, sum_known(rss, swap)},
        {METRIC_PRIVATE, sum_known(anon, swap)}, // so that paging out hides no growth
        {METRIC_GPU, MAX(drm, dmabuf)},          // a buffer can be in both
    };
    for (size_t i = 0; i < COUNT_OF(figures) && result == 0; i++)
        if (figures[i].value != UNKNOWN)
            result = subject_set(&process->subject, figures[i].metric, ts_ns, figures[i].value);
    return result;
}

// A watermark that rises above every sample is a peak between two of them.
static int update_watermark(struct process_history *process, const struct process *now,
                            uint64_t ts_ns)
{
    int64_t watermark = value_in(&now->counters, METRIC_RSS_WATERMARK);
    const struct metric_history *rss = process_metric(process, METRIC_RSS);
    if (watermark == UNKNOWN || watermark == process->watermark || !rss->known)
        return 0;
    bool is_news = process->watermark > 0 || process->born_within;
    if (!is_news && watermark > rss->peak)
        process->earlier_peak = watermark;
    process->watermark = watermark;
    return is_news ? subject_raise_peak(&process->subject, METRIC_RSS, ts_ns, watermark) : 0;
}

static void update_cpu(struct process_history *process, const struct process *now)
{
    int64_t ns = sum_known(value_in(&now->counters, METRIC_USER_NS),
                           value_in(&now->counters, METRIC_KERNEL_NS));
    if (ns == UNKNOWN)
        return;
    if (!process->has_cpu && !process->born_within)
        process->cpu_before_ns = ns;
    process->has_cpu = true;
    process->cpu_total_ns = MAX(process->cpu_total_ns, ns);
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

static struct slice kept_arguments(const struct process *now)
{
    return (struct slice){now->arguments.data,
                          MIN(now->arguments.size, PROCESS_HISTORY_ARGUMENT_BYTES)};
}

int process_history_set_name(struct process_history *process, struct slice name)
{
    return name.size > 0 ? buffer_assign(&process->subject.name, kept_name(name)) : 0;
}

bool process_history_has_name(const struct process_history *process, struct slice name)
{
    return slice_equals(process_history_name(process), kept_name(name));
}

bool process_history_is_named_as(const struct process_history *process, const struct process *now)
{
    return process_history_has_name(process, buffer_slice(&now->name)) &&
           slice_equals(buffer_slice(&process->arguments), kept_arguments(now));
}

bool process_history_is_named_as_recorder(const struct process_history *process)
{
    return slice_starts_with(process_history_name(process), SLICE("proctape"));
}

static int update_name(struct process_history *process, const struct process *now)
{
    if (process_history_is_named_as(process, now))
        return 0;
    // Only exec lowers the watermark. Until then the memory was a copy of the parent's.
    int64_t watermark = value_in(&now->counters, METRIC_RSS_WATERMARK);
    if (process->is_fork && watermark != UNKNOWN && watermark < process->watermark)
        forget_memory(process);
    // A process loses its arguments on its way out.
    process->is_fork &=
        now->arguments.size == 0 && process_history_has_name(process, buffer_slice(&now->name));
    int result = process_history_set_name(process, buffer_slice(&now->name));
    if (result == 0 && now->arguments.size > 0)
        result = buffer_assign(&process->arguments, kept_arguments(now));
    return result;
}

void process_history_extend_block(struct process_history *process, uint64_t ts_ns)
{
    uint64_t block_ns = time_since(process->blocked_since_ns, ts_ns);
    if (process->state == 'D' && block_ns > process->longest_block_ns) {
        process->longest_block_ns = block_ns;
        process->longest_block_from_ns = process->blocked_since_ns;
    }
}

static void update_status(struct process_history *process, const struct process *now,
                          uint64_t ts_ns)
{
    process->is_kthread = now->is_kthread;
    process->has_uid = now->has_uid;
    process->uid = now->uid;
    if (now->has_ppid)
        process->ppid = now->ppid;
    if (now->has_wait_status) {
        process->has_wait_status = true;
        process->wait_status = now->wait_status;
    }
    if (now->state != process->state)
        process->blocked_since_ns = now->state == 'D' ? ts_ns : 0;
    process->state = now->state;
}

// An exiting process gives up its memory a moment before it turns zombie.
static bool has_lost_memory(const struct process_history *process, const struct process *now)
{
    return subject_last(&process->subject, METRIC_RSS) > 0 &&
           value_in(&now->counters, METRIC_VIRT) <= 0 &&
           either_in(&now->counters, METRIC_RSS, METRIC_SMAPS_RSS) == 0;
}

// Pages of a shared segment that it had mapped already.
static void note_touched(struct process_history *process, const struct process *now)
{
    const struct subject *subject = &process->subject;
    int64_t rise =
        value_in(&now->counters, METRIC_RSS_SHMEM) - subject_last(subject, METRIC_RSS_SHMEM);
    if (rise > 0 && subject_has(subject, METRIC_VIRT) &&
        value_in(&now->counters, METRIC_VIRT) - subject_last(subject, METRIC_VIRT) < rise / 2)
        amount_add(&process->membership.touched, rise);
}

int process_history_update(struct process_history *process, const struct process *now,
                           uint64_t ts_ns, bool is_arrival)
{
    bool is_baseline = is_arrival && (process->has_cpu || !process->born_within);
    update_status(process, now, ts_ns);
    update_cpu(process, now);
    int result = update_name(process, now);
    if (result == 0)
        result = frequency_use_update(&process->frequencies, now, is_baseline);
    if (subject_last(&process->subject, METRIC_RSS) == 0 ||
        either_in(&now->counters, METRIC_RSS, METRIC_SMAPS_RSS) > 0)
        process->emptied_ns = 0;
    else if (!process->emptied_ns)
        process->emptied_ns = ts_ns;
    if (result < 0 || now->is_zombie || now->is_kthread || has_lost_memory(process, now))
        return result;

    note_touched(process, now);
    const struct metric_values *values = &now->counters;
    bool needs_all = is_arrival || process->subject.metrics.count == 0;
    result = store_metrics(process, values, needs_all ? values->present : values->changed, ts_ns);
    if (result == 0)
        result = update_watermark(process, now, ts_ns);
    if (result == 0)
        result = open_files_update(&process->files, now);
    return result < 0 ? result : update_mappings(&process->mappings, &now->mappings, ts_ns);
}

// A kind of memory that has had no event is as it was when the recording began.
static int64_t traced_value(const struct process_history *process, enum traced_kind kind)
{
    if (process->traced.seen & BIT(kind))
        return process->traced.values[kind];
    return process->born_within ? 0 : process_metric(process, traced_metrics[kind])->first;
}

static int64_t traced_rss(const struct process_history *process)
{
    return traced_value(process, TRACED_ANON) + traced_value(process, TRACED_FILE) +
           traced_value(process, TRACED_SHMEM);
}

static int trace_name(struct process_history *process, const struct derived_counter *counter)
{
    if (counter->name.size == 0 || process_history_has_name(process, counter->name))
        return 0;
    if (process->subject.name.size > 0 && counter->forked_at_ns &&
        time_since(counter->forked_at_ns, counter->ts_ns) < EXEC_FOLLOWS_FORK_NS)
        forget_memory(process);
    return process_history_set_name(process, counter->name);
}

// For a process that no sample holds, the events are the whole story.
static int trace_unsampled(struct process_history *process, const struct derived_counter *counter)
{
    struct metric_values values = {0};
    for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++)
        if (process->traced.seen & BIT(kind))
            metric_set(&values, traced_metrics[kind], process->traced.values[kind]);
    metric_set(&values, METRIC_RSS, traced_rss(process));
    struct time_span *span = &process->subject.span;
    process->gone_ns = span->end_ns = MAX(span->end_ns, counter->ts_ns);
    bool has_memory = traced_rss(process) + traced_value(process, TRACED_SWAP) > 0;
    if (!process_history_was_killed(process))
        process->fate = has_memory && !process->traced_end_ns ? FATE_RUNNING : FATE_EXITED;
    int result = trace_name(process, counter);
    return result < 0 ? result : store_metrics(process, &values, values.present, counter->ts_ns);
}

static int trace_rss(struct process_history *process, enum traced_kind kind,
                     const struct derived_counter *counter)
{
    if (amount_of(counter->value) > process->traced.values[kind] &&
        (process->traced.seen & BIT(kind)))
        process->traced_end_ns = 0;
    process->traced.seen |= 1U << kind;
    process->traced.values[kind] = amount_of(counter->value);
    if (!process->in_proc)
        return trace_unsampled(process, counter);

    // Under another name than the samples give, it is still a copy of its parent.
    if (process->born_within && counter->name.size > 0 &&
        !process_history_has_name(process, counter->name))
        return 0;
    struct subject *subject = &process->subject;
    int result = subject_raise_peak(subject, METRIC_RSS, counter->ts_ns, traced_rss(process));
    return result == 0 && kind == TRACED_SWAP
               ? subject_raise_peak(subject, METRIC_SWAP, counter->ts_ns,
                                    traced_value(process, kind))
               : result;
}

// Where descriptors give its GPU memory too, those figures stand.
static int trace_gpu(struct process_history *process, const struct derived_counter *counter)
{
    struct subject *subject = &process->subject;
    if (subject_has(subject, METRIC_GPU) && !process->traced.has_gpu)
        return 0;
    process->traced.has_gpu = true;
    *(counter->metric == METRIC_GPU_TOTAL ? &process->traced.gpu : &process->traced.dmabuf) =
        amount_of(counter->value);
    int result = 0;
    if (!process->in_proc) {
        subject->span.end_ns = MAX(subject->span.end_ns, counter->ts_ns);
        result = trace_name(process, counter);
    }
    return result < 0 ? result
                      : subject_set(subject, METRIC_GPU, counter->ts_ns,
                                    MAX(process->traced.gpu, process->traced.dmabuf));
}

static enum traced_kind traced_kind_of(enum metric metric)
{
    enum traced_kind kind = 0;
    while (kind < TRACED_KIND_COUNT && traced_metrics[kind] != metric)
        kind++;
    return kind;
}

bool process_history_traces_rss(const struct derived_counter *counter)
{
    return counter->of_process && traced_kind_of(counter->metric) < TRACED_KIND_COUNT;
}

bool process_history_traces_gpu(const struct derived_counter *counter)
{
    return counter->of_process &&
           (counter->metric == METRIC_GPU_TOTAL || counter->metric == METRIC_DMABUF_RSS);
}

int process_history_trace(struct process_history *process, const struct derived_counter *counter)
{
    assert(process_history_traces_rss(counter) || process_history_traces_gpu(counter));
    return process_history_traces_gpu(counter)
               ? trace_gpu(process, counter)
               : trace_rss(process, traced_kind_of(counter->metric), counter);
}

void process_history_trace_end(struct process_history *process, uint64_t ts_ns)
{
    if (process->traced_end_ns)
        return;
    process->traced_end_ns = ts_ns;
    if (!process->in_proc && process->fate == FATE_RUNNING) {
        struct time_span *span = &process->subject.span;
        process->fate = FATE_EXITED;
        process->gone_ns = span->end_ns = MAX(span->end_ns, ts_ns);
    }
}

int64_t process_history_final_value(const struct process_history *process, enum metric metric)
{
    const struct metric_history *history = process_metric(process, metric);
    bool tore_down =
        process->fate != FATE_RUNNING && fell_just_before(process, process->subject.span.end_ns);
    return tore_down ? history->before_fall : history->last;
}

bool process_history_was_killed(const struct process_history *process)
{
    return process->fate == FATE_KILLED || process->fate == FATE_PROBABLY_KILLED;
}

uint64_t process_history_end_ns(const struct process_history *process)
{
    return process_history_was_killed(process) ? process->killed_ns : process->subject.span.end_ns;
}

int64_t process_history_cpu_ns(const struct process_history *process)
{
    return process->cpu_total_ns - process->cpu_before_ns;
}

double process_history_cpu_percent(const struct process_history *process)
{
    // Part of a new process's time was spent before its first sample.
    const struct time_span *span = &process->subject.span;
    uint64_t start_ns = span->start_ns;
    if (process->born_within && process->born_ns)
        start_ns = MIN(start_ns, process->born_ns);
    uint64_t length_ns = time_since(start_ns, span->end_ns);
    if (!process->has_cpu || span->samples < 2 || length_ns == 0)
        return -1;
    return 100 * (double)process_history_cpu_ns(process) / (double)length_ns;
}

bool process_history_is_in(const struct process_history *process, const struct group *group)
{
    if (group->subject.kind == SUBJECT_NAME)
        return process->name_group == group;
    return group_contains(group,
                          group->subject.kind == SUBJECT_TREE ? process->tree : process->cgroup);
}

int process_history_compare_identity(const struct process_history *a,
                                     const struct process_history *b)
{
    if (a->pid != b->pid)
        return ORDER_DESCENDING(b->pid, a->pid);
    if (a->subject.span.start_ns != b->subject.span.start_ns)
        return ORDER_DESCENDING(b->subject.span.start_ns, a->subject.span.start_ns);
    return ORDER_DESCENDING(b->born_ns, a->born_ns);
}
