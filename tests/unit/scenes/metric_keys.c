#include "tests/unit/scenes/metric_keys.h"

#include "tests/support/unit.h"

#include <ctype.h>

static char keys[METRIC_COUNT][40] = {
#define METRICS_OF(part)
#define METRIC(id, ...) [METRIC_##id] = #id,
#include "engine/metrics.def"
};

const char *metric_key(enum metric metric)
{
    if (metric == METRIC_NONE)
        return "none";
    if (isupper(keys[metric][0]))
        for (char *at = keys[metric]; *at; at++)
            *at = (char)tolower(*at);
    return keys[metric];
}

const char *metric_short_key(enum metric metric)
{
    const char *key = metric_key(metric);
    bool has_prefix = strncmp(key, "cgroup_", 7) == 0 || strncmp(key, "machine_", 8) == 0;
    return has_prefix ? strchr(key, '_') + 1 : key;
}

enum metric metric_with_key(struct slice key)
{
    enum metric metric = 0;
    while (!slice_equals(slice_of(metric_key(metric)), key))
        assert_true(metric++ < METRIC_NONE);
    return metric;
}
