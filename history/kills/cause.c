// Who or what took the memory within the limit that was hit. That is often not the victim.
#include "history/amount.h"
#include "history/kills/evidence.h"
#include "history/top_list.h"

#include <stdlib.h>

#define LAST_STRETCH_FRACTION 4 // the cause is what took most of the last quarter
#define NOTABLE_FRACTION 10     // less growth than a tenth is no cause

// A process or a kind of memory, at the kill.
struct portion {
    struct share share;
    int64_t resident;              // with swap
    const struct subject *subject; // whose series has its past; may be NULL
    enum metric metric;
};

struct search {
    const struct history *history;
    struct kill_entry *entry;
    const struct group *cgroup;  // within which to look; NULL for the machine, or if not recorded
    const struct subject *whole; // that cgroup or the machine; may be NULL
    LIST(struct portion) parts;  // in order of kind and name
    bool has_past;
};

static bool was_alive(const struct process_history *process, const struct kill_entry *entry)
{
    bool had_ended = process->traced_end_ns && process->traced_end_ns <= entry->before_ns;
    return process->subject.span.start_ns <= entry->ts_ns && !had_ended &&
           (process->present || process->fate == FATE_RUNNING ||
            process->gone_ns > entry->before_ns);
}

// Shared memory is a part of its own.
static enum metric own_memory(const struct process_history *process)
{
    return subject_has(&process->subject, METRIC_PRIVATE) ? METRIC_PRIVATE : METRIC_MEMORY;
}

struct holding {
    int64_t own;      // anon and swap
    int64_t resident; // RSS and swap
    int64_t swap;
};

static int add_process(struct search *search, struct process_label label, bool is_victim,
                       struct holding held, const struct process_history *process)
{
    struct portion part = {
        .share = {METRIC_NONE, label, .process_count = 1, .has_victim = is_victim,
                  .bytes = held.own, .swap = MIN(held.swap, held.own)},
        .resident = held.resident,
        .subject = process ? &process->subject : NULL,
        .metric = process ? own_memory(process) : METRIC_NONE,
    };
    return LIST_PUSH(&search->parts, part);
}

static int add_victim(struct search *search)
{
    const struct kill_entry *entry = search->entry;
    const struct process_history *victim = entry->victim;
    int64_t own = entry->anon.known ? entry->anon.bytes + entry->swap.bytes : entry->size.bytes;
    if (!entry->size.known)
        return 0;
    return add_process(
        search, entry->label, true,
        (struct holding){own, entry->size.bytes, entry->anon.known ? entry->swap.bytes : 0},
        victim);
}

static int add_recorded(struct search *search)
{
    const struct kill_entry *entry = search->entry;
    int result = 0;
    for (size_t i = 0; i < search->history->processes.list.count && result == 0; i++) {
        const struct process_history *process = search->history->processes.list.items[i];
        const struct subject *subject = &process->subject;
        bool is_victim = process == entry->victim ||
                         (entry->outer_pid &&
                          process_history_has_name(process, process_label_name(&entry->label)));
        if (is_victim || !was_alive(process, entry) ||
            (search->cgroup && !process_history_is_in(process, search->cgroup)))
            continue;
        uint64_t at_ns = process->in_proc ? entry->before_ns : entry->ts_ns;
        struct holding held = {subject_at(subject, own_memory(process), at_ns),
                               subject_at(subject, METRIC_MEMORY, at_ns),
                               subject_at(subject, METRIC_SWAP, at_ns)};
        result = add_process(search, process_label_of(process->pid, process_history_name(process)),
                             false, held, process);
    }
    return result;
}

