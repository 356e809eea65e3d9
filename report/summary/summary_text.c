#include "history/amount.h"
#include "report/render.h"
#include "report/screen.h"
#include "report/words.h"

#include <inttypes.h>
#include <stdlib.h>

#define HOLDER_NAME_WIDTH 15
#define FREQUENCIES_SHOWN 3

struct sheet {
    struct screen *screen;
    const struct summary *summary;
    const struct history *history;
    size_t rows;      // in each list
    size_t leak_rows; // which come first, and get more
};

static void show_machine_name(struct screen *screen, const struct manifest *manifest)
{
    const char *parts[] = {manifest->host, manifest->kernel_name, manifest->kernel_release,
                           manifest->architecture};
    static const size_t widths[] = {16, 6, 22, 8};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i][0])
            continue;
        screen_print(screen, "%s", screen->column == 0 ? "" : i == 1 ? ", " : " ");
        screen_text(screen, slice_of(parts[i]), widths[i]);
    }
    if (screen->column == 0)
        screen_print(screen, "Unnamed machine");
}

static void show_head(const struct sheet *sheet)
{
    struct screen *screen = sheet->screen;
    const struct history *history = sheet->history;
    const struct metric_history *total = subject_metric(&history->machine.subject, METRIC_LIMIT);
    uint64_t cpus = MAX(history->manifest.cpus, history->machine.cpus);
    show_machine_name(screen, &history->manifest);
    if (cpus > 0)
        screen_print(screen, ", %" PRIu64 " CPU%s", cpus, plural(cpus, "s"));
    if (total->known)
        screen_print(screen, ", %s", SIZE_TEXT(total->last));

    uint64_t processes = summary_process_count(sheet->summary);
    uint64_t samples = history->span.samples;
    screen_print(screen, "\n%" PRIu64 " process%s in ", processes, plural(processes, "es"));
    if (samples > 0)
        screen_print(screen, "%" PRIu64 " sample%s", samples, plural(samples, "s"));
    else
        screen_print(screen, "trace events");
    if (history_length_ns(history) > 0)
        screen_print(screen, " over %s", DURATION_TEXT(history_length_ns(history)));
    if (history_realtime_ns(history, history->span.start_ns))
        screen_print(screen, " from %s",
                     words_for_date(history_realtime_ns(history, history->span.start_ns)).text);
    screen_print(screen, "\n");
}

static void show_rest(const struct sheet *sheet, uint64_t count, uint64_t shown)
{
    if (count > shown)
        screen_styled(sheet->screen, STYLE_FAINT, "  and %" PRIu64 " more (see --json or --html)\n",
                      count - shown);
}

static void show_growth(const struct sheet *sheet, const struct leak *leak)
{
    const struct growth *growth = &leak->growth;
    bool is_bytes = metric_is_bytes(leak->metric);
    screen_pad_to(sheet->screen, COMMAND_COLUMNS);
    if (is_bytes)
        screen_print(sheet->screen, "%12s", words_for_size_change(growth->amount).text);
    else
        screen_print(sheet->screen, "%+12" PRId64, growth->amount);
    screen_print(sheet->screen, "%15s  %s%s\n", words_for_rate(growth->per_s, is_bytes).text,
                 leak->kind, leak->also_swap ? " and swap" : "");
}

// Says nothing of a leak that lasted about as long as the recording, unless it ended in a kill.
static void show_course(const struct sheet *sheet, const struct process_history *profile,
                        uint64_t start_ns)
{
    static const char *const fates[] = {
        [FATE_RUNNING] = "still running",
        [FATE_EXITED] = "exited",
        [FATE_KILLED] = "killed",
        [FATE_PROBABLY_KILLED] = "probably killed",
    };
    const struct history *history = sheet->history;
    uint64_t length_ns = history_length_ns(history);
    uint64_t end_ns = process_history_end_ns(profile);
    bool began_late = history_offset_ns(history, start_ns) > length_ns / 5;
    bool ended_early = time_since(end_ns, history->span.end_ns) > length_ns / 20;
    if (began_late || ended_early || process_history_was_killed(profile))
        screen_styled(sheet->screen, STYLE_FAINT, "    growing from %s; %s at %s\n",
                      words_for_moment(history, start_ns).text, fates[profile->fate],
                      words_for_moment(history, end_ns).text);
}

static void show_leak(const struct sheet *sheet, const struct process_summary *row)
{
    struct screen *screen = sheet->screen;
    const struct process_history *profile = row->profile;
    const struct verdict *verdict = &row->verdict;
    screen_table_row(screen, profile);
    for (size_t i = 0; i < verdict->leaks.count; i++)
        show_growth(sheet, &verdict->leaks.items[i]);

    for (size_t i = 0; i < MIN(row->mappings.count, (sheet->rows + 1) / 2); i++) {
        const struct mapping_change *mapping = &row->mappings.items[i];
        int64_t grew = mapping->after - mapping->before;
        if (verdict->leaked_bytes == 0 || grew < verdict->leaked_bytes / 20)
            break;
        screen_mapping_row(screen, mapping->path);
        screen_print(screen, "%12s\n", words_for_size_change(grew).text);
    }

    show_course(sheet, profile, verdict->leaks.items[0].growth.start_ns);
}

