#include "history/amount.h"
#include "report/bystanders.h"
#include "report/summary/sheet.h"
#include "report/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FREQUENCIES_SHOWN 3
#define SLIGHT_GROUP_FRACTION 3 // of the largest process
#define LEAST_ALIKE 4           // fewer get a row each

void sheet_show_rest(const struct sheet *sheet, uint64_t count)
{
    if (count > 0)
        screen_styled(sheet->screen, STYLE_FAINT, "  and %" PRIu64 " more (see --json or --html)\n",
                      count);
}

static void add_count(struct table *table, uint64_t count)
{
    struct words words;
    snprintf(words.text, sizeof words.text, " x%" PRIu64, count);
    table_extend_name(table, slice_of(words.text));
}

static void add_moment(const struct sheet *sheet, struct table *table, uint64_t ts_ns)
{
    bool has_times = history_length_ns(sheet->history) > 0 || sheet->history->has_origin;
    table_add_cell(table, "%s", has_times ? words_for_moment(sheet->history, ts_ns).text : "");
}

static void add_size(struct table *table, bool is_known, int64_t bytes)
{
    table_add_cell(table, "%s", is_known ? SIZE_TEXT(bytes) : "");
}

static void add_kill(const struct sheet *sheet, struct table *table, const struct kill_entry *entry)
{
    if (entry->victim) {
        table_add_process(table, entry->victim);
    } else {
        table_add_row(table, ROW_NAME,
                      kill_entry_has_name(entry) ? process_label_name(&entry->label)
                                                 : SLICE("(victim unknown)"));
        if (entry->count > 1)
            add_count(table, entry->count);
        table_add_cell(table, "%.0" PRId32, entry->label.pid); // nothing for 0
    }
    add_size(table, entry->size.known, entry->size.bytes);
    add_size(table, entry->limit.known, entry->limit.bytes);
    add_moment(sheet, table, entry->ts_ns);
    table_add_cell(table, "%s%s", killer_table[entry->kind].word,
                   entry->is_certain || !kill_entry_has_name(entry) ? "" : ", probably");
}

static void add_holders(struct table *table, const struct kill_entry *entry)
{
    for (size_t i = 0; i < KILL_HOLDERS && entry->holders[i].bytes > 0; i++) {
        if (i == 0)
            table_add_row(table, ROW_NOTE, SLICE("others held, with swap:"));
        table_extend_name(table, i == 0 ? SLICE(" ") : SLICE(", "));
        table_extend_name(table, process_label_name(&entry->holders[i].process));
        table_extend_name(table, SLICE(" "));
        table_extend_name(table, slice_of(SIZE_TEXT(entry->holders[i].bytes)));
    }
}

void sheet_show_kills(const struct sheet *sheet)
{
    const struct kill_log *log = &sheet->history->kills;
    CLEANUP(table_done)
    struct table table = {
        .screen = sheet->screen, .title = "Killed", .heads = {"PID", "SIZE", "LIMIT", "AT", ""}};
    uint64_t rest = log->unlisted;
    for (size_t i = 0; i < log->entries.count; i++) {
        if (i < sheet->trouble_rows)
            add_kill(sheet, &table, &log->entries.items[i]);
        else
            rest += log->entries.items[i].count;
        if (i == 0 && !log->entries.items[i].is_group_kill)
            add_holders(&table, &log->entries.items[i]);
    }
    table_show(&table);
    sheet_show_rest(sheet, rest);
}

// A process in a ranking, which may stand for others of its name.
struct place {
    const struct process_summary *row;
    int64_t score;
    uint64_t count; // 0 if another stands for it
};

typedef LIST(struct place) ranking;

static int best_first(const void *a, const void *b)
{
    const struct place *left = a;
    const struct place *right = b;
    int order = ORDER_DESCENDING(left->score, right->score);
    return order ? order : ORDER_DESCENDING(right->row, left->row);
}

static bool is_namesake(const struct place *first, const struct place *other)
{
    return process_history_has_name(other->row->process, process_history_name(first->row->process));
}

// One that stands well above the others of its name keeps its own row.
static void merge_alike(ranking *places, size_t first)
{
    struct place *leader = &places->items[first];
    uint64_t alike = 0;
    for (size_t i = first; i < places->count && places->items[i].score >= leader->score / 2; i++)
        alike += is_namesake(leader, &places->items[i]);
    for (size_t i = first + 1; i < places->count && alike >= LEAST_ALIKE; i++) {
        if (is_namesake(leader, &places->items[i])) {
            places->items[i].count = 0;
            leader->count++;
        }
    }
}