static int add_tasks(struct search *search, const struct kill *report)
{
    const struct history *history = search->history;
    int result = 0;
    for (size_t i = 0; i < report->task_count && result == 0; i++) {
        const struct kill_task *task = &report->tasks[i];
        const struct process_history *process =
            history_find_process(history, task->pid, 0, report->ts_ns);
        if (process && !was_alive(process, search->entry))
            process = NULL;
        bool is_victim = task->pid == report->pid;
        if ((is_victim && search->entry->size.known) ||
            (!process && history->manifest.selection[0]))
            continue;
        int64_t swap = amount_of(task->swap.bytes);
        int64_t resident = amount_of(task->rss_bytes) + swap;
        int64_t own = task->anon.known ? amount_of(task->anon.bytes) + swap : resident;
        // An old kernel's table does not tell shared pages from the rest, but a sample does.
        if (!task->anon.known && process && search->has_past)
            own -= MIN(own, subject_last(&process->subject, METRIC_RSS_FILE) +
                                subject_last(&process->subject, METRIC_RSS_SHMEM));
        result = add_process(search, process_label_of(task->pid, task->name), is_victim,
                             (struct holding){own, resident, swap}, process);
    }
    return result;
}

// The kinds of memory that can pile up in no process.
static int add_kinds(struct search *search)
{
    const struct kill_entry *entry = search->entry;
    unsigned of = entry->scope == KILL_SCOPE_CGROUP || search->cgroup ? OF_CGROUP : OF_MACHINE;
    int result = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT && result == 0; metric++) {
        // A log has these two, where a recording has sums that the history makes.
        bool is_logs = !search->has_past && (metric == METRIC_CGROUP_SLAB_UNRECLAIMABLE ||
                                             metric == METRIC_MACHINE_HUGETLB);
        if (metric_subjects(metric) != of || !metric_is_bytes(metric) ||
            (!metric_table[metric].leak.kind && !is_logs))
            continue;
        const int64_t *figure = kill_entry_figure(entry, metric);
        bool is_recorded = search->whole && subject_has(search->whole, metric);
        struct portion part = {
            .share.kind = metric, .subject = is_recorded ? search->whole : NULL, .metric = metric};
        if (figure)
            part.share.bytes = *figure;
        else if (is_recorded && search->has_past)
            part.share.bytes = subject_at(search->whole, metric, entry->before_ns);
        if (part.share.bytes > 0)
            result = LIST_PUSH(&search->parts, part);
    }
    return result;
}

static int compare_shares(const struct share *left, const struct share *right)
{
    int order = ORDER_DESCENDING(left->kind, right->kind);
    return order ? order
                 : slice_compare(process_label_name(&left->largest),
                                 process_label_name(&right->largest));
}

static int compare_parts(const void *a, const void *b)
{
    const struct share *left = &((const struct portion *)a)->share;
    const struct share *right = &((const struct portion *)b)->share;
    int order = compare_shares(left, right);
    if (order == 0)
        order = ORDER_DESCENDING(left->bytes, right->bytes);
    return order ? order : ORDER_DESCENDING(right->largest.pid, left->largest.pid);
}

static void find_holders(struct search *search)
{
    struct top_list largest = {0};
    for (size_t i = 0; i < search->parts.count; i++)
        if (!search->parts.items[i].share.has_victim)
            top_list_offer(&largest, &search->parts.items[i], search->parts.items[i].resident);
    for (size_t i = 0; i < MIN(largest.count, KILL_HOLDERS); i++) {
        const struct portion *part = largest.places[i].item;
        search->entry->holders[i] = (struct holder){part->share.largest, part->resident};
    }
}

// Sets what each part took since then, and gives the sum.
static int64_t measure_growth(struct search *search, uint64_t from_ns)
{
    int64_t sum = 0;
    for (size_t i = 0; i < search->parts.count; i++) {
        struct portion *part = &search->parts.items[i];
        int64_t before = part->subject ? subject_at(part->subject, part->metric, from_ns) : 0;
        bool is_known = part->subject || part->share.kind == METRIC_NONE;
        part->share.grew = is_known ? MAX(part->share.bytes - before, 0) : 0;
        amount_add(&sum, part->share.grew);
    }
    return sum;
}

// Looks ever further back, until the growth is enough to have mattered.
static void find_last_stretch(struct search *search, int64_t capacity)
{
    struct kill_cause *cause = &search->entry->cause;
    uint64_t start_ns = MAX(search->history->span.start_ns, search->history->boot_start_ns);
    int64_t grew = 0;
    for (uint64_t back_ns = NS_PER_S;; back_ns *= 2) {
        cause->from_ns = MAX(start_ns, time_since(back_ns, search->entry->before_ns));
        grew = measure_growth(search, cause->from_ns);
        if (grew >= capacity / LAST_STRETCH_FRACTION || cause->from_ns == start_ns)
            break;
    }
    cause->is_growth = grew > 0 && grew >= capacity / NOTABLE_FRACTION;
}

