#include "report/check/measure.h"

#include "base/name_match.h"

// A recorded peak this near to that of the resource usage is taken to be the same one.
#define SAME_PEAK_SHARE 0.9
#define MOST_OF_PEAK_SHARE 0.5

static void keep_if_worst(struct budget_result *result, const struct measurement *figure)
{
    size_t rank = result->worst_count;
    while (rank > 0 && figure->value > result->worst[rank - 1].value)
        rank--;
    if (rank == CHECK_WORST)
        return;
    result->worst_count = MIN(result->worst_count + 1, CHECK_WORST);
    memmove(&result->worst[rank + 1], &result->worst[rank],
            (result->worst_count - 1 - rank) * sizeof *figure);
    result->worst[rank] = *figure;
}

static void add_figure(struct budget_result *result, const struct measurement *figure)
{
    result->measured++;
    result->over += figure->value > result->limit;
    if (result->budget.metric.kind == BUDGET_KILLS)
        result->kills += figure->value;
    keep_if_worst(result, figure);
}

static void note_lacking(struct budget_result *result, const struct measurement *figure)
{
    if (!result->has_lacking)
        result->lacking = *figure;
    result->has_lacking = true;
}

static bool take_peak(const struct subject *subject, enum metric metric, struct measurement *figure)
{
    const struct metric_history *course = subject_metric(subject, metric);
    figure->value = (double)course->peak;
    figure->ts_ns = course->peak_ns;
    figure->remark = metric_peaked_between_samples(course) ? "between samples" : NULL;
    return course->known;
}

// False if the recording does not have the figure.
static bool take_figure(const struct budget_metric *metric, const struct process_history *process,
                        struct measurement *figure)
{
    const struct verdict *verdict = &process->subject.verdict;
    switch (metric->kind) {
    case BUDGET_KILLS:
        figure->value = process_history_was_killed(process) && process->killer != KILL_SIGNAL;
        figure->remark = process->fate == FATE_PROBABLY_KILLED ? "the likely victim" : NULL;
        return true;
    case BUDGET_GROWTH:
        figure->value = verdict->bytes_per_s;
        figure->remark = verdict->leaked_bytes > 0 ? "a suspected leak" : NULL;
        return verdict->has_rate;
    case BUDGET_CPU:
        if (metric->unit == BUDGET_PERCENT) {
            figure->value = process_history_cpu_percent(process);
            return figure->value >= 0;
        }
        figure->value = (double)process_history_cpu_ns(process);
        return process->has_cpu && (process->born_within || process->subject.span.samples > 1);
    case BUDGET_TOTAL: // which is at least what any one of them had
        return take_peak(&process->subject, METRIC_RSS, figure);
    default:
        return take_peak(&process->subject, metric->row, figure);
    }
}

// Two samples cannot tell a rate from the step that any program takes as it starts.
static bool is_only_start_up(const struct budget_result *result,
                             const struct process_history *process, double figure)
{
    return result->budget.metric.kind == BUDGET_GROWTH && process->born_within &&
           process->subject.span.samples == 2 && !process->subject.verdict.judged &&
           (figure > result->limit || result->budget.base != BUDGET_ABSOLUTE);
}

static bool is_in_doubt(const struct kill_entry *entry)
{
    return entry->kind != KILL_SIGNAL && !entry->victim && !kill_entry_has_name(entry);
}

static bool may_be_unnamed_victim(const struct kill_log *log, const struct process_history *process)
{
    for (size_t i = 0; process->fate == FATE_EXITED && i < log->entries.count; i++) {
        const struct kill_entry *entry = &log->entries.items[i];
        if (entry->kind != KILL_SIGNAL && (!entry->is_certain || is_in_doubt(entry)) &&
            kill_entry_could_be(entry, process))
            return true;
    }
    return false;
}

