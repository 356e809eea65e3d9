#include "report/render.h"
#include "report/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_ROWS 12
#define MAX_MAPPINGS 3
#define NOTABLE_PEAK_BYTES ((int64_t)MIB)
#define NOTABLE_PEAK_FRACTION 10

static const char *const titles[] = {
    [CHANGE_GREW] = "Grew",         [CHANGE_SHRANK] = "Shrank",  [CHANGE_APPEARED] = "Appeared",
    [CHANGE_VANISHED] = "Vanished", [CHANGE_NONE] = "Same size",
};

static const struct {
    const char *name;
    enum metric metric;
} side_changes[] = {
    {"swap", METRIC_SWAP}, {"descriptors", METRIC_FDS}, {"threads", METRIC_THREADS}};

static void add_sizes(struct table *table, struct optional_bytes before,
                      struct optional_bytes after)
{
    table_add_cell(table, "%s", words_for_size_change(after.bytes - before.bytes).text);
    table_add_cell(table, "%s", before.known ? SIZE_TEXT(before.bytes) : "-");
    table_add_cell(table, "%s", after.known ? SIZE_TEXT(after.bytes) : "-");
}

static void add_total(struct table *table, enum row_kind kind, struct slice name, int64_t before,
                      int64_t after)
{
    table_add_row(table, kind, name);
    table_add_cell(table, "%s", "");
    add_sizes(table, (struct optional_bytes){true, before}, (struct optional_bytes){true, after});
}

static void show_head(struct screen *screen, const struct comparison *comparison)
{
    char title[64] = "From the first input to the second";
    if (comparison->before == comparison->after)
        snprintf(title, sizeof title, "From start to end, over %s",
                 DURATION_TEXT(history_length_ns(comparison->before)));
    CLEANUP(table_done)
    struct table table = {
        .screen = screen, .title = title, .heads = {"PID", "CHANGE", "BEFORE", "AFTER"}};
    add_total(&table, ROW_NAME, SLICE("RSS of all processes"), comparison->rss_before,
              comparison->rss_after);
    if (comparison->has_machine)
        add_total(&table, ROW_NAME, SLICE("Machine memory in use"), comparison->machine_before,
                  comparison->machine_after);
    if (comparison->command_peak_before > 0 && comparison->command_peak_after > 0)
        add_total(&table, ROW_NAME, SLICE("Highest peak under the command"),
                  comparison->command_peak_before, comparison->command_peak_after);
    table_show(&table);
}

// A lone process's peak is worth a row only if its end does not tell the same.
static bool is_notable_peak(const struct group_change *change)
{
    const struct group *group = group_change_group(change);
    int64_t amount = change->after.peak - change->before.peak;
    int64_t least = MAX(NOTABLE_PEAK_BYTES, change->before.peak / NOTABLE_PEAK_FRACTION);
    if ((group->repeats && group->subject.kind != SUBJECT_NAME) || group->root_pid == 1)
        return false;
    return llabs(amount) >= least &&
           (!group_is_trivial(group) ||
            llabs(amount - (change->after.end - change->before.end)) >= least);
}

static void show_rest(struct screen *screen, size_t count, size_t rows)
{
    if (count > rows)
        screen_styled(screen, STYLE_FAINT, "  and %zu more (see --json)\n", count - rows);
}

static void show_peaks(struct screen *screen, const group_changes *changes, size_t rows)
{
    CLEANUP(table_done)
    struct table table = {
        .screen = screen, .title = "Peaks", .heads = {"CHANGE", "BEFORE", "AFTER"}};
    size_t count = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct group_change *change = &changes->items[i];
        if (!is_notable_peak(change) || count++ >= rows)
            continue;
        table_add_group(&table, group_change_group(change));
        add_sizes(&table, (struct optional_bytes){change->before.group, change->before.peak},
                  (struct optional_bytes){change->after.group, change->after.peak});
    }
    table_show(&table);
    show_rest(screen, count, rows);
}

static int64_t side_change(const struct change *change, size_t index)
{
    enum metric metric = side_changes[index].metric;
    bool is_pair = change->before.process && change->after.process;
    return is_pair && change_knows(change, metric) ? change_in(change, metric) : 0;
}

static bool is_worth_a_row(const struct change *change)
{
    for (size_t i = 0; i < COUNT_OF(side_changes); i++)
        if (side_change(change, i) != 0)
            return true;
    return change->kind != CHANGE_NONE;
}

static void add_side_changes(struct table *table, const struct change *change)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(side_changes); i++) {
        int64_t amount = side_change(change, i);
        if (amount == 0)
            continue;
        if (count++ == 0)
            table_add_row(table, ROW_NOTE, SLICE(""));
        char words[80];
        snprintf(words, sizeof words, "%s%s %s", count > 1 ? ", " : "", side_changes[i].name,
                 words_for_change(side_changes[i].metric, amount).text);
        table_extend_name(table, slice_of(words));
    }
}

// The largest changes lie at the two ends of the list.
static void add_mappings(struct table *table, const mapping_changes *mappings, size_t most)
{
    size_t front = 0;
    size_t back = mappings->count;
    for (size_t shown = 0; shown < most && front < back; shown++) {
        const struct mapping_change *grown = &mappings->items[front];
        const struct mapping_change *shrunk = &mappings->items[back - 1];
        bool growth_is_larger = grown->after - grown->before >= shrunk->before - shrunk->after;
        const struct mapping_change *mapping =
            &mappings->items[growth_is_larger ? front++ : --back];
        add_total(table, ROW_SUBPATH, mapping->path, mapping->before, mapping->after);
    }
}

static void add_change(struct table *table, const struct change *change, size_t rows)
{
    table_add_process(table, change_process(change));
    add_sizes(
        table,
        (struct optional_bytes){change->before.process, state_value(change->before, METRIC_RSS)},
        (struct optional_bytes){change->after.process, state_value(change->after, METRIC_RSS)});
    add_side_changes(table, change);
    add_mappings(table, &change->mappings,
                 rows > MAX_MAPPINGS ? MAX(MAX_MAPPINGS, rows / 2) : rows);
}

// Returns how many processes are in the section, shown or not.
static size_t show_section(struct screen *screen, const struct comparison *comparison,
                           enum change_kind kind, size_t rows)
{
    CLEANUP(table_done)
    struct table table = {
        .screen = screen, .title = titles[kind], .heads = {"PID", "RSS", "BEFORE", "AFTER"}};
    bool is_loss = kind == CHANGE_SHRANK || kind == CHANGE_VANISHED;
    size_t total = comparison->changes.count;
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        const struct change *change = &comparison->changes.items[is_loss ? total - 1 - i : i];
        if (change->kind != kind || !is_worth_a_row(change))
            continue;
        if (count++ < rows)
            add_change(&table, change, rows);
    }
    table_show(&table);
    show_rest(screen, count, rows);
    return count;
}

int comparison_write_text(const struct comparison *comparison, struct text_format format,
                          struct output output)
{
    CLEANUP(screen_done) struct screen screen = {.format = format};
    for (size_t rows = MAX_ROWS; rows > 0; rows--) {
        screen_clear(&screen);
        show_head(&screen, comparison);
        show_peaks(&screen, &comparison->groups, (rows + 1) / 2);
        size_t unchanged = comparison->changes.count;
        for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
            unchanged -= show_section(&screen, comparison, kind, rows);
        if (unchanged > 0)
            screen_print(&screen, "\n%zu process%s did not change.\n", unchanged,
                         plural(unchanged, "es"));
        if (screen.lines <= SCREEN_LINES)
            break;
    }
    return screen_write(&screen, output);
}