static int64_t weight_of(const struct kill_cause *cause, const struct share *share)
{
    return cause->is_growth ? share->grew : share->bytes;
}

// Another is blamed only if it clearly outweighs the victim.
static int64_t blame_of(const struct kill_cause *cause, const struct share *share)
{
    return weight_of(cause, share) + (share->has_victim ? weight_of(cause, share) / 2 : 0);
}

// Sums the parts of one name from `*next` on. One that outweighs all its namesakes stands alone.
static struct share next_share(const struct search *search, size_t *next, int64_t most)
{
    const struct kill_cause *cause = &search->entry->cause;
    const struct portion *parts = search->parts.items;
    struct share sum = parts[(*next)++].share;
    const struct share *heaviest = &parts[*next - 1].share;
    for (; *next < search->parts.count && compare_shares(&parts[*next].share, &sum) == 0; ++*next) {
        const struct share *share = &parts[*next].share;
        if (weight_of(cause, share) > weight_of(cause, heaviest))
            heaviest = share;
        sum.process_count++;
        sum.has_victim |= share->has_victim;
        amount_add(&sum.bytes, share->bytes);
        amount_add(&sum.swap, share->swap);
        amount_add(&sum.grew, share->grew);
    }
    if (sum.process_count > 1)
        sum.bytes = MIN(sum.bytes, MAX(most, heaviest->bytes));
    bool stands_alone = weight_of(cause, heaviest) / 3 > weight_of(cause, &sum) / 4;
    return stands_alone && heaviest->bytes / 3 > sum.bytes / 4 ? *heaviest : sum;
}

static void keep_other(struct kill_cause *cause, struct share share)
{
    if (share.has_victim && share.process_count == 1)
        return;
    for (size_t i = 0; i < KILL_SHARES; i++) {
        if (share.bytes > cause->others[i].bytes) {
            struct share displaced = cause->others[i];
            cause->others[i] = share;
            share = displaced;
        }
    }
}

static int64_t figure_or(const struct kill_entry *entry, enum metric metric, int64_t otherwise)
{
    const int64_t *figure = kill_entry_figure(entry, metric);
    return figure ? *figure : otherwise;
}

// Gives the sum of all shares.
static int64_t rank_shares(struct search *search)
{
    const struct kill_entry *entry = search->entry;
    struct kill_cause *cause = &search->entry->cause;
    // Processes of one name share pages, so their sum can pass what there is.
    int64_t most = figure_or(entry, METRIC_MACHINE_ANON_PAGES, AMOUNT_MAX) +
                   figure_or(entry, METRIC_MACHINE_SWAP_TOTAL, 0);
    if (entry->scope == KILL_SCOPE_CGROUP && entry->limit.known)
        most = entry->limit.bytes;
    int64_t sum = 0;
    for (size_t next = 0; next < search->parts.count;) {
        struct share share = next_share(search, &next, most);
        amount_add(&sum, share.bytes);
        if (blame_of(cause, &share) > blame_of(cause, &cause->share)) {
            keep_other(cause, cause->share);
            cause->share = share;
        } else {
            keep_other(cause, share);
        }
    }
    return sum;
}

static int find_shared_file(struct search *search)
{
    const struct history *history = search->history;
    struct kill_cause *cause = &search->entry->cause;
    uint64_t from_ns = cause->is_growth ? cause->from_ns : 0;
    uint64_t to_ns = search->entry->before_ns;
    int64_t least = weight_of(cause, &cause->share) / 2;
    const struct subject *mount = machine_history_grown_mount(&history->machine, from_ns, to_ns);
    int result = 0;
    if (mount && subject_at(mount, METRIC_MEMORY, to_ns) >= least)
        result = buffer_assign(&cause->mount, buffer_slice(&mount->name));

    const struct held_file *largest = NULL;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        const struct held_file *files[] = {&process->files.largest_memfd,
                                           &process->files.largest_file};
        bool has_any[] = {true, subject_peak(&process->subject, METRIC_OPEN_TMPFS) >= least};
        for (size_t j = 0; j < COUNT_OF(files) && was_alive(process, search->entry); j++) {
            if (has_any[j] && files[j]->bytes > (largest ? largest->bytes : least)) {
                largest = files[j];
                cause->file_holder = process_label_of(process->pid, process_history_name(process));
            }
        }
    }
    return result < 0 || !largest ? result
                                  : buffer_assign(&cause->file, buffer_slice(&largest->path));
}

