#include "report/html/plots.h"

#include "history/amount.h"

// For one curve. These bound the memory; the page's size may allow fewer.
#define MOST_POINTS 1024
#define LEAST_POINTS 4
#define PROMINENT_FACTOR 8

enum row_field plot_field(enum plot_curve curve)
{
    static const enum row_field fields[PLOT_CURVE_COUNT] = {
        [PLOT_MEMORY] = FIELD_MEMORY,
        [PLOT_SWAP] = FIELD_SWAP,
        [PLOT_LIMIT] = FIELD_LIMIT,
        [PLOT_THROTTLE_LIMIT] = FIELD_THROTTLE_LIMIT,
    };
    return fields[curve];
}

static void plot_done(void *value)
{
    struct plot *plot = value;
    for (size_t i = 0; i < PLOT_CURVE_COUNT; i++)
        curve_done(&plot->curves[i]);
}

void plots_done(struct plots *plots)
{
    idmap_clear(&plots->by_row, plot_done);
    for (size_t i = 0; i < STACK_COUNT; i++)
        for (size_t j = 0; j <= STACK_LAYERS; j++)
            curve_done(&plots->stacks[i].layers[j]);
}

int plots_add(struct plots *plots, const struct subject *subject, bool is_prominent)
{
    struct plot *plot = idmap_obtain(&plots->by_row, journal_row_id(subject), sizeof *plot);
    if (!plot)
        return -ENOMEM;
    plot->subject = subject;
    plot->is_prominent |= is_prominent;
    return 0;
}

bool plots_have(const struct plots *plots, const struct subject *subject)
{
    return idmap_find(&plots->by_row, journal_row_id(subject)) != NULL;
}

static int64_t peak_of(const struct group *group)
{
    return subject_peak(&group->subject, METRIC_MEMORY);
}

static void offer_layer(struct stack *stack, const struct group *group)
{
    bool is_full = stack->count == STACK_LAYERS;
    if (peak_of(group) <= (is_full ? peak_of(stack->groups[STACK_LAYERS - 1]) : 0))
        return;
    stack->count += !is_full;
    size_t rank = stack->count - 1;
    for (; rank > 0 && peak_of(group) > peak_of(stack->groups[rank - 1]); rank--)
        stack->groups[rank] = stack->groups[rank - 1];
    stack->groups[rank] = group;
}

// A cgroup's memory includes that of those within it, so only the innermost are stacked.
static int choose_layers(struct plots *plots)
{
    const group_list *groups = &plots->history->groups.list;
    struct idmap parents = {0};
    int result = 0;
    for (size_t i = groups->count; i-- > 0 && result == 0;) {
        const struct group *group = groups->items[i];
        if (group->subject.kind == SUBJECT_NAME)
            offer_layer(&plots->stacks[STACK_BY_NAME], group);
        if (group->subject.kind != SUBJECT_CGROUP || !group->parent)
            continue;
        if (!idmap_find(&parents, group->subject.id))
            offer_layer(&plots->stacks[STACK_BY_CGROUP], group);
        result = idmap_obtain(&parents, group->parent->subject.id, 1) ? 0 : -ENOMEM;
    }
    idmap_clear(&parents, NULL);
    return result;
}

static size_t allowance(size_t points, bool is_prominent)
{
    return is_prominent ? points * PROMINENT_FACTOR : points;
}

// `row` is NULL while the subject is not there. A figure that it has had and lacks now is 0.
static int extend_plot(struct plot *plot, const struct instant *instant, const struct row *row)
{
    bool has_changed = row ? row->changed_at == instant->number : plot->was_there;
    plot->was_there = row != NULL;
    int result = 0;
    for (enum plot_curve i = 0; has_changed && i < PLOT_CURVE_COUNT && result == 0; i++) {
        int64_t value = row ? row->fields[plot_field(i)] : ROW_UNKNOWN;
        if (value != ROW_UNKNOWN || plot->curves[i].points.count > 0)
            result = curve_add(&plot->curves[i], allowance(MOST_POINTS, plot->is_prominent),
                               instant->ts_ns, MAX(value, 0));
    }
    return result;
}

struct stack_sums {
    int64_t layers[STACK_COUNT][STACK_LAYERS];
    int64_t processes;
    int64_t machine;
};