void measure_process(const struct history *history, struct budget_result *result,
                     const struct process_history *process)
{
    const struct budget *budget = &result->budget;
    if (budget->metric.kind == BUDGET_CGROUP_PEAK)
        return;
    int64_t rss = subject_peak(&process->subject, METRIC_RSS);
    if (process->has_cpu && !process->is_recorder)
        result->recorded_cpu_ns += (double)process_history_cpu_ns(process);
    if (!name_matches(budget->glob, process_history_name(process),
                      buffer_slice(&process->arguments))) {
        if (!process->is_recorder)
            result->largest_other = MAX(result->largest_other, rss);
        return;
    }
    result->matched++;
    result->largest_match = MAX(result->largest_match, rss);
    struct measurement figure = {.label =
                                     process_label_of(process->pid, process_history_name(process)),
                                 .ts_ns = process_history_end_ns(process)};
    if (take_figure(&budget->metric, process, &figure) &&
        !is_only_start_up(result, process, figure.value)) {
        add_figure(result, &figure);
    } else if (subject_has(&process->subject, METRIC_RSS) || process->fate == FATE_RUNNING) {
        bool was_fleeting = process->subject.span.samples < 2 &&
                            (process->born_within || process->fate != FATE_RUNNING);
        result->unmeasured += !process->is_kthread;
        if (!was_fleeting && !process->is_kthread && !budget_is_for_all(budget))
            note_lacking(result, &figure);
    }
    if (budget->metric.kind == BUDGET_KILLS && !budget_is_for_all(budget) &&
        may_be_unnamed_victim(&history->kills, process))
        note_lacking(result, &figure);
}

// A kill at its limit shows that a cgroup was full of what could not be reclaimed.
static void take_kills_at_limit(const struct kill_log *log, struct slice path,
                                struct measurement *figure)
{
    for (size_t i = 0; i < log->entries.count; i++) {
        const struct kill_entry *entry = &log->entries.items[i];
        if ((double)entry->limit.bytes > figure->value &&
            slice_equals(buffer_slice(&entry->limit_cgroup), path)) {
            figure->value = (double)entry->limit.bytes;
            figure->ts_ns = entry->ts_ns;
            figure->remark = "its limit, at a kill";
        }
    }
}

void measure_group(const struct history *history, struct budget_result *result,
                   const struct group *group)
{
    const struct subject *cgroup = &group->subject;
    struct slice path = buffer_slice(&cgroup->name);
    if (result->budget.metric.kind != BUDGET_CGROUP_PEAK || cgroup->kind != SUBJECT_CGROUP ||
        !(name_matches(result->budget.glob, path, path) ||
          name_matches(result->budget.glob, buffer_slice(&group->label), SLICE(""))))
        return;
    result->matched++;
    size_t skipped = path.size - MIN(path.size, PROCESS_HISTORY_NAME_BYTES);
    struct measurement figure = {
        .of = MEASURED_CGROUP,
        .label = process_label_of(0, (struct slice){path.data + skipped, path.size - skipped})};
    if (!take_peak(cgroup, result->budget.metric.row, &figure)) {
        // One without the memory controller counts in the cgroup around it.
        bool is_covered = group->parent && group->parent->has_own_figures &&
                          name_matches(result->budget.glob,
                                       buffer_slice(&group->parent->subject.name), SLICE(""));
        result->unmeasured += !is_covered;
        if (!is_covered && !budget_is_for_all(&result->budget))
            note_lacking(result, &figure);
        return;
    }
    take_kills_at_limit(&history->kills, path, &figure);
    add_figure(result, &figure);

    // The kernel's own mark has the page cache in it, and may be from before the recording.
    const struct metric_history *mark = subject_metric(cgroup, METRIC_CGROUP_PEAK);
    double unseen = (double)(mark->peak - subject_peak(cgroup, METRIC_CGROUP_FILE));
    bool is_new = mark->peak > mark->first || cgroup->first_sample > 0;
    if (is_new && unseen * SAME_PEAK_SHARE > figure.value && unseen > result->unseen.value) {
        result->unseen = figure;
        result->unseen.value = unseen;
    }
}

