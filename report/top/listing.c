#include "report/top/listing.h"

#include "history/amount.h"

#include <stdlib.h>
#include <strings.h>

typedef LIST(struct listing_line) line_list;

struct listed_group {
    struct listing_line line;
    bool has_match; // among its processes
    line_list members;
};

struct builder {
    const struct instant *instant;
    const struct listing_options *options;
    struct idmap groups; // struct listed_group, by its row's id
    line_list outer;     // groups, and processes that are in none
};

void listing_options_done(struct listing_options *options)
{
    buffer_done(&options->filter);
    idmap_clear(&options->opened, NULL);
}

void top_listing_done(struct top_listing *listing)
{
    free(listing->lines.items);
}

static void group_done(void *group)
{
    free(((struct listed_group *)group)->members.items);
}

static void builder_done(struct builder *builder)
{
    idmap_clear(&builder->groups, group_done);
    free(builder->outer.items);
}

// Arguments are parted by NULs, which a blank in the filter matches.
static bool contains(struct slice text, struct slice part)
{
    for (size_t start = 0; start + part.size <= text.size; start++) {
        size_t i = 0;
        while (i < part.size && (text.data[start + i] == '\0'
                                     ? part.data[i] == ' '
                                     : strncasecmp(text.data + start + i, part.data + i, 1) == 0))
            i++;
        if (i == part.size)
            return true;
    }
    return false;
}

static const struct row *holder_of(const struct instant *instant, const struct row *row,
                                   enum row_kind kind)
{
    int64_t id = row->fields[field_of_holder(kind)];
    return id == ROW_UNKNOWN ? NULL : instant_row(instant, (uint64_t)id);
}

static bool matches(const struct builder *builder, const struct listing_line *line)
{
    struct slice filter = buffer_slice(&builder->options->filter);
    if (contains(row_text(line->row, ROW_TEXT_NAME), filter))
        return true;
    if (line->row->fields[FIELD_KIND] != ROW_PROCESS)
        return false;
    const struct row *cgroup = holder_of(builder->instant, line->row, ROW_CGROUP);
    return contains(row_text(line->row, ROW_TEXT_ARGUMENTS), filter) ||
           contains(slice_of(column_format(COLUMN_PID, line->cells[COLUMN_PID]).text), filter) ||
           (cgroup && contains(row_text(cgroup, ROW_TEXT_NAME), filter));
}

static struct listing_line line_of(const struct instant *instant, const struct row *row)
{
    struct listing_line line = {.row = row};
    bool is_group = row->fields[FIELD_KIND] != ROW_PROCESS;
    for (enum column i = 0; i < COLUMN_COUNT; i++)
        line.cells[i] = column_value(i, instant, row);
    for (enum column i = 0; is_group && i < COLUMN_COUNT; i++)
        if (column_table[i].sums && column_table[i].type != CELL_MEMBERS)
            line.cells[i] = CELL_UNKNOWN;
    return line;
}

static int add_group(struct builder *builder, const struct row *row)
{
    struct listed_group *group = idmap_obtain(&builder->groups, row->id, sizeof *group);
    if (!group)
        return -ENOMEM;
    group->line = line_of(builder->instant, row);
    group->line.is_open =
        builder->options->opens_all != (idmap_find(&builder->options->opened, row->id) != NULL);
    return 0;
}

static struct listed_group *group_holding(const struct builder *builder, const struct row *row)
{
    int64_t id = row->fields[field_of_holder(builder->options->grouping)];
    return id == ROW_UNKNOWN ? NULL : idmap_find(&builder->groups, (uint64_t)id);
}

static int add_member(const struct builder *builder, struct listed_group *group,
                      struct listing_line line, bool is_match)
{
    for (enum column i = 0; i < COLUMN_COUNT; i++)
        if (column_table[i].sums && line.cells[i] != CELL_UNKNOWN)
            group->line.cells[i] = amount_of(amount_of(group->line.cells[i]) + line.cells[i]);
    group->has_match |= is_match;
    line.is_member = true;
    line.cells[COLUMN_PROCESSES] = CELL_UNKNOWN;
    bool is_listed = group->line.is_open && (is_match || matches(builder, &group->line));
    return is_listed ? LIST_PUSH(&group->members, line) : 0;
}