// A name that only one process has had has no row, so that process stands for it.
static void add_to_sums(const struct plots *plots, struct stack_sums *sums, const struct row *row)
{
    int64_t kind = row->fields[FIELD_KIND];
    int64_t memory = row->fields[FIELD_MEMORY];
    if (kind == ROW_MACHINE)
        sums->machine = memory;
    if (kind == ROW_PROCESS)
        amount_add(&sums->processes, memory);
    bool is_alone = kind == ROW_PROCESS && row->fields[FIELD_IN_NAME] == ROW_UNKNOWN;
    if (memory <= 0 || !(is_alone || kind == ROW_NAME || kind == ROW_CGROUP))
        return;
    size_t index = kind == ROW_CGROUP ? STACK_BY_CGROUP : STACK_BY_NAME;
    const struct stack *stack = &plots->stacks[index];
    for (size_t i = 0; i < stack->count; i++)
        if (slice_equals(row_text(row, ROW_TEXT_NAME),
                         buffer_slice(&stack->groups[i]->subject.name)))
            amount_add(&sums->layers[index][i], memory);
}

static int extend_stack(struct stack *stack, uint64_t ts_ns, const int64_t *layers, int64_t total)
{
    int result = 0;
    for (size_t i = 0; i < stack->count && result == 0; i++) {
        result = curve_add(&stack->layers[i], MOST_POINTS, ts_ns, layers[i]);
        total -= layers[i];
    }
    return result < 0 || stack->count == 0
               ? result
               : curve_add(&stack->layers[stack->count], MOST_POINTS, ts_ns, MAX(total, 0));
}

static int extend_all(struct plots *plots, const struct instant *instant)
{
    struct stack_sums sums = {.machine = ROW_UNKNOWN};
    struct plot *plot = idmap_first(&plots->by_row);
    int result = 0;
    // Both are in order of id.
    for (const struct row *row = idmap_first(&instant->rows); (row || plot) && result == 0;) {
        uint64_t plot_id = plot ? idmap_id(plot) : UINT64_MAX;
        uint64_t row_id = row ? row->id : UINT64_MAX;
        if (plot && plot_id <= row_id) {
            result = extend_plot(plot, instant, plot_id == row_id ? row : NULL);
            plot = idmap_next(plot);
        }
        if (row && row_id <= plot_id) {
            add_to_sums(plots, &sums, row);
            row = idmap_next(row);
        }
    }
    for (size_t i = 0; i < STACK_COUNT && result == 0; i++)
        result = extend_stack(&plots->stacks[i], instant->ts_ns, sums.layers[i],
                              sums.machine == ROW_UNKNOWN ? sums.processes : sums.machine);
    return result;
}

static int reduce(struct curve *curve, size_t points, size_t *bytes)
{
    int result = curve_reduce(curve, points);
    *bytes += curve_json_bytes(curve);
    return result;
}

// A curve that has few points keeps them all, and leaves room to the others.
static int fit(struct plots *plots, size_t max_bytes)
{
    int result = 0;
    size_t bytes = SIZE_MAX;
    for (size_t points = MOST_POINTS; bytes > max_bytes && points >= LEAST_POINTS && result == 0;
         points = points * 4 / 5) {
        bytes = 0;
        IDMAP_FOR_EACH (struct plot, plot, &plots->by_row)
            for (size_t i = 0; i < PLOT_CURVE_COUNT && result == 0; i++)
                result = reduce(&plot->curves[i], allowance(points, plot->is_prominent), &bytes);
        for (size_t i = 0; i < STACK_COUNT; i++)
            for (size_t j = 0; j <= STACK_LAYERS && result == 0; j++)
                result = reduce(&plots->stacks[i].layers[j], allowance(points, true), &bytes);
    }
    return result;
}

int plots_read(struct plots *plots, const struct journal *journal, size_t max_bytes)
{
    CLEANUP(journal_cursor_done) struct journal_cursor cursor = {.journal = journal};
    int result = journal->error < 0 ? journal->error : choose_layers(plots);
    for (uint64_t number = 1; number <= journal->last.number && result == 0; number++) {
        result = journal_seek(&cursor, number);
        if (result == 0)
            result = extend_all(plots, &cursor.instant);
    }
    return result < 0 ? result : fit(plots, max_bytes);
}