static void show_leaks(const struct sheet *sheet)
{
    const struct summary *summary = sheet->summary;
    if (summary->leak_count == 0) {
        screen_print(sheet->screen, "\n");
        if (summary->any_judged)
            screen_styled(sheet->screen, STYLE_GOOD, "No process shows sustained growth.\n");
        else
            screen_print(sheet->screen,
                         "No process was watched long enough to judge its growth.\n");
        return;
    }
    screen_table_head(sheet->screen, STYLE_BAD, "Suspected leaks");
    screen_styled(sheet->screen, STYLE_FAINT, "%12s%15s  %s\n", "GREW", "RATE", "KIND");
    for (size_t i = 0; i < MIN(summary->leak_count, sheet->leak_rows); i++)
        show_leak(sheet, &summary->processes.items[i]);
    show_rest(sheet, summary->leak_count, sheet->leak_rows);
}

static void show_holders(struct screen *screen, const struct kill_entry *entry)
{
    for (size_t i = 0; i < KILL_HOLDERS && entry->holders[i].profile; i++) {
        const struct holder *holder = &entry->holders[i];
        size_t needed = MIN(holder->profile->subject.name.size * 4, HOLDER_NAME_WIDTH) + 13;
        if (i > 0 && screen->column + needed > SCREEN_COLUMNS)
            break;
        screen_print(screen, i == 0 ? "    others held: " : ", ");
        screen_text(screen, buffer_slice(&holder->profile->subject.name), HOLDER_NAME_WIDTH);
        screen_print(screen, " %s", SIZE_TEXT(holder->bytes));
    }
    if (screen->column > 0)
        screen_print(screen, "\n");
}

static void show_kill(const struct sheet *sheet, const struct kill_entry *entry)
{
    struct screen *screen = sheet->screen;
    if (entry->victim)
        screen_table_row(screen, entry->victim);
    else
        screen_print(screen, "  (victim unknown)");
    screen_pad_to(screen, COMMAND_COLUMNS);
    screen_print(screen, "%12s%15s  %s", entry->has_size ? SIZE_TEXT(entry->victim_bytes) : "-",
                 words_for_moment(sheet->history, entry->ts_ns).text,
                 entry->kind == KILL_OOM ? "OOM" : "low memory");
    if (entry->count > 1)
        screen_print(screen, " x%" PRIu64, entry->count);
    screen_print(screen, "\n");
    if (entry->victim && !entry->traced)
        screen_styled(screen, STYLE_FAINT,
                      "    the likely victim: the largest process that vanished then\n");
    show_holders(screen, entry);
}

static void show_kills(const struct sheet *sheet)
{
    const struct kill_log *log = &sheet->history->kills;
    if (log->entries.count == 0) {
        if (history_sees_kills(sheet->history))
            screen_styled(sheet->screen, STYLE_GOOD, "%sNo process was killed for memory.\n",
                          sheet->summary->leak_count ? "\n" : "");
        return;
    }
    screen_table_head(sheet->screen, STYLE_BAD, "Killed");
    screen_styled(sheet->screen, STYLE_FAINT, "%12s%15s  %s\n", "SIZE", "AT", "CAUSE");
    uint64_t shown = 0;
    for (size_t i = 0; i < MIN(log->entries.count, sheet->rows); i++) {
        show_kill(sheet, &log->entries.items[i]);
        shown += log->entries.items[i].count;
    }
    show_rest(sheet, kill_log_total(log), shown);
}

static void show_peaks(const struct sheet *sheet)
{
    const struct top_list *leaders = &sheet->summary->peaks;
    if (leaders->count == 0)
        return;
    screen_table_head(sheet->screen, STYLE_TITLE, "Largest peaks");
    screen_styled(sheet->screen, STYLE_FAINT, "%12s%15s\n", "RSS", "AT");
    for (size_t i = 0; i < MIN(leaders->count, sheet->rows); i++) {
        const struct process_history *profile = leaders->places[i].item;
        const struct metric_history *rss = process_metric(profile, METRIC_RSS);
        screen_table_row(sheet->screen, profile);
        screen_print(sheet->screen, "%12s%15s%s\n", SIZE_TEXT(rss->peak),
                     words_for_moment(sheet->history, rss->peak_ns).text,
                     metric_peaked_between_samples(rss) ? "  between samples" : "");
    }
}

static void show_frequencies(const struct sheet *sheet, const struct process_history *profile)
{
    struct top_list busiest = {0};
    int64_t total_ns = 0;
    IDMAP_FOR_EACH (const struct frequency_share, share, &profile->frequencies.shares) {
        int64_t ns = summary_frequency_ns(sheet->summary, share);
        amount_add(&total_ns, ns);
        top_list_offer(&busiest, share, ns);
    }
    for (size_t i = 0; i < MIN(busiest.count, FREQUENCIES_SHOWN); i++) {
        const struct frequency_share *share = busiest.places[i].item;
        screen_print(sheet->screen, "%s%.0f%% at %" PRIu32 " MHz (cpu%" PRIu32 ")",
                     i ? ", " : "    ", 100 * (double)busiest.places[i].score / (double)total_ns,
                     share->khz / 1000, share->policy);
    }
    if (sheet->screen->column > 0)
        screen_print(sheet->screen, "\n");
}

