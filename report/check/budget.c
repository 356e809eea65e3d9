#include "report/check/budget.h"

#include "base/quantity.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WORD_SIZE 64

const struct budget_metric_info budget_metric_table[BUDGET_COUNT] = {
    [BUDGET_RSS] = {"rss", BUDGET_BYTES, "200M", "it takes stat, status or statm"},
    [BUDGET_PSS] = {"pss", BUDGET_BYTES, "200M", "record with --pss"},
    [BUDGET_SWAP] = {"swap", BUDGET_BYTES, "10M", "it takes status or smaps"},
    [BUDGET_FDS] = {"fds", BUDGET_NUMBER, "100", "record with --fds"},
    [BUDGET_THREADS] = {"threads", BUDGET_NUMBER, "32", "it takes stat or status"},
    [BUDGET_CPU] = {"cpu", BUDGET_NS, "30s or 50%", "it takes stat in two samples"},
    [BUDGET_GROWTH] = {"growth", BUDGET_BYTES_PER_S, "100k/s or 5M/h", "it takes two samples"},
    [BUDGET_KILLS] = {"kills", BUDGET_NUMBER, "0", "--ftrace memory names every victim"},
};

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
    if (budget->unit == BUDGET_NS && *last == '%') {
        budget->unit = BUDGET_PERCENT;
        return parse_percent(text, last, &budget->limit);
    }
    if (budget->unit == BUDGET_BYTES_PER_S)
        return parse_rate(text, &budget->limit);

    uint64_t value = 0;
    int result = budget->unit == BUDGET_BYTES ? quantity_parse_size(text, &value)
                 : budget->unit == BUDGET_NS  ? quantity_parse_duration(text, &value)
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

    while (budget.metric < BUDGET_COUNT &&
           strcasecmp(metric, budget_metric_table[budget.metric].name) != 0)
        budget.metric++;
    if (budget.metric == BUDGET_COUNT)
        return failure_set(failure, -EINVAL,
                           "the metric is one of rss, pss, swap, fds, threads, cpu, growth, kills");

    const struct budget_metric_info *info = &budget_metric_table[budget.metric];
    char value[WORD_SIZE];
    budget.unit = info->unit;
    if (!copy_trimmed(sign + 2, sign + strlen(sign), value, sizeof value) ||
        parse_limit(value, &budget) < 0)
        return failure_set(failure, -EINVAL, "%s takes a value such as %s", info->name,
                           info->example);
    *out = budget;
    return 0;
}
