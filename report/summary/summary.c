#include "report/summary/summary.h"

#include "history/amount.h"

#include <stdlib.h>

void summary_done(struct summary *summary)
{
    for (size_t i = 0; i < summary->processes.count; i++)
        free(summary->processes.items[i].mappings.items);
    free(summary->processes.items);
    free(summary->groups.items);
    findings_done(&summary->findings);
}

int64_t summary_cpu_ns(const struct summary *summary, const struct process_history *process)
{
    return summary->cpu_is_lifelong ? process->cpu_total_ns : process_history_cpu_ns(process);
}

int64_t summary_frequency_ns(const struct summary *summary, const struct frequency_share *share)
{
    return share->ns + (summary->cpu_is_lifelong ? share->before_ns : 0);
}

double summary_cpu_percent(const struct summary *summary, const struct process_history *process)
{
    return summary->cpu_is_lifelong ? -1 : process_history_cpu_percent(process);
}

uint64_t summary_process_count(const struct summary *summary)
{
    return summary->processes.count + summary->history->processes.forgotten;
}

static int64_t peak_of(const struct process_history *process)
{
    return process_metric(process, METRIC_RSS)->peak;
}

static int compare_processes(const void *a, const void *b)
{
    const struct process_summary *left = a;
    const struct process_summary *right = b;
    int order = ORDER_DESCENDING(left->verdict.leaks.count > 0, right->verdict.leaks.count > 0);
    if (order == 0)
        order = ORDER_DESCENDING(left->verdict.leaked_bytes, right->verdict.leaked_bytes);
    if (order == 0)
        order = ORDER_DESCENDING(peak_of(left->process), peak_of(right->process));
    return order ? order : process_history_compare_identity(left->process, right->process);
}

static void drop_clean_files(mapping_changes *changes)
{
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++)
        if (!changes->items[i].is_clean_file)
            changes->items[kept++] = changes->items[i];
    changes->count = kept;
}

// What grew during start-up, and code that was paged in, would lead away from a leak.
static int find_mappings(struct process_summary *row)
{
    const struct verdict *verdict = &row->verdict;
    uint64_t start_ns = verdict->leaked_bytes > 0 ? UINT64_MAX : 0;
    bool is_all_private = verdict->leaked_bytes > 0;
    for (size_t i = 0; i < verdict->leaks.count; i++) {
        const struct leak *leak = &verdict->leaks.items[i];
        if (metric_is_bytes(leak->metric)) {
            start_ns = MIN(start_ns, leak->growth.start_ns);
            is_all_private &= leak->metric == METRIC_PRIVATE;
        }
    }
    const struct mapping_log *log = &row->process->mappings;
    const struct mapping_reading *from = mapping_log_since(log, start_ns);
    row->mappings_from_ns = from->ts_ns;
    int result = mapping_sizes_compare(&from->sizes, &mapping_log_last(log)->sizes, &row->mappings);
    if (is_all_private)
        drop_clean_files(&row->mappings);
    return result;
}

static int add_process(struct summary *summary, const struct process_history *process)
{
    struct process_summary row = {.process = process, .verdict = process->subject.verdict};
    int result = find_mappings(&row);
    if (result == 0)
        result = LIST_PUSH(&summary->processes, row);
    if (result < 0)
        free(row.mappings.items);
    summary->leak_count += row.verdict.leaks.count > 0;
    summary->any_judged |= row.verdict.judged;
    return result;
}

static int compare_groups(const void *a, const void *b)
{
    const struct subject *left = &(*(const struct group *const *)a)->subject;
    const struct subject *right = &(*(const struct group *const *)b)->subject;
    int order = ORDER_DESCENDING(verdict_weight(&left->verdict), verdict_weight(&right->verdict));
    if (order == 0)
        order =
            ORDER_DESCENDING(subject_peak(left, METRIC_MEMORY), subject_peak(right, METRIC_MEMORY));
    return order ? order : ORDER_DESCENDING(right->id, left->id);
}

static int list_groups(struct summary *summary)
{
    const group_list *groups = &summary->history->groups.list;
    int result = 0;
    for (size_t i = 0; i < groups->count && result == 0; i++)
        if (!group_is_trivial(groups->items[i]))
            result = LIST_PUSH(&summary->groups, groups->items[i]);
    if (summary->groups.count > 0)
        qsort(summary->groups.items, summary->groups.count, sizeof(const struct group *),
              compare_groups);
    return result;
}

// A killer's report has neither CPU times nor MemAvailable, which any /proc beside it would bring.
static bool is_log(const struct history *history)
{
    for (size_t i = 0; i < history->processes.list.count; i++)
        if (history->processes.list.items[i]->has_cpu)
            return false;
    return history->manifest.foreign && history->kills.sources & BIT(KILL_SOURCE_USER_LOG) &&
           !history->has_traced_memory &&
           !subject_has(&history->machine.subject, METRIC_MACHINE_AVAILABLE);
}

int summary_build(struct summary *summary, const struct history *history)
{
    summary->history = history;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        int result = add_process(summary, history->processes.list.items[i]);
        if (result < 0)
            return result;
    }
    if (summary->processes.count > 0)
        qsort(summary->processes.items, summary->processes.count, sizeof(struct process_summary),
              compare_processes);
    summary->cpu_is_lifelong = history->span.samples == 1;
    for (size_t i = 0; i < summary->processes.count; i++) {
        const struct process_history *process = summary->processes.items[i].process;
        top_list_offer(&summary->peaks, process, peak_of(process));
    }
    summary->balance = balance_to_end(&history->balance);
    summary->rise = balance_to_peak(&history->balance);
    summary->is_log = is_log(history);
    blind_spots_find(history, summary->is_log && !summary->any_judged, &summary->blind_spots);
    int result = list_groups(summary);
    return result < 0 ? result : findings_build(summary);
}