static void measure_together(struct budget_result *result)
{
    struct measurement figure = {.of = MEASURED_TOGETHER};
    if (take_peak(&result->together->subject, result->budget.metric.row, &figure) &&
        figure.value > budget_result_figure(result))
        keep_if_worst(result, &figure);
    result->worst_count = MIN(result->worst_count, 1);
}

// The usage tells of one process's peak, but not whose it was.
static void measure_resource_usage(const struct history *history, struct budget_result *result)
{
    struct measurement figure = {.of = MEASURED_DESCENDANT,
                                 .value = (double)kill_log_command_peak(&history->kills),
                                 .remark = "by its resource usage"};
    // It was over before its first sample, and no larger than the recorder.
    double bound = (double)history->kills.command.max_rss_bytes;
    if (figure.value == 0 && result->worst_count == 0 && result->matched > 0 && bound > 0 &&
        bound <= result->limit) {
        figure.value = bound;
        figure.remark = "at most, by its resource usage";
    }
    if (figure.value <= budget_result_figure(result) ||
        (double)result->largest_other >= figure.value * SAME_PEAK_SHARE)
        return;
    bool is_of_match = budget_is_for_all(&result->budget) ||
                       (result->matched > 0 && result->largest_other < 0) ||
                       (result->largest_match > result->largest_other &&
                        (double)result->largest_match >= figure.value * MOST_OF_PEAK_SHARE);
    // It may lie outside a window.
    if (is_of_match && !history->has_origin) {
        keep_if_worst(result, &figure);
        result->over += figure.value > result->limit;
    } else {
        result->unseen = figure;
    }
}

// Samples that missed the largest process do not show how many such there were at once.
static void doubt_total(const struct history *history, struct budget_result *result)
{
    double peak = (double)kill_log_command_peak(&history->kills);
    double seen = (double)MAX(result->largest_match, result->largest_other);
    if (result->matched > 1 && seen < peak * MOST_OF_PEAK_SHARE &&
        result->unseen.value <= result->surely_below)
        result->unseen =
            (struct measurement){.of = MEASURED_TOGETHER, .value = peak * (double)result->matched};
}

// What the usage has beyond the recorded processes' may be one's that lived between two samples.
static void doubt_cpu(const struct history *history, struct budget_result *result)
{
    const struct command_outcome *command = &history->kills.command;
    double rest = (double)command->user_ns + (double)command->kernel_ns - result->recorded_cpu_ns;
    if (budget_is_for_all(&result->budget) && !history->has_origin)
        result->unseen = (struct measurement){
            .of = MEASURED_DESCENDANT, .value = MIN(rest, (double)history->manifest.interval_ns)};
}

// Those that are not among the processes.
static void measure_other_victims(const struct kill_log *log, struct budget_result *result)
{
    bool is_for_all = budget_is_for_all(&result->budget);
    for (size_t i = 0; i < log->entries.count; i++) {
        const struct kill_entry *entry = &log->entries.items[i];
        if (entry->victim || entry->kind == KILL_SIGNAL ||
            !(is_for_all ||
              name_matches(result->budget.glob, process_label_name(&entry->label), SLICE(""))))
            continue;
        result->matched++;
        add_figure(result, &(struct measurement){.label = entry->label,
                                                 .value = (double)entry->count,
                                                 .ts_ns = entry->ts_ns});
    }
    if (is_for_all)
        result->kills = (double)log->total;
}

void measure_rest(const struct history *history, struct budget_result *result)
{
    const struct budget_metric *metric = &result->budget.metric;
    if (metric->kind == BUDGET_KILLS)
        measure_other_victims(&history->kills, result);
    if (metric->kind == BUDGET_TOTAL)
        measure_together(result);
    if (metric->kind == BUDGET_TOTAL || metric->row == METRIC_RSS)
        measure_resource_usage(history, result);
    if (metric->kind == BUDGET_TOTAL) {
        doubt_total(history, result);
        result->over = budget_result_figure(result) > result->limit;
    }
    if (metric->kind == BUDGET_CPU && metric->unit == BUDGET_NS)
        doubt_cpu(history, result);
}
