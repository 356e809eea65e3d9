#include "engine/machine_lines.h"

#include "parsers/machine.h"

#include <stdlib.h>

void machine_lines_done(struct machine_lines *lines)
{
    free(lines->list.items);
    buffer_done(&lines->bytes);
    free(lines->by_name.items);
}

// Any order serves a search, and this one rarely has to look at the bytes.
static int compare_names(const void *left, const void *right)
{
    const struct slice *a = &((const struct named_metric *)left)->name;
    const struct slice *b = &((const struct named_metric *)right)->name;
    return a->size == b->size ? slice_compare(*a, *b) : a->size < b->size ? -1 : 1;
}

static int index_names(struct machine_lines *lines, enum metric_source source)
{
    int result = LIST_RESERVE(&lines->by_name, METRICS_OF_EVENTS - METRICS_OF_MACHINE);
    if (result < 0)
        return result;
    struct named_metric *names = lines->by_name.items;
    for (enum metric metric = METRICS_OF_MACHINE; metric < METRICS_OF_EVENTS; metric++)
        if (metric_table[metric].source == source)
            names[lines->by_name.count++] =
                (struct named_metric){slice_of(metric_table[metric].name), metric};
    qsort(names, lines->by_name.count, sizeof *names, compare_names);
    return 0;
}

// Gives 1 for a line, and 0 at the end.
static int parse_line(const struct machine_lines *lines, struct slice bytes, size_t offset,
                      struct machine_line *out, struct parse_error *error)
{
    struct keyed_value line;
    int result = keyed_value_next(bytes, &offset, &line, error);
    if (result <= 0)
        return result;
    const struct named_metric *found =
        bsearch(&(struct named_metric){.name = line.key}, lines->by_name.items,
                lines->by_name.count, sizeof *found, compare_names);
    *out = (struct machine_line){offset, found ? found->metric : METRIC_NONE, line.value};
    return 1;
}

static int take_lines(struct machine_lines *lines, struct slice bytes, struct parse_error *error)
{
    size_t old_count = lines->list.count;
    size_t old_offset = 0;
    lines->list.count = 0;
    for (size_t offset = 0;;) {
        struct machine_line line = {0};
        struct slice old = {0};
        if (lines->list.count < old_count) {
            line = lines->list.items[lines->list.count];
            old = (struct slice){lines->bytes.data + old_offset, line.end - old_offset};
            old_offset = line.end;
        }
        if (old.size > 0 && old.size <= bytes.size - offset && old.data[old.size - 1] == '\n' &&
            memcmp(old.data, bytes.data + offset, old.size) == 0) {
            line.end = offset + old.size;
            lines->list.items[lines->list.count++] = line;
        } else {
            int result = parse_line(lines, bytes, offset, &line, error);
            if (result <= 0 || (result = LIST_PUSH(&lines->list, line)) < 0)
                return result;
        }
        offset = line.end;
    }
}

int machine_lines_take(struct machine_lines *lines, enum metric_source source, struct slice bytes,
                       struct parse_error *error)
{
    int result = lines->by_name.count == 0 ? index_names(lines, source) : 0;
    if (result == 0)
        result = take_lines(lines, bytes, error);
    if (result == 0)
        result = buffer_assign(&lines->bytes, bytes);
    if (result < 0)
        lines->list.count = 0;
    return result;
}