// Adds the processes with the highest scores above 0, and gives how many were left out.
static uint64_t
add_ranked(const struct sheet *sheet, struct table *table, size_t most_rows,
           int64_t (*score_of)(const struct sheet *, const struct process_summary *),
           void (*add_cells)(const struct sheet *, struct table *, const struct place *))
{
    ranking places = {0};
    for (size_t i = 0; i < sheet->summary->processes.count; i++) {
        const struct process_summary *row = &sheet->summary->processes.items[i];
        struct place place = {row, score_of(sheet, row), 1};
        if (place.score > 0)
            screen_keep_error(sheet->screen, LIST_PUSH(&places, place));
    }
    if (places.count > 0)
        qsort(places.items, places.count, sizeof *places.items, best_first);
    uint64_t rest = places.count;
    for (size_t i = 0, rows = 0; i < places.count && rows < most_rows; i++) {
        const struct place *place = &places.items[i];
        if (place->count == 0)
            continue;
        merge_alike(&places, i);
        if (place->count == 1) {
            table_add_process(table, place->row->process);
        } else {
            table_add_row(table, ROW_NAME, process_history_name(place->row->process));
            add_count(table, place->count);
            table_add_cell(table, "%s", "");
        }
        add_cells(sheet, table, place);
        rest -= place->count;
        rows++;
    }
    free(places.items);
    return rest;
}

static void add_growth(struct table *table, const struct leak *leak)
{
    table_add_cell(table, "%s", words_for_change(leak->metric, leak->growth.amount).text);
    table_add_cell(table, "%s",
                   words_for_rate(leak->growth.per_s, metric_is_bytes(leak->metric)).text);
    table_add_cell(table, "%s%s", leak->kind, leak->also_swap ? " and swap" : "");
}

static int64_t leak_score(const struct sheet *sheet, const struct process_summary *row)
{
    (void)sheet;
    return verdict_weight(&row->verdict);
}

static void add_leak_cells(const struct sheet *sheet, struct table *table,
                           const struct place *place)
{
    const struct process_summary *row = place->row;
    const struct verdict *verdict = &row->verdict;
    for (size_t i = 0; i < verdict->leaks.count; i++) {
        if (i > 0) {
            table_add_row(table, ROW_NAME, SLICE(""));
            table_add_cell(table, "%s", "");
        }
        add_growth(table, &verdict->leaks.items[i]);
    }
    for (size_t i = 0; i < MIN(row->mappings.count, (sheet->rows + 1) / 2); i++) {
        const struct mapping_change *mapping = &row->mappings.items[i];
        int64_t grew = mapping->after - mapping->before;
        if (verdict->leaked_bytes == 0 || grew < verdict->leaked_bytes / 20)
            break;
        table_add_row(table, ROW_SUBPATH, mapping->path);
        table_add_cell(table, "%s", "");
        table_add_cell(table, "%s", words_for_size_change(grew).text);
    }
}

// The leaks that no process or inner group tells better. `group` is NULL for the machine. Gives how
// many were left out.
static uint64_t add_wider_leaks(struct table *table, const struct subject *subject,
                                const struct group *group, size_t *room)
{
    uint64_t rest = 0;
    for (size_t i = 0; i < subject->verdict.leaks.count; i++) {
        const struct leak *leak = &subject->verdict.leaks.items[i];
        rest += !leak->told_by && *room == 0;
        if (leak->told_by || *room == 0)
            continue;
        --*room;
        if (group)
            table_add_group(table, group);
        else
            table_add_row(table, ROW_NAME, SLICE("(in no process)"));
        table_add_cell(table, "%s", "");
        add_growth(table, leak);
    }
    return rest;
}

void sheet_show_leaks(const struct sheet *sheet)
{
    const struct summary *summary = sheet->summary;
    CLEANUP(table_done)
    struct table table = {
        .screen = sheet->screen, .title = "Suspected leaks", .heads = {"PID", "GREW", "RATE", ""}};
    uint64_t rest = add_ranked(sheet, &table, sheet->trouble_rows, leak_score, add_leak_cells);
    size_t room = sheet->trouble_rows;
    rest += add_wider_leaks(&table, &sheet->history->machine.subject, NULL, &room);
    for (size_t i = 0; i < summary->groups.count; i++)
        rest += add_wider_leaks(&table, &summary->groups.items[i]->subject,
                                summary->groups.items[i], &room);
    table_show(&table);
    sheet_show_rest(sheet, rest);
}

static int64_t peak_score(const struct sheet *sheet, const struct process_summary *row)
{
    (void)sheet;
    return subject_peak(&row->process->subject, METRIC_RSS);
}

static void add_peak_cells(const struct sheet *sheet, struct table *table,
                           const struct place *place)
{
    const struct metric_history *rss = process_metric(place->row->process, METRIC_RSS);
    add_size(table, true, rss->peak);
    add_moment(sheet, table, rss->peak_ns);
    table_add_cell(table, "%s",
                   place->count > 1                     ? "the largest"
                   : metric_peaked_between_samples(rss) ? "between samples"
                                                        : "");
}

void sheet_show_peaks(const struct sheet *sheet)
{
    CLEANUP(table_done)
    struct table table = {
        .screen = sheet->screen, .title = "Largest peaks", .heads = {"PID", "RSS", "AT", ""}};
    add_ranked(sheet, &table, sheet->rows, peak_score, add_peak_cells);
    table_show(&table);
}

