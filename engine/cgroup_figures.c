#include "engine/cgroup_figures.h"

#include "engine/units.h"
#include "parsers/cgroup_memory.h"
#include "parsers/machine.h"

#define SLOT(name) (METRIC_CGROUP_##name - METRICS_OF_CGROUP)
#define NO_SLOT CGROUP_FIGURE_COUNT

_Static_assert(CGROUP_FIGURE_COUNT <= 64, "a mask has a bit for each slot");

static const struct {
    enum file_kind file;
    enum metric_source source;
} keyed_files[] = {
    {FILE_CGROUP_STAT, FROM_CGROUP_STAT},
    {FILE_CGROUP_EVENTS, FROM_CGROUP_EVENTS},
    {FILE_CGROUP_LOCAL_EVENTS, FROM_CGROUP_LOCAL_EVENTS},
    {FILE_CGROUP_V1_OOM_CONTROL, FROM_CGROUP_LOCAL_EVENTS},
};

// Files of one number that the table of metrics does not name.
static const struct {
    enum file_kind file;
    unsigned slot;
} other_files[] = {
    {FILE_CGROUP_V1_FAILCNT, SLOT(LOCAL_MAX)}, {FILE_CGROUP_V1_KERNEL_USAGE, SLOT(KERNEL)},
    {FILE_CGROUP_V1_TCP_USAGE, SLOT(SOCK)},    {FILE_CGROUP_V1_MEMSW_LIMIT, FIGURE_MEMSW_LIMIT},
    {FILE_CGROUP_OOMD_OOMS, FIGURE_OOMD_OOMS},
};

static bool is_key(const char *text, struct slice key)
{
    return text && text[0] == key.data[0] && slice_equals(slice_of(text), key);
}

static unsigned find_slot(enum metric_source source, bool is_v1, struct slice key)
{
    for (unsigned slot = 0; slot < CGROUP_METRIC_COUNT; slot++) {
        const struct metric_info *info = &metric_table[METRICS_OF_CGROUP + slot];
        if (info->source == source && is_key(is_v1 ? info->v1_key : info->key, key))
            return slot;
    }
    return NO_SLOT;
}

// No limit is too large a number, and so is absent.
static void set(struct cgroup_figures *figures, enum file_kind kind, unsigned slot, uint64_t value,
                uint64_t factor)
{
    if (slot == NO_SLOT || !scale_value(value, factor, &figures->values[slot]))
        return;
    figures->present |= BIT(slot);
    figures->file_of[slot] = (uint8_t)(kind - FILE_CGROUP_FOLDER);
}

// Version 1's memory.stat has some of version 2's keys, but for the cgroup without its descendants.
static bool is_v1_stat(struct slice bytes)
{
    const struct slice key = SLICE("\ntotal_rss ");
    return bytes.size > 0 && memmem(bytes.data, bytes.size, key.data, key.size);
}

static int take_keyed(struct cgroup_figures *figures, enum file_kind kind,
                      enum metric_source source, struct slice bytes, struct parse_error *error)
{
    bool is_v1 = kind == FILE_CGROUP_V1_OOM_CONTROL;
    if (kind == FILE_CGROUP_STAT)
        is_v1 = figures->has_v1_stat = is_v1_stat(bytes);
    size_t offset = 0;
    struct keyed_value line;
    int result;
    while ((result = keyed_value_next(bytes, &offset, &line, error)) > 0)
        set(figures, kind,
            is_key("total_swap", line.key) ? SLOT(SWAP) : find_slot(source, is_v1, line.key),
            line.value, 1);
    return result;
}

static int take_pressure(struct cgroup_figures *figures, struct slice bytes,
                         struct parse_error *error)
{
    struct proc_pressure pressure;
    int result = pressure_parse(bytes, &pressure, error);
    if (result == 0 && pressure.has_some)
        set(figures, FILE_CGROUP_PRESSURE, SLOT(PRESSURE_SOME), pressure.some_total_us, NS_PER_US);
    if (result == 0 && pressure.has_full)
        set(figures, FILE_CGROUP_PRESSURE, SLOT(PRESSURE_FULL), pressure.full_total_us, NS_PER_US);
    return result;
}

static int take_amount(struct cgroup_figures *figures, enum file_kind kind, struct slice bytes,
                       struct parse_error *error)
{
    const struct file_kind_info *info = &file_kinds[kind];
    unsigned slot =
        find_slot(FROM_CGROUP_FILE, info->traits & TRAIT_CGROUP_V1, slice_of(info->name));
    for (size_t i = 0; i < COUNT_OF(other_files); i++)
        if (other_files[i].file == kind)
            slot = other_files[i].slot;
    uint64_t amount;
    int result = cgroup_amount_parse(bytes, &amount, error);
    if (result == 0)
        set(figures, kind, slot, amount, 1);
    return result;
}

static int take(struct cgroup_figures *figures, enum file_kind kind, struct slice bytes,
                struct parse_error *error)
{
    for (size_t i = 0; i < COUNT_OF(keyed_files); i++)
        if (keyed_files[i].file == kind)
            return take_keyed(figures, kind, keyed_files[i].source, bytes, error);
    return kind == FILE_CGROUP_PRESSURE ? take_pressure(figures, bytes, error)
                                        : take_amount(figures, kind, bytes, error);
}

int cgroup_figures_take(struct cgroup_figures *figures, enum file_kind kind, struct slice bytes,
                        struct parse_error *error)
{
    for (unsigned slot = 0; slot < CGROUP_FIGURE_COUNT; slot++)
        if (figures->file_of[slot] == kind - FILE_CGROUP_FOLDER)
            figures->present &= ~BIT(slot);
    int result = bytes.size > 0 ? take(figures, kind, bytes, error) : 0;
    file_set_arrive(&figures->files, kind, result == 0 && bytes.size > 0);
    return result;
}

bool cgroup_figures_get(const struct cgroup_figures *figures, unsigned slot, int64_t *value)
{
    *value = figures->values[slot];
    return (figures->present & BIT(slot)) &&
           file_set_has(&figures->files, FILE_CGROUP_FOLDER + figures->file_of[slot]);
}

bool cgroup_figures_are_v1(const struct cgroup_figures *figures)
{
    return file_set_has(&figures->files, FILE_CGROUP_V1_USAGE) ||
           (file_set_has(&figures->files, FILE_CGROUP_STAT) && figures->has_v1_stat);
}

// The two are not read at one instant, so the difference can be below zero.
static void set_difference(struct metric_values *metrics, enum metric metric,
                           const struct cgroup_figures *figures, unsigned whole_slot,
                           unsigned part_slot)
{
    int64_t whole;
    int64_t part;
    if (cgroup_figures_get(figures, whole_slot, &whole) &&
        cgroup_figures_get(figures, part_slot, &part))
        metric_set(metrics, metric, MAX(whole - part, 0));
}

struct metric_values cgroup_figures_metrics(const struct cgroup_figures *figures)
{
    struct metric_values metrics = {0};
    int64_t value;
    for (unsigned slot = 0; slot < CGROUP_METRIC_COUNT; slot++)
        if (cgroup_figures_get(figures, slot, &value))
            metric_set(&metrics, (enum metric)(METRICS_OF_CGROUP + slot), value);
    set_difference(&metrics, METRIC_CGROUP_WORKING_SET, figures, SLOT(USAGE), SLOT(INACTIVE_FILE));
    set_difference(&metrics, METRIC_CGROUP_SWAP_MAX, figures, FIGURE_MEMSW_LIMIT, SLOT(MAX));
    return metrics;
}
