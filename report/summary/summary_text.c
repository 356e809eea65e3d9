#include "history/amount.h"
#include "report/render.h"
#include "report/summary/sheet.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FINDING_LINES 13 // no finding begins after these
#define LEAST_LOOK_ALIKE (8 * (int64_t)MIB)
#define SLIGHT_REST_FRACTION 10
#define INDENT ((size_t)2)

static void show_all_is_well(const struct sheet *sheet)
{
    bool sees_leaks = sheet->summary->any_judged;
    bool sees_kills = history_sees_kills(sheet->history) && sheet->history->kills.unattributed == 0;
    if (sees_leaks && sees_kills)
        screen_styled(sheet->screen, STYLE_GOOD,
                      "All is well: nothing was killed for memory, and nothing leaks.\n");
    else if (sees_leaks)
        screen_print(sheet->screen, "Nothing leaks, but a kill would not show in this input.\n");
    else if (sees_kills)
        screen_print(
            sheet->screen,
            "Nothing was killed for memory; nothing was watched long enough to show a leak.\n");
    else
        screen_print(sheet->screen,
                     "No trouble shows, but this input can show neither a leak nor a kill.\n");
}

static void show_findings(const struct sheet *sheet)
{
    struct screen *screen = sheet->screen;
    const finding_list *findings = &sheet->summary->findings;
    if (findings->count == 0)
        show_all_is_well(sheet);
    size_t shown = 0;
    for (; shown < findings->count && screen->lines < FINDING_LINES; shown++) {
        const struct finding *finding = &findings->items[shown];
        screen_wrapped(screen, finding_is_trouble(finding) ? STYLE_TITLE : STYLE_PLAIN,
                       buffer_slice(&finding->text), INDENT);
        bool is_repeat = shown > 0 && slice_equals(buffer_slice(&finding->command),
                                                   buffer_slice(&finding[-1].command));
        if (finding->command.size == 0 || is_repeat)
            continue;
        screen_styled(screen, STYLE_FAINT, "  Next: ");
        screen_text(screen, buffer_slice(&finding->command), SIZE_MAX);
        screen_print(screen, "\n");
    }
    size_t rest = findings->count - shown;
    if (rest > 0)
        screen_styled(screen, STYLE_FAINT, "And %zu more finding%s (see --json or --html).\n", rest,
                      plural(rest, "s"));
    screen_print(screen, "\n");
}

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
    if (sheet->summary->is_log)
        screen_print(screen, "a log");
    else if (samples > 0)
        screen_print(screen, "%" PRIu64 " sample%s", samples, plural(samples, "s"));
    else
        screen_print(screen, "trace events");
    if (history_length_ns(history) > 0)
        screen_print(screen, " over %s", DURATION_TEXT(history_length_ns(history)));
    if (history_realtime_ns(history, history->span.start_ns))
        screen_print(screen, " from %s",
                     words_for_clock(history_realtime_ns(history, history->span.start_ns)).text);
    screen_print(screen, "\n");
}

// The kind of memory outside processes that accounts for much of the rest; else OUTSIDE_COUNT.
static enum outside leading_kind(const struct balance *balance)
{
    enum outside lead = 0;
    int64_t sign = balance->unexplained < 0 ? -1 : 1;
    for (enum outside kind = 0; kind < OUTSIDE_COUNT; kind++)
        if (sign * balance->outside[kind] > sign * balance->outside[lead])
            lead = kind;
    int64_t change = sign * balance->outside[lead];
    int64_t rest = sign * balance->unexplained;
    return change > MAX(rest / 4, (int64_t)MIB) && change < 2 * rest ? lead : OUTSIDE_COUNT;
}

static int append_balance(struct buffer *text, const struct history *history, const char *what,
                          const struct balance *balance)
{
    bool is_chosen = history->manifest.selection[0]; // the rest is then other processes'
    bool ends_early = is_chosen && !*what && balance->to_ns < history->last_sample_ns;
    int result = buffer_printf(text, "%s %s%s%s, %sprocesses explain %s",
                               history->reboots.count > 0 ? "Since the last boot, of" : "Of", what,
                               words_for_size_change(balance->machine).text,
                               ends_early ? " while they ran" : "", is_chosen ? "the chosen " : "",
                               words_for_size_change(balance->processes).text);
    if (result < 0 || is_chosen)
        return result < 0 ? result : buffer_printf(text, ".");
    struct balance rest = *balance;
    int64_t slight = llabs(balance->machine) / SLIGHT_REST_FRACTION;
    for (enum outside lead; result == 0 && (lead = leading_kind(&rest)) != OUTSIDE_COUNT;) {
        result = buffer_printf(text, ", and %s %s", metric_table[outside_metrics[lead]].label,
                               words_for_size_change(rest.outside[lead]).text);
        rest.unexplained -= rest.outside[lead];
        rest.outside[lead] = 0;
        if (llabs(rest.unexplained) <= slight)
            break;
    }
    return result < 0 ? result
                      : buffer_printf(text, "; %s is unexplained.",
                                      words_for_size_change(rest.unexplained).text);
}