static int add_process(struct builder *builder, const struct row *row)
{
    struct listing_line line = line_of(builder->instant, row);
    bool is_match = matches(builder, &line);
    struct listed_group *group = group_holding(builder, row);
    if (!group)
        return is_match ? LIST_PUSH(&builder->outer, line) : 0;
    // An input may claim that its groups hold each other, so there is a bound on the way up.
    int result = 0;
    for (size_t depth = 0; group && result == 0 && depth < builder->groups.count; depth++) {
        result = add_member(builder, group, line, is_match);
        group = group_holding(builder, group->line.row);
    }
    return result;
}

// Lines without the figure come last either way.
static int compare_lines(const void *left, const void *right, void *context)
{
    const struct listing_line *a = left;
    const struct listing_line *b = right;
    const struct listing_options *options = context;
    int64_t x = a->cells[options->sort];
    int64_t y = b->cells[options->sort];
    if ((x == CELL_UNKNOWN) != (y == CELL_UNKNOWN))
        return x == CELL_UNKNOWN ? 1 : -1;
    int order = ORDER_DESCENDING(y, x);
    if (options->sort == COLUMN_NAME)
        order = slice_compare(row_text(a->row, ROW_TEXT_NAME), row_text(b->row, ROW_TEXT_NAME));
    if (column_table[options->sort].ascends == options->reversed)
        order = -order;
    if (order == 0)
        order = ORDER_DESCENDING(a->cells[COLUMN_MEMORY], b->cells[COLUMN_MEMORY]);
    return order != 0 ? order : ORDER_DESCENDING(b->row->id, a->row->id);
}

static void sort_lines(const struct builder *builder, line_list *lines)
{
    if (lines->count > 0)
        qsort_r(lines->items, lines->count, sizeof *lines->items, compare_lines,
                (void *)builder->options);
}

static int append_line(struct top_listing *listing, struct listing_line line)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        listing->has_column[column] |= line.cells[column] != CELL_UNKNOWN;
    return LIST_PUSH(&listing->lines, line);
}

static int append_sorted(struct top_listing *listing, struct builder *builder)
{
    sort_lines(builder, &builder->outer);
    int result = 0;
    for (size_t i = 0; i < builder->outer.count && result == 0; i++) {
        struct listing_line line = builder->outer.items[i];
        result = append_line(listing, line);
        struct listed_group *group = idmap_find(&builder->groups, line.row->id);
        if (group)
            sort_lines(builder, &group->members);
        for (size_t j = 0; group && j < group->members.count && result == 0; j++)
            result = append_line(listing, group->members.items[j]);
    }
    return result;
}

int top_listing_build(struct top_listing *listing, const struct instant *instant,
                      const struct listing_options *options)
{
    CLEANUP(builder_done) struct builder builder = {.instant = instant, .options = options};
    *listing = (struct top_listing){.lines = listing->lines};
    listing->lines.count = 0;
    int result = 0;
    IDMAP_FOR_EACH (const struct row, row, &instant->rows)
        if (result == 0 && options->grouping != ROW_PROCESS &&
            row->fields[FIELD_KIND] == options->grouping)
            result = add_group(&builder, row);
    IDMAP_FOR_EACH (const struct row, row, &instant->rows) {
        if (result == 0 && row->fields[FIELD_KIND] == ROW_PROCESS) {
            result = add_process(&builder, row);
            listing->process_count++;
        }
    }
    IDMAP_FOR_EACH (const struct listed_group, group, &builder.groups)
        if (result == 0 && (group->has_match || matches(&builder, &group->line)))
            result = LIST_PUSH(&builder.outer, group->line);
    if (result == 0)
        result = append_sorted(listing, &builder);
    listing->has_column[COLUMN_PROCESSES] = builder.groups.count > 0;
    listing->has_column[COLUMN_NAME] = true;
    return result;
}
