#include "history/machine.h"

#include "history/amount.h"

static const char *const names[FIGURE_OOM_KILLS + 1] = {
    [FIGURE_TOTAL] = "MemTotal",
    [FIGURE_AVAILABLE] = "MemAvailable",
    [FIGURE_FREE] = "MemFree",
    [FIGURE_BUFFERS] = "Buffers",
    [FIGURE_CACHED] = "Cached",
    [FIGURE_SWAP_TOTAL] = "SwapTotal",
    [FIGURE_SWAP_FREE] = "SwapFree",
    [FIGURE_SHMEM] = "Shmem",
    [FIGURE_SLAB] = "SUnreclaim",
    [FIGURE_PAGE_TABLES] = "PageTables",
    [FIGURE_KERNEL_STACK] = "KernelStack",
    [FIGURE_VMALLOC] = "VmallocUsed",
    [FIGURE_OOM_KILLS] = "oom_kill",
};

const char *machine_figure_name(enum machine_figure figure)
{
    return names[figure];
}

void machine_history_done(struct machine_history *machine)
{
    series_done(&machine->used);
    series_done(&machine->swap_used);
}

static void store(struct figure *figure, int64_t value)
{
    figure->last = amount_of(value);
    figure->peak = MAX(figure->peak, figure->last);
    if (figure->readings++ == 0)
        figure->first = figure->last;
}

static void store_counter(struct machine_history *machine, const struct machine_counter *counter)
{
    if (counter->source == MACHINE_FORKS)
        store(&machine->figures[FIGURE_FORKS], counter->value);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (counter->name[0] == names[i][0] && strcmp(counter->name, names[i]) == 0)
            store(&machine->figures[i], counter->value);
}

static int store_used(struct figure *used, struct series *series, uint64_t ts_ns, int64_t value)
{
    store(used, value);
    return series_add(series, MACHINE_SERIES_POINTS, ts_ns, used->last);
}

int machine_history_update(struct machine_history *machine, const struct machine_view *view,
                           uint64_t ts_ns)
{
    machine->cpus = MAX(machine->cpus, view->cpu_count);
    for (size_t i = 0; i < view->counter_count; i++)
        store_counter(machine, &view->counters[i]);

    struct figure *figures = machine->figures;
    int64_t available = figures[FIGURE_AVAILABLE].last;
    if (!figures[FIGURE_AVAILABLE].readings) // before Linux 3.14
        available = figures[FIGURE_FREE].last + figures[FIGURE_BUFFERS].last +
                    figures[FIGURE_CACHED].last - figures[FIGURE_SHMEM].last;
    int result = 0;
    if (figures[FIGURE_TOTAL].readings &&
        (figures[FIGURE_AVAILABLE].readings || figures[FIGURE_FREE].readings))
        result = store_used(&figures[FIGURE_USED], &machine->used, ts_ns,
                            figures[FIGURE_TOTAL].last - available);
    if (result == 0 && figures[FIGURE_SWAP_TOTAL].readings && figures[FIGURE_SWAP_FREE].readings)
        result = store_used(&figures[FIGURE_SWAP_USED], &machine->swap_used, ts_ns,
                            figures[FIGURE_SWAP_TOTAL].last - figures[FIGURE_SWAP_FREE].last);
    return result;
}

int64_t machine_history_change(const struct machine_history *machine, enum machine_figure figure)
{
    return machine->figures[figure].last - machine->figures[figure].first;
}
