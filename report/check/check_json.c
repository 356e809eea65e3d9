#include "history/amount.h"
#include "report/json_parts.h"
#include "report/render.h"

static const struct {
    const char *name;
    double size;
} units[] = {
    [BUDGET_BYTES] = {"kb", KIB},
    [BUDGET_NUMBER] = {"count", 1},
    [BUDGET_NS] = {"s", NS_PER_S},
    [BUDGET_PERCENT] = {"percent", 1},
    [BUDGET_BYTES_PER_S] = {"kb_per_s", KIB},
};

static void write_value(struct json *json, const char *key, const struct budget *budget,
                        double value)
{
    enum budget_unit unit = budget->metric.unit;
    if (unit == BUDGET_BYTES || unit == BUDGET_NUMBER)
        json_int(json, key, amount_round(value) / (int64_t)units[unit].size);
    else
        json_decimal(json, key, value / units[unit].size);
}

static void write_worst(struct json *json, const struct history *history,
                        const struct budget_result *result)
{
    static const char *const kinds[] = {
        [MEASURED_PROCESS] = "process",
        [MEASURED_TOGETHER] = "together",
        [MEASURED_CGROUP] = "cgroup",
        [MEASURED_DESCENDANT] = "descendant",
    };
    json_array_open(json, "worst");
    for (size_t i = 0; i < result->worst_count; i++) {
        const struct measurement *figure = &result->worst[i];
        json_object_open(json, NULL);
        json_string(json, "kind", kinds[figure->of]);
        json_label(json, &figure->label);
        write_value(json, "value", &result->budget, figure->value);
        if (figure->of != MEASURED_DESCENDANT)
            json_moment(json, "at_s", history, figure->ts_ns);
        json_object_close(json);
    }
    json_array_close(json);
}

static int write_result(struct json *json, const struct check *check,
                        const struct budget_result *result)
{
    const struct budget *budget = &result->budget;
    CLEANUP(screen_done) struct screen screen = {0};
    check_describe(&screen, check, result);
    if (screen.error < 0)
        return screen.error;
    json_object_open(json, NULL);
    json_string(json, "rule", budget->text);
    json_string(json, "status",
                result->outcome == OUTCOME_KEPT     ? "ok"
                : result->outcome == OUTCOME_BROKEN ? "broken"
                                                    : "undecided");
    json_text(json, "text", (struct slice){screen.text.data, screen.text.size - 1});
    json_string(json, "metric", budget->metric.name);
    json_string(json, "unit", units[budget->metric.unit].name);
    if (result->worst_count > 0 || outcome_is_decided(result->outcome))
        write_value(json, "value", budget, budget_result_figure(result));
    if (result->outcome != OUTCOME_NO_BASELINE)
        write_value(json, "limit", budget, result->limit);
    if (result->outcome != OUTCOME_NO_BASELINE && result->baseline)
        write_value(json, "baseline", budget, budget_result_figure(result->baseline));
    json_uint(json, "matched", result->matched);
    write_worst(json, &check->history, result);
    json_object_close(json);
    return 0;
}

int check_write_json(const struct check *check, struct output output)
{
    CLEANUP(json_free_at) struct json *json = json_new(output);
    if (!json)
        return -ENOMEM;
    json_object_open(json, NULL);
    json_bool(json, "complete", history_is_complete(&check->history));
    json_array_open(json, "budgets");
    for (size_t i = 0; i < check->results.count; i++) {
        int result = write_result(json, check, check->results.items[i]);
        if (result < 0)
            return result;
    }
    json_array_close(json);
    json_object_close(json);
    return json_end_line(json);
}