static void say(const struct sheet *sheet, const struct buffer *text)
{
    screen_pad_to(sheet->screen, INDENT);
    screen_wrapped(sheet->screen, STYLE_PLAIN, buffer_slice(text), 2 * INDENT);
}

static void show_balance(const struct sheet *sheet, const char *what, const struct balance *balance)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    screen_keep_error(sheet->screen, append_balance(&text, sheet->history, what, balance));
    say(sheet, &text);
}

// What grew and was freed again does not show between the first sample and the last.
static bool peak_says_more(const struct summary *summary)
{
    const struct balance *rise = &summary->rise;
    const struct balance *all = &summary->balance;
    bool of_processes = summary->history->manifest.selection[0];
    int64_t at_peak = of_processes ? rise->processes : rise->machine;
    return rise->known &&
           at_peak > 2 * (of_processes ? all->processes : all->machine) + (int64_t)MIB &&
           at_peak > (int64_t)MIB;
}

static void show_machine_memory(const struct sheet *sheet)
{
    struct screen *screen = sheet->screen;
    const struct summary *summary = sheet->summary;
    const struct machine_history *machine = &sheet->history->machine;
    const struct metric_history *used = subject_metric(&machine->subject, METRIC_MEMORY);
    if (!used->known || summary->is_log)
        return;
    screen_print(screen, "\n");
    screen_styled(screen, STYLE_TITLE, "Machine memory in use");
    screen_print(screen, ": %s", SIZE_TEXT(used->first));
    if (!summary->balance.known) {
        screen_print(screen, "\n");
        return;
    }
    screen_print(screen, " to %s, at most %s\n", SIZE_TEXT(used->last), SIZE_TEXT(used->peak));
    bool is_of_peak = peak_says_more(summary);
    const struct balance_log *levels = &sheet->history->balance;
    int64_t swapped = (is_of_peak ? levels->peak : levels->last).swap - levels->first.swap;
    if (swapped != 0)
        screen_print(screen, "  Swap in use changed by %s%s, and that is counted too.\n",
                     words_for_size_change(swapped).text, is_of_peak ? " up to the peak" : "");
    if (is_of_peak)
        show_balance(sheet, "the peak's ", &summary->rise);
    else
        show_balance(sheet, "", &summary->balance);
}

static int append_figures(struct buffer *text, const struct kill_entry *entry)
{
    int result = 0;
    for (size_t i = 0; i < entry->figures.count && result == 0; i++) {
        const struct kill_figure *figure = &entry->figures.items[i];
        const char *label = figure->metric == METRIC_MACHINE_FREE ? "free"
                            : figure->metric == METRIC_MACHINE_CACHED
                                ? "page cache"
                                : metric_table[figure->metric].label;
        if (label && figure->value > 0)
            result = buffer_printf(text, "%s%s %s", text->size ? ", " : "", label,
                                   SIZE_TEXT(figure->value));
    }
    const int64_t *swap = kill_entry_figure(entry, METRIC_MACHINE_SWAP_TOTAL);
    const int64_t *swap_free = kill_entry_figure(entry, METRIC_MACHINE_SWAP_FREE);
    if (result < 0 || text->size == 0 || !swap || !swap_free)
        return result;
    return *swap == 0 ? buffer_printf(text, "; no swap")
                      : buffer_printf(text, "; swap %s of %s", SIZE_TEXT(*swap - *swap_free),
                                      SIZE_TEXT(*swap));
}

