#include "report/check/budget.h"

#include "base/quantity.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WORD_SIZE 64

// Those that are no metric's peak.
static const struct budget_metric derived_metrics[] = {
    {"cpu", BUDGET_CPU, METRIC_NONE, BUDGET_NS, "30s or 50%", "it takes stat in two samples"},
    {"growth", BUDGET_GROWTH, METRIC_NONE, BUDGET_BYTES_PER_S, "100k/s or 5M/h",
     "it takes two samples, or three of a process that has just started"},
    {"kills", BUDGET_KILLS, METRIC_NONE, BUDGET_NUMBER, "0",
     "the kernel's log, which root can record, and --ftrace memory name every victim"},
};

#define METRIC_PLACES (METRIC_COUNT + COUNT_OF(derived_metrics))

// Its name is NULL for a row of the metric table that carries no budget.
static struct budget_metric metric_at(size_t place)
{
    if (place >= METRIC_COUNT)
        return derived_metrics[place - METRIC_COUNT];
    const struct metric_info *info = &metric_table[place];
    unsigned of = metric_subjects((enum metric)place);
    bool is_bytes = info->unit == UNIT_BYTES;
    return (struct budget_metric){
        .name = info->budget,
        .kind = of == OF_CGROUP          ? BUDGET_CGROUP_PEAK
                : place == METRIC_MEMORY ? BUDGET_TOTAL
                                         : BUDGET_PEAK,
        .row = (enum metric)place,
        .unit = is_bytes ? BUDGET_BYTES : BUDGET_NUMBER,
        .example = is_bytes ? "200M" : "100",
        .remedy = info->remedy,
    };
}

static int find_metric(const char *name, struct budget_metric *out, struct failure *failure)
{
    char names[256] = "";
    for (size_t place = 0; place < METRIC_PLACES; place++) {
        *out = metric_at(place);
        if (out->name && strcasecmp(name, out->name) == 0)
            return 0;
        size_t size = strlen(names);
        if (out->name)
            snprintf(names + size, sizeof names - size, "%s%s", size ? ", " : "", out->name);
    }
    return failure_set(failure, -EINVAL, "the metric is one of %s", names);
}

// Copies the text between two points without the spaces around it. False if empty or too long.
static bool copy_trimmed(const char *from, const char *to, char *out, size_t capacity)
{
    while (from < to && *from == ' ')
        from++;
    while (from < to && to[-1] == ' ')
        to--;
    size_t size = (size_t)(to - from);
    if (size == 0 || size >= capacity)
        return false;
    memcpy(out, from, size);
    out[size] = '\0';
    return true;
}

// The period must be given: "10M" could be meant as the growth over the whole recording.
static int parse_rate(char *text, double *per_s)
{
    char *slash = strchr(text, '/');
    if (!slash || !slash[1]) {
        *per_s = 0;
        return strcmp(text, "0") == 0 ? 0 : -EINVAL;
    }
    *slash = '\0';
    char period[WORD_SIZE + 1];
    bool has_number = slash[1] >= '0' && slash[1] <= '9';
    snprintf(period, sizeof period, "%s%s", has_number ? "" : "1", slash + 1);
    uint64_t bytes;
    uint64_t ns;
    if (quantity_parse_size(text, &bytes) < 0 || quantity_parse_duration(period, &ns) < 0 ||
        ns == 0)
        return -EINVAL;
    *per_s = (double)bytes * NS_PER_S / (double)ns;
    return 0;
}

static int parse_percent(const char *text, const char *sign, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    return end > text && end == sign && text + strspn(text, "0123456789.") == sign ? 0 : -EINVAL;
}

static int parse_limit(char *text, struct budget *budget)
{
    const char *last = text + strlen(text) - 1;
    if (*text == '+') {
        text++;
        budget->base = *last == '%' ? BUDGET_PLUS_PERCENT : BUDGET_PLUS_AMOUNT;
    }
    if (budget->base == BUDGET_PLUS_PERCENT)
        return parse_percent(text, last, &budget->limit);
    if (budget->metric.unit == BUDGET_NS && *last == '%') {
        budget->metric.unit = BUDGET_PERCENT;
        return parse_percent(text, last, &budget->limit);
    }
    if (budget->metric.unit == BUDGET_BYTES_PER_S)
        return parse_rate(text, &budget->limit);

    uint64_t value = 0;
    int result = budget->metric.unit == BUDGET_BYTES ? quantity_parse_size(text, &value)
                 : budget->metric.unit == BUDGET_NS  ? quantity_parse_duration(text, &value)
                                                     : quantity_parse_count(text, &value);
    budget->limit = (double)value;
    return result;
}

int budget_parse(const char *text, struct budget *out, struct failure *failure)
{
    // A name may hold any of our signs, so these are the last of each.
    const char *sign = strrchr(text, '<');
    const char *colon = sign ? memrchr(text, ':', (size_t)(sign - text)) : NULL;
    struct budget budget = {.text = text};
    char metric[WORD_SIZE];
    if (!colon || sign[1] != '=' || !copy_trimmed(text, colon, budget.glob, sizeof budget.glob) ||
        !copy_trimmed(colon + 1, sign, metric, sizeof metric))
        return failure_set(failure, -EINVAL,
                           "expected GLOB:METRIC<=VALUE in quotes, such as 'server*:rss<=200M'");

    int result = find_metric(metric, &budget.metric, failure);
    if (result < 0)
        return result;

    char value[WORD_SIZE];
    if (!copy_trimmed(sign + 2, sign + strlen(sign), value, sizeof value) ||
        parse_limit(value, &budget) < 0)
        return failure_set(failure, -EINVAL,
                           "%s takes a value such as %s, or +10%% against a --baseline",
                           budget.metric.name, budget.metric.example);
    *out = budget;
    return 0;
}

double budget_limit(const struct budget *budget, double baseline)
{
    baseline = MAX(baseline, 0); // a rate may be negative
    if (budget->base == BUDGET_PLUS_PERCENT)
        return baseline + baseline * budget->limit / 100;
    return budget->limit + (budget->base == BUDGET_PLUS_AMOUNT ? baseline : 0);
}
