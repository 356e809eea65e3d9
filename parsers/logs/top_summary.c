#include "parsers/logs/top_summary.h"

#include "parsers/logs/log_time.h"
#include "parsers/logs/scan.h"
#include "parsers/logs/table_size.h"

#define TOP_USED TOP_FIGURE_COUNT

static const struct {
    char word[12]; // or its start; top translates them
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

// What has been read of one line.
struct summary {
    struct top_memory memory;
    uint64_t used_kb;
    bool has_label;
};

// 0 if each number has its own.
/*@ requires sound(*c);
    assigns c->at;
    ensures sound(*c); */
static uint64_t scan_unit_kb(struct cursor *c)
{
    static const char units[][5] = {"KiB ", "MiB ", "GiB ", "TiB ", "PiB ", "EiB "};
    /*@ loop invariant i <= COUNT_OF(units) && sound(*c);
        loop assigns i, c->at;
        loop variant COUNT_OF(units) - i; */
    for (unsigned i = 0; i < COUNT_OF(units); i++)
        if (scan_words(c, (struct slice){units[i], sizeof units[i] - 1}))
            return BIT(10 * i);
    return 0;
}

/*@ requires sound(*c);
    assigns c->at, *is_swap;
    ensures sound(*c); */
static bool take_title(struct cursor *c, bool *is_swap)
{
    struct cursor before;
    if (!cursor_until(c, ':', &before))
        return false;
    struct slice title = scan_trimmed(before);
    *is_swap = scan_is_one_of(title, SLICE("Swap \303\211ch"));
    return *is_swap || scan_is_one_of(title, SLICE("Mem Spch"));
}

/*@ requires sound(*c);
    assigns c->at, *figure;
    ensures advanced(\old(*c), *c); */
static bool scan_label(struct cursor *c, bool is_swap, enum top_figure *figure)
{
    /*@ loop invariant i <= COUNT_OF(labels) && advanced(\at(*c, Pre), *c);
        loop assigns i, c->at;
        loop variant COUNT_OF(labels) - i; */
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (scan_words(c, SLICE_IN(labels[i].word))) {
            *figure = is_swap ? labels[i].of_swap : labels[i].of_memory;
            return true;
        }
    }
    return false;
}

/*@ assigns *summary; */
static void add_figure(struct summary *summary, enum top_figure figure, uint64_t kb, bool is_cut)
{
    summary->has_label = true;
    if (figure >= TOP_USED) {
        summary->used_kb = kb;
    } else if (!is_cut) {
        summary->memory.kb[figure] = kb;
        summary->memory.present |= 1U << figure;
    }
}

// A size, and its label if that is known.
/*@ requires sound(*c);
    assigns c->at, *summary;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_figure(struct cursor *c, uint64_t unit_kb, struct summary *summary)
{
    uint64_t kb;
    enum top_figure figure;
    if (!table_size_scan(c, unit_kb, &kb))
        return false;
    bool is_cut = cursor_char(c, '+'); // it did not fit, and lost digits
    cursor_blanks(c);
    if (scan_label(c, summary->memory.is_swap, &figure))
        add_figure(summary, figure, kb, is_cut);
    return true;
}

/*@ requires sound(line);
    assigns *summary; */
static void take_figures(struct cursor line, uint64_t unit_kb, struct summary *summary)
{
    struct slice word;
    /*@ loop invariant sound(line);
        loop assigns line.at, word, *summary;
        loop variant line.end - line.at; */
    for (;;) {
        cursor_space(&line);
        bool has_figure = scan_figure(&line, unit_kb, summary);
        if (!cursor_word(&line, &word) && !has_figure)
            return;
    }
}

// busybox has no total, and counts all but free memory as used.
/*@ assigns *summary; */
static void add_missing_total(struct summary *summary)
{
    if ((summary->memory.present & (BIT(TOP_TOTAL) | BIT(TOP_FREE))) == BIT(TOP_FREE))
        add_figure(summary, TOP_TOTAL, summary->used_kb + summary->memory.kb[TOP_FREE], false);
}

bool top_memory_parse(struct cursor line, struct top_memory *out)
{
    cursor_blanks(&line);
    uint64_t unit_kb = scan_unit_kb(&line);
    bool is_swap;
    if (!take_title(&line, &is_swap))
        return false;
    struct summary summary = {.memory.is_swap = is_swap};
    take_figures(line, MAX(unit_kb, 1), &summary);
    if (!summary.has_label)
        return false;
    if (unit_kb == 0)
        add_missing_total(&summary);
    *out = summary.memory;
    return true;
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

/*@ requires sound(c);
    assigns *count; */
static bool read_task_total(struct cursor c, uint64_t *count)
{
    return cursor_unsigned(&c, UINT32_MAX, count) &&
           (scan_words(&c, SLICE(" total")) || scan_words(&c, SLICE(" gesamt")));
}

bool top_tasks_parse(struct cursor line, uint64_t *total, bool *are_threads)
{
    uint64_t count;
    bool threads = scan_words(&line, SLICE("Threads: "));
    bool has_title = threads || scan_words(&line, SLICE("Tasks: ")) ||
                     scan_words(&line, SLICE("T\303\242ches: "));
    if (!has_title || !read_task_total(line, &count))
        return false;
    *total = count;
    *are_threads = threads;
    return true;
}