// False if the kill was within some cgroup, and nothing says who was in it.
static bool find_bounds(struct search *search, bool has_table)
{
    const struct history *history = search->history;
    struct kill_entry *entry = search->entry;
    bool is_cgroups = entry->scope == KILL_SCOPE_CGROUP || entry->kind == KILL_OOMD;
    if (!is_cgroups) {
        search->whole = &history->machine.subject;
        int64_t total =
            figure_or(entry, METRIC_MACHINE_TOTAL, subject_last(search->whole, METRIC_LIMIT));
        if (entry->scope == KILL_SCOPE_MACHINE)
            entry->limit = (struct optional_bytes){total > 0, total};
        return true;
    }
    const struct buffer *path =
        entry->limit_cgroup.size > 0 ? &entry->limit_cgroup : &entry->victim_cgroup;
    search->cgroup = group_index_find(&history->groups, SUBJECT_CGROUP, buffer_slice(path));
    search->whole = search->cgroup ? &search->cgroup->subject : NULL;
    return has_table || search->cgroup;
}

int kill_find_cause(const struct history *history, struct kill_entry *entry,
                    const struct kill *report)
{
    buffer_done(&entry->cause.mount);
    buffer_done(&entry->cause.file);
    entry->cause = (struct kill_cause){0};
    memset(entry->holders, 0, sizeof entry->holders);

    bool has_table = report && report->task_count > 0 && !entry->outer_pid;
    bool is_from_strangers_log =
        history->manifest.foreign &&
        entry->sources & (BIT(KILL_SOURCE_KERNEL_LOG) | BIT(KILL_SOURCE_USER_LOG));
    struct search search = {
        .history = history, .entry = entry, .has_past = !is_from_strangers_log && history->started};
    bool is_bounded = find_bounds(&search, has_table);
    int result = add_victim(&search);
    if (result == 0 && has_table)
        result = add_tasks(&search, report);
    else if (result == 0 && is_bounded && !is_from_strangers_log)
        result = add_recorded(&search);
    if (result == 0)
        result = add_kinds(&search);
    if (result < 0 || search.parts.count == 0) {
        free(search.parts.items);
        return result;
    }
    qsort(search.parts.items, search.parts.count, sizeof(struct portion), compare_parts);
    find_holders(&search);

    // Without knowing what ran out, there is no saying what filled it.
    bool knows_scope = entry->scope == KILL_SCOPE_MACHINE || entry->scope == KILL_SCOPE_CGROUP ||
                       entry->kind != KILL_OOM;
    int64_t capacity = entry->limit.bytes;
    if (!entry->limit.known && search.whole)
        capacity = subject_at(search.whole, METRIC_MEMORY, entry->before_ns);
    if (search.has_past && capacity > 0)
        find_last_stretch(&search, capacity);
    int64_t accounted = knows_scope ? rank_shares(&search) : 0;
    struct kill_cause *cause = &entry->cause;
    bool saw_all = has_table && !history->manifest.selection[0];
    if (saw_all && entry->scope == KILL_SCOPE_MACHINE && accounted < capacity / 2)
        cause->unaccounted = capacity - accounted;
    // What is small beside the limit did not fill it: the cause was not seen.
    if (cause->share.bytes < capacity / NOTABLE_FRACTION || (capacity == 0 && !has_table) ||
        (!saw_all && accounted < capacity / 2 && !cause->share.has_victim && !cause->is_growth)) {
        keep_other(cause, cause->share);
        cause->share = (struct share){0};
    }
    if (search.has_past &&
        (cause->share.kind == METRIC_MACHINE_SHMEM || cause->share.kind == METRIC_CGROUP_SHMEM))
        result = find_shared_file(&search);
    free(search.parts.items);
    return result;
}
