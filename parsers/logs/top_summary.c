#include "parsers/logs/top_summary.h"

#include "parsers/logs/scan.h"
#include "parsers/logs/table_rows.h"

#define TOP_USED TOP_FIGURE_COUNT

static const struct {
    const char *word; // or its start; top translates them
    enum top_figure of_memory;
    enum top_figure of_swap;
} labels[] = {
    {"total", TOP_TOTAL, TOP_SWAP_TOTAL},   {"free", TOP_FREE, TOP_SWAP_FREE},
    {"used", TOP_USED, TOP_USED},           {"avail", TOP_AVAILABLE, TOP_AVAILABLE},
    {"buff/cache", TOP_CACHED, TOP_CACHED}, {"buff", TOP_BUFFERS, TOP_BUFFERS},
    {"cached", TOP_CACHED, TOP_CACHED},     {"shrd", TOP_SHARED, TOP_SHARED},
    {"gesamt", TOP_TOTAL, TOP_SWAP_TOTAL},  {"frei", TOP_FREE, TOP_SWAP_FREE},
    {"verf", TOP_AVAILABLE, TOP_AVAILABLE}, {"Puff/Cache", TOP_CACHED, TOP_CACHED},
    {"libr", TOP_FREE, TOP_SWAP_FREE},      {"dispo", TOP_AVAILABLE, TOP_AVAILABLE},
    {"tamp/cache", TOP_CACHED, TOP_CACHED},
};

// 0 if each number has its own.
static uint64_t scan_unit_kb(struct cursor *c)
{
    static const char *const units[] = {"KiB ", "MiB ", "GiB ", "TiB ", "PiB ", "EiB "};
    for (unsigned i = 0; i < COUNT_OF(units); i++)
        if (scan_words(c, slice_of(units[i])))
            return BIT(10 * i);
    return 0;
}

bool top_memory_parse(struct cursor line, struct top_memory *out)
{
    cursor_blanks(&line);
    uint64_t unit_kb = scan_unit_kb(&line);
    struct top_memory memory = {0};
    struct cursor title;
    if (!cursor_until(&line, ':', &title))
        return false;
    memory.is_swap = scan_is_one_of(scan_trimmed(title), SLICE("Swap \303\211ch"));
    if (!memory.is_swap && !scan_is_one_of(scan_trimmed(title), SLICE("Mem Spch")))
        return false;
    uint64_t used_kb = 0;
    bool has_label = false;
    for (struct slice word; cursor_space(&line), !cursor_at_end(&line); cursor_word(&line, &word)) {
        uint64_t kb;
        if (!table_size_scan(&line, unit_kb ? unit_kb : 1, &kb))
            continue;
        bool is_cut = cursor_char(&line, '+'); // it did not fit, and lost digits
        cursor_blanks(&line);
        for (size_t i = 0; i < COUNT_OF(labels); i++) {
            if (!scan_words(&line, slice_of(labels[i].word)))
                continue;
            has_label = true;
            enum top_figure figure = memory.is_swap ? labels[i].of_swap : labels[i].of_memory;
            if (figure == TOP_USED) {
                used_kb = kb;
            } else if (!is_cut) {
                memory.kb[figure] = kb;
                memory.present |= 1U << figure;
            }
            break;
        }
    }
    // busybox has no total, and counts all but free memory as used.
    if (unit_kb == 0 && (memory.present & (BIT(TOP_TOTAL) | BIT(TOP_FREE))) == BIT(TOP_FREE)) {
        memory.kb[TOP_TOTAL] = used_kb + memory.kb[TOP_FREE];
        memory.present |= 1U << TOP_TOTAL;
    }
    if (has_label)
        *out = memory;
    return has_label;
}

bool top_clock_parse(struct cursor line, uint64_t *clock_ns)
{
    uint64_t found_ns;
    cursor_blanks(&line);
    scan_words(&line, SLICE("top - "));
    if (!log_clock_scan(&line, &found_ns) || !scan_words(&line, SLICE(" up ")))
        return false;
    *clock_ns = found_ns;
    return true;
}

bool top_tasks_parse(struct cursor line, uint64_t *total, bool *are_threads)
{
    uint64_t count;
    bool threads = scan_words(&line, SLICE("Threads: "));
    if (!(threads || scan_words(&line, SLICE("Tasks: ")) ||
          scan_words(&line, SLICE("T\303\242ches: "))) ||
        !cursor_unsigned(&line, UINT32_MAX, &count) ||
        !(scan_words(&line, SLICE(" total")) || scan_words(&line, SLICE(" gesamt"))))
        return false;
    *total = count;
    *are_threads = threads;
    return true;
}
