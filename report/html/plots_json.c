#include "report/html/plots_json.h"

#include "history/amount.h"

#include <inttypes.h>
#include <stdio.h>

const char *page_unit_name(enum metric metric)
{
    return metric_is_bytes(metric) ? "kb" : metric_table[metric].unit == UNIT_NS ? "s" : "count";
}

int64_t page_unit(enum metric metric)
{
    if (metric_is_bytes(metric))
        return (int64_t)KIB;
    return metric_table[metric].unit == UNIT_NS ? (int64_t)NS_PER_S : 1;
}

// Leaves the object open.
static void begin_curve(struct json *json, const struct history *history, const struct curve *curve,
                        enum metric metric, uint64_t end_ns)
{
    uint64_t origin_ns =
        history->span.start_ns - history_offset_ns(history, history->span.start_ns);
    json_object_open(json, NULL);
    json_string(json, "unit", page_unit_name(metric));
    json_decimal(json, "end_s", seconds_of(history_offset_ns(history, end_ns)));
    curve_write_json(curve, json, origin_ns, page_unit(metric));
}

static uint64_t end_of(const struct history *history, const struct plot *plot)
{
    const struct process_history *process = subject_process(plot->subject);
    if (plot->was_there)
        return history->span.end_ns;
    return process ? process_history_end_ns(process) : plot->subject->span.end_ns;
}

static const char *title_of(const struct subject *subject, enum plot_curve curve)
{
    if (subject->kind == SUBJECT_MACHINE && curve != PLOT_SWAP)
        return curve == PLOT_MEMORY ? "in use" : "all memory";
    return metric_table[journal_metric(subject, plot_field(curve))].label;
}

static void write_journal_curves(struct json *json, const struct history *history,
                                 const struct plot *plot)
{
    static const char *const roles[PLOT_CURVE_COUNT] = {"memory", "swap", "limit", "throttle"};
    for (enum plot_curve i = 0; i < PLOT_CURVE_COUNT; i++) {
        const struct curve *curve = &plot->curves[i];
        if (i == PLOT_MEMORY ? curve->points.count == 0 : curve_peak(curve) == 0)
            continue;
        begin_curve(json, history, curve, METRIC_MEMORY, end_of(history, plot));
        json_string(json, "role", roles[i]);
        json_string(json, "title", title_of(plot->subject, i));
        json_object_close(json);
    }
}

// The journal has few metrics. One that leaks changes slowly, so the history's series will do.
static int write_leak_curve(struct json *json, const struct history *history,
                            const struct plot *plot, enum metric metric)
{
    const struct series *series = &subject_metric(plot->subject, metric)->series;
    CLEANUP(curve_done) struct curve curve = {0};
    int result = LIST_RESERVE(&curve.points, series->points.count);
    if (result < 0 || series_is_empty(series))
        return result;
    for (size_t i = 0; i < series->points.count; i++) {
        struct series_point point = series->points.items[i];
        curve.points.items[curve.points.count++] =
            (struct curve_point){point.ts_ns, point.last, point.low, point.high};
    }
    result = curve_reduce(&curve, plot->is_prominent ? SIZE_MAX : SERIES_POINTS / 8);
    begin_curve(json, history, &curve, metric, end_of(history, plot));
    json_string(json, "role", "leak");
    json_string(json, "title", metric_table[metric].label);
    json_object_close(json);
    return result;
}

// Whether it would only lie on the curves of memory and swap.
static bool repeats_memory(const struct subject *subject, enum metric metric)
{
    return metric == METRIC_MEMORY ||
           (metric == METRIC_PRIVATE &&
            subject_peak(subject, metric) / 4 >= subject_peak(subject, METRIC_MEMORY) / 5);
}

static int write_plot(struct json *json, const struct history *history, const struct plot *plot)
{
    const struct verdict *verdict = &plot->subject->verdict;
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, journal_row_id(plot->subject));
    json_array_open(json, key);
    write_journal_curves(json, history, plot);
    int result = 0;
    for (size_t i = 0; i < verdict->leaks.count && result == 0; i++)
        if (!repeats_memory(plot->subject, verdict->leaks.items[i].metric))
            result = write_leak_curve(json, history, plot, verdict->leaks.items[i].metric);
    json_array_close(json);
    return result;
}

static void write_stack(struct json *json, const struct history *history, const struct stack *stack,
                        const char *kind)
{
    if (stack->count == 0)
        return;
    json_object_open(json, NULL);
    json_string(json, "by", kind);
    json_array_open(json, "layers");
    for (size_t i = 0; i <= stack->count; i++) {
        const struct group *group = i < stack->count ? stack->groups[i] : NULL;
        begin_curve(json, history, &stack->layers[i], METRIC_MEMORY, history->span.end_ns);
        json_text(json, "title", group ? buffer_slice(&group->subject.name) : SLICE("the rest"));
        if (group && group->label.size > 0)
            json_text(json, "label", buffer_slice(&group->label));
        json_object_close(json);
    }
    json_array_close(json);
    json_object_close(json);
}

int plots_write_json(const struct plots *plots, struct json *json)
{
    int result = 0;
    json_object_open(json, "curves");
    IDMAP_FOR_EACH (const struct plot, plot, &plots->by_row)
        if (result == 0)
            result = write_plot(json, plots->history, plot);
    json_object_close(json);
    json_array_open(json, "stacks");
    write_stack(json, plots->history, &plots->stacks[STACK_BY_CGROUP], "cgroup");
    write_stack(json, plots->history, &plots->stacks[STACK_BY_NAME], "name");
    json_array_close(json);
    return result;
}