// Every process descends from init, and a shell's tree is mostly what it started.
static int64_t group_score(const struct group *group)
{
    const struct subject *subject = &group->subject;
    if (group->repeats || (subject->kind == SUBJECT_TREE && group->root_pid == 1))
        return 0;
    bool is_notable = subject_last(subject, METRIC_LIMIT) > 0 || group->restarts_after_kill > 0 ||
                      group_stalled_ns(group) >= (int64_t)NS_PER_S;
    int64_t peak = subject_peak(subject, METRIC_MEMORY);
    return subject->kind == SUBJECT_TREE ? peak / 4 : is_notable ? 4 * peak : peak;
}

static int largest_group_first(const void *a, const void *b)
{
    const struct subject *left = &(*(const struct group *const *)a)->subject;
    const struct subject *right = &(*(const struct group *const *)b)->subject;
    int order =
        ORDER_DESCENDING(subject_peak(left, METRIC_MEMORY), subject_peak(right, METRIC_MEMORY));
    return order ? order : ORDER_DESCENDING(right->id, left->id);
}

void sheet_show_groups(const struct sheet *sheet)
{
    struct top_list leaders = {0};
    for (size_t i = 0; i < sheet->summary->groups.count; i++)
        if (!group_is_of_bystanders(sheet->history, sheet->summary->groups.items[i]))
            top_list_offer(&leaders, sheet->summary->groups.items[i],
                           group_score(sheet->summary->groups.items[i]));
    int64_t least = sheet->summary->peaks.places[0].score / SLIGHT_GROUP_FRACTION;
    const struct group *groups[TOP_LIST_PLACES];
    size_t count = 0;
    for (; count < MIN(leaders.count, sheet->rows) && leaders.places[count].score >= least; count++)
        groups[count] = leaders.places[count].item;
    qsort(groups, count, sizeof(const struct group *), largest_group_first);

    CLEANUP(table_done)
    struct table table = {.screen = sheet->screen,
                          .title = "Groups",
                          .heads = {"PROCESSES", "PEAK", "LIMIT", "STALLED", "RESTARTS"}};
    for (size_t i = 0; i < count; i++) {
        const struct group *group = groups[i];
        int64_t stalled_ns = group_stalled_ns(group);
        table_add_group(&table, group);
        table_add_cell(&table, "%" PRIu64, group->process_count);
        add_size(&table, true, subject_peak(&group->subject, METRIC_MEMORY));
        add_size(&table, group_limit(group) > 0, group_limit(group));
        table_add_cell(&table, "%s",
                       stalled_ns >= (int64_t)NS_PER_MS ? DURATION_TEXT(stalled_ns) : "");
        table_add_cell(&table, "%.0" PRIu64, group->restarts); // nothing for 0
    }
    table_show(&table);
}

static void add_frequencies(const struct sheet *sheet, struct table *table,
                            const struct process_history *process)
{
    struct top_list busiest = {0};
    int64_t total_ns = 0;
    IDMAP_FOR_EACH (const struct frequency_share, share, &process->frequencies.shares) {
        int64_t ns = summary_frequency_ns(sheet->summary, share);
        amount_add(&total_ns, ns);
        top_list_offer(&busiest, share, ns);
    }
    if (busiest.count > 0)
        table_add_row(table, ROW_NOTE, SLICE(""));
    for (size_t i = 0; i < MIN(busiest.count, FREQUENCIES_SHOWN); i++) {
        const struct frequency_share *share = busiest.places[i].item;
        struct words words;
        snprintf(words.text, sizeof words.text, "%s%.0f%% at %" PRIu32 " MHz (cpu%" PRIu32 ")",
                 i ? ", " : "", 100 * (double)busiest.places[i].score / (double)total_ns,
                 share->khz / 1000, share->policy);
        table_extend_name(table, slice_of(words.text));
    }
}

static int64_t cpu_score(const struct sheet *sheet, const struct process_summary *row)
{
    return summary_cpu_ns(sheet->summary, row->process);
}

static void add_cpu_cells(const struct sheet *sheet, struct table *table, const struct place *place)
{
    double percent = summary_cpu_percent(sheet->summary, place->row->process);
    table_add_cell(table, "%s", DURATION_TEXT(place->score));
    if (percent >= 0)
        table_add_cell(table, "%.1f%%", percent);
    else
        table_add_cell(table, "%s", "");
    if (place->count > 1)
        table_add_cell(table, "the busiest");
    add_frequencies(sheet, table, place->row->process);
}

void sheet_show_cpu_users(const struct sheet *sheet)
{
    CLEANUP(table_done)
    struct table table = {.screen = sheet->screen,
                          .title =
                              sheet->summary->cpu_is_lifelong ? "Most CPU since start" : "Most CPU",
                          .heads = {"PID", "TIME", "OF ONE CPU", ""}};
    add_ranked(sheet, &table, sheet->rows, cpu_score, add_cpu_cells);
    table_show(&table);
}
