#include "report/render.h"
#include "report/screen.h"
#include "report/words.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_ROWS 12
#define MAX_MAPPINGS 3

static const char *const titles[] = {
    [CHANGE_GREW] = "Grew",         [CHANGE_SHRANK] = "Shrank",  [CHANGE_APPEARED] = "Appeared",
    [CHANGE_VANISHED] = "Vanished", [CHANGE_NONE] = "Same size",
};

static const struct {
    const char *name;
    enum metric metric;
} side_changes[] = {
    {"swap", METRIC_SWAP}, {"descriptors", METRIC_FDS}, {"threads", METRIC_THREADS}};

static void show_total(struct screen *screen, const char *label, int64_t before, int64_t after)
{
    screen_print(screen, "%s", label);
    screen_pad_to(screen, COMMAND_COLUMNS);
    screen_print(screen, "%14s%14s%14s\n", words_for_size_change(after - before).text,
                 SIZE_TEXT(before), SIZE_TEXT(after));
}

static void show_head(struct screen *screen, const struct comparison *comparison)
{
    if (comparison->before == comparison->after)
        screen_styled(screen, STYLE_TITLE, "From start to end, over %s",
                      DURATION_TEXT(history_length_ns(comparison->before)));
    else
        screen_styled(screen, STYLE_TITLE, "From the first input to the second");
    screen_pad_to(screen, COMMAND_COLUMNS);
    screen_styled(screen, STYLE_FAINT, "%14s%14s%14s\n", "CHANGE", "BEFORE", "AFTER");
    show_total(screen, "  RSS of all processes", comparison->rss_before, comparison->rss_after);
    if (comparison->has_machine)
        show_total(screen, "  Machine memory in use", comparison->machine_before,
                   comparison->machine_after);
}

static int64_t side_change(const struct change *change, size_t index)
{
    enum metric metric = side_changes[index].metric;
    bool is_pair = change->before.profile && change->after.profile;
    return is_pair && change_knows(change, metric) ? change_in(change, metric) : 0;
}

static bool is_worth_a_row(const struct change *change)
{
    for (size_t i = 0; i < COUNT_OF(side_changes); i++)
        if (side_change(change, i) != 0)
            return true;
    return change->kind != CHANGE_NONE;
}

static void show_side_changes(struct screen *screen, const struct change *change)
{
    for (size_t i = 0; i < COUNT_OF(side_changes); i++) {
        int64_t amount = side_change(change, i);
        if (amount == 0)
            continue;
        screen_print(screen, "%s%s ", screen->column ? ", " : "    ", side_changes[i].name);
        if (metric_is_bytes(side_changes[i].metric))
            screen_print(screen, "%s", words_for_size_change(amount).text);
        else
            screen_print(screen, "%+" PRId64, amount);
    }
    if (screen->column > 0)
        screen_print(screen, "\n");
}

// The largest changes lie at the two ends of the list.
static void show_mappings(struct screen *screen, const mapping_changes *mappings, size_t most)
{
    size_t front = 0;
    size_t back = mappings->count;
    for (size_t shown = 0; shown < most && front < back; shown++) {
        const struct mapping_change *grown = &mappings->items[front];
        const struct mapping_change *shrunk = &mappings->items[back - 1];
        bool growth_is_larger = grown->after - grown->before >= shrunk->before - shrunk->after;
        const struct mapping_change *mapping =
            &mappings->items[growth_is_larger ? front++ : --back];
        screen_mapping_row(screen, mapping->path);
        show_total(screen, "", mapping->before, mapping->after);
    }
}

static void show_change(struct screen *screen, const struct change *change, size_t rows)
{
    screen_table_row(screen, change_profile(change));
    screen_print(screen, "%14s%14s%14s\n",
                 words_for_size_change(change_in(change, METRIC_RSS)).text,
                 change->before.profile ? SIZE_TEXT(state_value(change->before, METRIC_RSS)) : "-",
                 change->after.profile ? SIZE_TEXT(state_value(change->after, METRIC_RSS)) : "-");
    show_side_changes(screen, change);
    show_mappings(screen, &change->mappings, MIN(rows, MAX_MAPPINGS));
}

// Returns how many processes are in the section, shown or not.
static size_t show_section(struct screen *screen, const struct comparison *comparison,
                           enum change_kind kind, size_t rows)
{
    bool is_loss = kind == CHANGE_SHRANK || kind == CHANGE_VANISHED;
    size_t total = comparison->changes.count;
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        const struct change *change = &comparison->changes.items[is_loss ? total - 1 - i : i];
        if (change->kind != kind || !is_worth_a_row(change))
            continue;
        if (count == 0) {
            screen_table_head(screen, STYLE_TITLE, titles[kind]);
            screen_styled(screen, STYLE_FAINT, "%14s\n", "RSS");
        }
        if (count++ < rows)
            show_change(screen, change, rows);
    }
    if (count > rows)
        screen_styled(screen, STYLE_FAINT, "  and %zu more (see --json)\n", count - rows);
    return count;
}

int comparison_write_text(const struct comparison *comparison, bool color, struct output output)
{
    CLEANUP(screen_done) struct screen screen = {.color = color};
    for (size_t rows = MAX_ROWS; rows > 0; rows--) {
        screen_clear(&screen);
        show_head(&screen, comparison);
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