static void show_cpu_users(const struct sheet *sheet)
{
    const struct summary *summary = sheet->summary;
    if (summary->cpu_users.count == 0)
        return;
    bool is_lifelong = summary->cpu_is_lifelong;
    screen_table_head(sheet->screen, STYLE_TITLE,
                      is_lifelong ? "Most CPU since start" : "Most CPU");
    screen_styled(sheet->screen, STYLE_FAINT, "%12s%s\n", "TIME",
                  is_lifelong ? "" : "     OF ONE CPU");
    for (size_t i = 0; i < MIN(summary->cpu_users.count, sheet->rows); i++) {
        const struct process_history *profile = summary->cpu_users.places[i].item;
        double percent = summary_cpu_percent(summary, profile);
        screen_table_row(sheet->screen, profile);
        screen_print(sheet->screen, "%12s", DURATION_TEXT(summary_cpu_ns(summary, profile)));
        if (percent >= 0)
            screen_print(sheet->screen, "%14.1f%%", percent);
        screen_print(sheet->screen, "\n");
        show_frequencies(sheet, profile);
    }
}

// Names the kernel's figure that moved most in the same direction, if it accounts for much.
static void show_lead(struct screen *screen, const struct balance *balance)
{
    enum outside lead = 0;
    int64_t sign = balance->unexplained < 0 ? -1 : 1;
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++)
        if (sign * balance->outside[kind] > sign * balance->outside[lead])
            lead = kind;
    int64_t change = balance->outside[lead];
    if (balance->unexplained != 0 && sign * change > sign * balance->unexplained / 4)
        screen_print(screen, "  %s in meminfo changed by %s.\n",
                     metric_table[outside_metrics[lead]].name, words_for_size_change(change).text);
}

static void show_machine_memory(const struct sheet *sheet)
{
    struct screen *screen = sheet->screen;
    const struct machine_history *machine = &sheet->history->machine;
    const struct metric_history *used = subject_metric(&machine->subject, METRIC_MEMORY);
    const struct balance *balance = &sheet->summary->balance;
    if (!used->known)
        return;
    screen_print(screen, "\n");
    screen_styled(screen, STYLE_TITLE, "Machine memory in use");
    screen_print(screen, ": %s", SIZE_TEXT(used->first));
    if (!balance->known) {
        screen_print(screen, "\n");
        return;
    }
    screen_print(screen, " to %s, at most %s\n", SIZE_TEXT(used->last), SIZE_TEXT(used->peak));
    int64_t swapped = subject_change(&machine->subject, METRIC_SWAP_USED);
    if (swapped != 0)
        screen_print(screen, "  Swap in use changed by %s, and that is counted too.\n",
                     words_for_size_change(swapped).text);
    if (sheet->history->manifest.selection[0]) { // the rest is most likely other processes'
        screen_print(screen, "  Of %s, the chosen processes explain %s.\n",
                     words_for_size_change(balance->machine).text,
                     words_for_size_change(balance->processes).text);
        return;
    }
    screen_print(screen, "  Of %s, processes explain %s; %s is unexplained.\n",
                 words_for_size_change(balance->machine).text,
                 words_for_size_change(balance->processes).text,
                 words_for_size_change(balance->unexplained).text);
    show_lead(screen, balance);
}

static void show_blind_spots(const struct sheet *sheet)
{
    const struct blind_spots *spots = &sheet->summary->blind_spots;
    if (spots->count == 0)
        return;
    screen_print(sheet->screen, "\n");
    screen_styled(sheet->screen, STYLE_TITLE, "What the recording could not see\n");
    size_t shown = MIN(spots->count, sheet->rows + 3);
    for (size_t i = 0; i < shown; i++)
        screen_print(sheet->screen, "  %s\n", spots->list[i].text);
    show_rest(sheet, spots->count, shown);
}

int summary_write_text(const struct summary *summary, bool color, struct output output)
{
    CLEANUP(screen_done) struct screen screen = {.color = color};
    // The lists get shorter until all fits one screen.
    for (size_t leak_rows = 2 * TOP_LIST_PLACES; leak_rows > 0; leak_rows--) {
        struct sheet sheet = {&screen, summary, summary->history, (leak_rows + 1) / 2, leak_rows};
        screen_clear(&screen);
        show_head(&sheet);
        show_leaks(&sheet);
        show_kills(&sheet);
        show_peaks(&sheet);
        show_cpu_users(&sheet);
        show_machine_memory(&sheet);
        show_blind_spots(&sheet);
        if (screen.lines <= SCREEN_LINES)
            break;
    }
    return screen_write(&screen, output);
}