// A recording's samples tell more than the kernel's report does.
static void show_memory_at_kill(const struct sheet *sheet)
{
    const struct kill_log *log = &sheet->history->kills;
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; sheet->history->manifest.foreign && i < log->entries.count; i++) {
        const struct kill_entry *entry = &log->entries.items[i];
        screen_keep_error(sheet->screen, append_figures(&text, entry));
        if (text.size == 0)
            continue;
        screen_print(sheet->screen, "\n");
        screen_styled(sheet->screen, STYLE_TITLE,
                      "The %s's memory at the kill of pid %" PRId32 "\n",
                      entry->scope == KILL_SCOPE_CGROUP ? "cgroup" : "machine", entry->label.pid);
        say(sheet, &text);
        return;
    }
}

// Answers "why is that no leak?" for the largest growth that is none.
static void show_look_alike(const struct sheet *sheet)
{
    static const char *const explanations[] = {
        [LOOK_ALIKE_LAZY_FREE] = "pages that it has given back with MADV_FREE",
        [LOOK_ALIKE_SHARED_SEGMENT] = "a shared segment of fixed size",
        [LOOK_ALIKE_PAGE_CACHE] = "mapped files, which the kernel can drop",
    };
    const struct subject *subject = NULL;
    struct leak largest = {.growth.amount = LEAST_LOOK_ALIKE};
    for (size_t i = 0; i < sheet->summary->processes.count; i++) {
        const struct subject *process = &sheet->summary->processes.items[i].process->subject;
        // Where smaps gave these pages, they were never taken for a leak.
        struct leak lazy = {.growth.amount = subject_change(process, METRIC_LAZY_FREE),
                            .doubt = LOOK_ALIKE_LAZY_FREE};
        size_t count = process->verdict.look_alikes.count;
        for (size_t j = 0; j <= count; j++) {
            const struct leak *growth = j < count ? &process->verdict.look_alikes.items[j] : &lazy;
            if (growth->growth.amount > largest.growth.amount) {
                subject = process;
                largest = *growth;
            }
        }
    }
    if (!subject)
        return;
    CLEANUP(buffer_done) struct buffer text = {0};
    screen_keep_error(sheet->screen,
                      buffer_printf(&text, "%s grew by %s, but in %s.", shown_subject(subject).text,
                                    SIZE_TEXT(largest.growth.amount), explanations[largest.doubt]));
    screen_print(sheet->screen, "\n");
    screen_styled(sheet->screen, STYLE_TITLE, "Growth that is no leak\n");
    say(sheet, &text);
}

static void show_blind_spots(const struct sheet *sheet)
{
    const struct blind_spots *spots = &sheet->summary->blind_spots;
    if (spots->count == 0)
        return;
    screen_print(sheet->screen, "\n");
    screen_styled(sheet->screen, STYLE_TITLE, "What the recording could not see\n");
    size_t shown = MIN(spots->count, sheet->rows + 2);
    for (size_t i = 0; i < shown; i++) {
        screen_pad_to(sheet->screen, INDENT);
        screen_wrapped(sheet->screen, STYLE_PLAIN, slice_of(spots->list[i].text), 2 * INDENT);
    }
    sheet_show_rest(sheet, spots->count - shown);
}

int summary_write_text(const struct summary *summary, struct text_format format,
                       struct output output)
{
    // The tables get shorter, and then fewer, until all fits one screen.
    static const struct {
        size_t rows;
        size_t trouble_rows;
        size_t rankings;
    } layouts[] = {{5, 10, 3}, {4, 8, 3}, {3, 8, 3}, {2, 6, 3}, {2, 6, 2},
                   {1, 6, 1},  {1, 6, 0}, {1, 4, 0}, {1, 2, 0}, {1, 1, 0}};
    static void (*const rankings[])(const struct sheet *) = {sheet_show_peaks, sheet_show_groups,
                                                             sheet_show_cpu_users};
    CLEANUP(screen_done) struct screen screen = {.format = format};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct sheet sheet = {&screen, summary, summary->history, layouts[i].rows,
                              layouts[i].trouble_rows};
        screen_clear(&screen);
        show_findings(&sheet);
        show_head(&sheet);
        sheet_show_kills(&sheet);
        sheet_show_leaks(&sheet);
        for (size_t j = 0; j < layouts[i].rankings; j++)
            rankings[j](&sheet);
        if (layouts[i].rankings > 0)
            show_look_alike(&sheet);
        show_memory_at_kill(&sheet);
        show_machine_memory(&sheet);
        show_blind_spots(&sheet);
        if (screen.lines <= SCREEN_LINES)
            break;
    }
    return screen_write(&screen, output);
}
