#include "report/summary/blind_spots.h"

#include "base/quantity.h"
#include "history/leak/trend.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define SHOWN_NAME_BYTES 40

PRINTF_LIKE(2, 3) static void add(struct blind_spots *spots, const char *format, ...)
{
    if (spots->count == COUNT_OF(spots->list))
        return;
    va_list values;
    va_start(values, format);
    vsnprintf(spots->list[spots->count++].text, sizeof spots->list[0].text, format, values);
    va_end(values);
}

static void add_count(struct blind_spots *spots, const char *what, uint64_t count)
{
    if (count > 0)
        add(spots, "%s: %" PRIu64 ".", what, count);
}

static void add_losses(const struct engine_stats *stats, struct blind_spots *spots)
{
    uint64_t denied = 0;
    for (size_t kind = 0; kind < FILE_KIND_COUNT; kind++)
        denied += stats->denied[kind];
    const struct ftrace_totals *ftrace = &stats->ftrace;
    add_count(spots, "Reads refused for want of permission", denied);
    add_count(spots, "Files that were unreadable, malformed or too large",
              stats->unreadable_files + stats->malformed_files);
    add_count(spots, "Samples missed because the recorder was late", stats->skipped_ticks);
    if (ftrace->losses > 0)
        add(spots, "Events that ftrace lost: %" PRIu64 " or more.",
            MAX(ftrace->lost_events, ftrace->losses));
    add_count(spots, "Pages, records and lines from ftrace that could not be used",
              ftrace->bad_pages + ftrace->bad_records + ftrace->bad_lines + ftrace->unknown_events);
}

static void add_missing_rss_events(const struct history *history, struct blind_spots *spots)
{
    if (history->lost_traced_memory)
        add(spots, "Some rss_stat events: their trigger's owner removed it.");
    // Foreign input is read from its start, whatever the window.
    if (history->has_traced_memory && !history->manifest.foreign &&
        history_offset_ns(history, history->span.start_ns) > 0)
        add(spots, "rss_stat events before the window: traced memory is unknown until it changes.");
}

static void add_unmatched(struct blind_spots *spots, const struct engine_stats *stats,
                          const char *option, const char *names)
{
    bool was_denied = stats->denied[FILE_SMAPS] > 0 || stats->denied[FILE_SMAPS_ROLLUP] > 0;
    int shown = 0; // a sentence is printed as it is, and the names come from the input
    while (shown < SHOWN_NAME_BYTES && names[shown] >= ' ' && names[shown] <= '~')
        shown++;
    add(spots, "%s %.*s%s matched no process%s.", option, shown, names, names[shown] ? "..." : "",
        was_denied ? " that could be read" : "");
}

static void add_unrecorded(const struct history *history, struct blind_spots *spots)
{
    bool has_fds = false;
    bool has_pss = false;
    bool has_mappings = false;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        has_fds |= process_metric(process, METRIC_FDS)->known;
        has_pss |= process_metric(process, METRIC_PSS)->known;
        has_mappings |= process->mappings.count > 0;
    }
    if (history->span.samples == 0)
        add(spots, "CPU time, arguments and idle processes: there are events, but no samples.");
    else if (!history->has_traced_memory)
        add(spots, "Processes that came and went between samples (--ftrace memory).");
    if (!history_sees_kills(history))
        add(spots, "Kills: there is neither the machine's count of them nor an event.");
    if (!subject_has(&history->machine.subject, METRIC_MEMORY))
        add(spots, "The machine's memory: there is no meminfo.");

    const struct manifest *manifest = &history->manifest;
    if (!has_pss && manifest->pss[0])
        add_unmatched(spots, &history->stats, "--pss", manifest->pss);
    if (!has_mappings && manifest->maps[0])
        add_unmatched(spots, &history->stats, "--maps", manifest->maps);

    char list[96];
    int size = snprintf(list, sizeof list, "%s%s%s", has_fds ? "" : ", descriptors (--fds)",
                        has_pss || manifest->pss[0] ? "" : ", PSS (--pss)",
                        has_mappings || manifest->maps[0] ? "" : ", mappings (--maps)");
    if (size > 0 && history->span.samples > 0 && !manifest->foreign) // record has these options
        add(spots, "Not recorded: %s.", list + strlen(", "));
}

static void add_unseen_peak(const struct history *history, struct blind_spots *spots)
{
    int64_t peak = kill_log_unseen_peak(history);
    if (peak > 0)
        add(spots, "The command or a descendant peaked at %s, which no sample saw.",
            quantity_format_size(peak).text);
}

static void add_kill_limits(const struct history *history, struct blind_spots *spots)
{
    if (history->manifest.kernel_log_error)
        add(spots, "Victims' names: the kernel's log could not be read.");
    add_count(spots, "Kills on the machine that may not be of the chosen processes",
              history->kills.unattributed);
}

void blind_spots_find(const struct history *history, bool is_log, struct blind_spots *spots)
{
    spots->count = 0;
    if (history->is_damaged)
        add(spots, "The input is damaged, and all that came after the damage is missing.");
    else if (history->lacks_end)
        add(spots, "Its own end: it was cut short, or is still being written.");
    if (history->manifest.page_bytes_guessed)
        add(spots, "The page size: the input does not tell, and %s is assumed.",
            quantity_format_size((int64_t)history->manifest.page_bytes).text);
    if (is_log) {
        add(spots, "What grew, and since when: a log shows only the moments of the kills.");
        return;
    }
    if (!trend_can_judge(history->span))
        add(spots, "Leaks: it takes %d samples, or 2 s of memory events, to tell.",
            TREND_MIN_SAMPLES);
    if (history->manifest.selection[0])
        add(spots, "Other processes: only some were chosen for recording.");
    add_unseen_peak(history, spots);
    add_losses(&history->stats, spots);
    add_missing_rss_events(history, spots);
    add_kill_limits(history, spots);
    add_unrecorded(history, spots);
}
