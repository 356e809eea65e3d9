#include "engine/metrics.h"

#include "parsers/smaps.h"
#include "parsers/status.h"

#include <inttypes.h>
#include <stdio.h>

#define KEPT METRIC_IS_KEPT
#define SERIES (METRIC_IS_KEPT | METRIC_HAS_SERIES)
#define RUNNING METRIC_IS_RUNNING
#define DETAIL METRIC_IS_DETAIL
#define SPARSE METRIC_IS_SPARSE

const struct metric_info metric_table[METRIC_COUNT] = {
#define METRICS_OF(part)
#define METRIC(id, text, in, ...) {.name = (text), .unit = UNIT_##in, .source = FROM_##__VA_ARGS__},
#include "engine/metrics.def"
};

unsigned metric_subjects(enum metric metric)
{
    if (metric < METRICS_OF_CGROUP)
        return OF_PROCESS;
    if (metric < METRICS_OF_MOUNT)
        return OF_CGROUP;
    if (metric < METRICS_OF_MACHINE)
        return OF_MOUNT;
    return metric < METRICS_OF_EVENTS ? OF_MACHINE : metric_table[metric].of;
}

void metric_values_update(struct metric_values *shown, const struct metric_values *now,
                          enum metric part, uint64_t trace_level, bool restate)
{
    assert(part == METRICS_OF_PROCESS || part == METRICS_OF_CGROUP);
    uint64_t known = restate ? 0 : shown->present;
    uint64_t exported = known & ~shown->quiet;
    uint64_t differs = 0;
    uint64_t quiet = 0;
    uint64_t was_nonzero = 0;
    for (uint64_t rest = now->present | shown->present; rest; rest &= rest - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(rest);
        const struct metric_info *info = &metric_table[(unsigned)part + slot];
        int64_t value = now->present & BIT(slot) ? now->values[slot] : 0;
        if (info->level > trace_level ||
            (value == 0 && (info->flags & METRIC_IS_SPARSE) && !(exported & BIT(slot))))
            quiet |= BIT(slot);
        differs |= value != shown->values[slot] ? BIT(slot) : 0;
        was_nonzero |= shown->values[slot] != 0 ? BIT(slot) : 0;
        shown->values[slot] = value;
    }
    shown->ended = was_nonzero & ~shown->quiet & (~now->present | quiet);
    shown->first = now->present & (~known | (shown->quiet & ~quiet));
    shown->changed = shown->first | (differs & now->present);
    shown->quiet = quiet & now->present;
    shown->present = now->present;
    assert((shown->changed & ~shown->present) == 0 && (shown->first & ~shown->changed) == 0);
}

struct counter_name frequency_counter_name(uint32_t policy, uint32_t khz)
{
    struct counter_name name;
    snprintf(name.text, sizeof name.text, "time_in_state.cpu%" PRIu32 ".%" PRIu32, policy, khz);
    return name;
}
