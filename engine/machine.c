#include "engine/machine.h"

#include "base/buffer.h"
#include "base/idmap.h"
#include "engine/machine_lines.h"
#include "engine/notes.h"
#include "engine/units.h"
#include "parsers/sockstat.h"

#include <stdlib.h>

const char *const cpu_time_names[CPU_TIME_COUNT] = {
    "cpu.times.user_ns",    "cpu.times.user_nice_ns", "cpu.times.system_mode_ns",
    "cpu.times.idle_ns",    "cpu.times.io_wait_ns",   "cpu.times.irq_ns",
    "cpu.times.softirq_ns", "cpu.times.steal_ns",
};

#define MACHINE_METRIC_COUNT (METRICS_OF_EVENTS - METRICS_OF_MACHINE)

static const struct {
    enum file_kind file;
    enum metric some;
    enum metric full;
} pressure_files[] = {
    {FILE_PRESSURE_CPU, METRIC_MACHINE_CPU_SOME, METRIC_MACHINE_CPU_FULL},
    {FILE_PRESSURE_IO, METRIC_MACHINE_IO_SOME, METRIC_MACHINE_IO_FULL},
    {FILE_PRESSURE_MEMORY, METRIC_MACHINE_MEMORY_SOME, METRIC_MACHINE_MEMORY_FULL},
};

struct slot {
    enum file_kind file;
    uint64_t version; // of the file that last held it; 0 if none has
    int64_t value;
    bool reported;
    int64_t reported_value;
};

struct cpu_slot {
    uint64_t version;
    struct cpu_counters now;
    struct cpu_counters reported;
};

struct machine {
    struct file_set files;
    uint64_t versions[FILE_KIND_COUNT]; // counts arrivals, so that a line that is gone drops out
    struct slot slots[MACHINE_METRIC_COUNT];
    struct machine_lines meminfo;
    struct machine_lines vmstat;
    struct idmap cpus;
    struct machine_counter counter_view[MACHINE_METRIC_COUNT];
    size_t counter_count;
    LIST(struct cpu_counters) cpu_view;
};

struct machine *machine_new(void)
{
    return calloc(1, sizeof(struct machine));
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;
    machine_lines_done(&machine->meminfo);
    machine_lines_done(&machine->vmstat);
    idmap_clear(&machine->cpus, NULL);
    free(machine->cpu_view.items);
    free(machine);
}

static void set_value(struct machine *machine, enum file_kind file, enum metric metric,
                      uint64_t value, uint64_t factor)
{
    assert(metric >= METRICS_OF_MACHINE && metric < METRICS_OF_EVENTS);
    struct slot *slot = &machine->slots[metric - METRICS_OF_MACHINE];
    int64_t scaled;
    if (!scale_value(value, factor, &scaled))
        return;
    slot->file = file;
    slot->version = machine->versions[file];
    slot->value = scaled;
}

static int take_keyed(struct machine *machine, enum file_kind file, enum metric_source source,
                      struct slice bytes, struct parse_error *error)
{
    struct machine_lines *lines = source == FROM_MEMINFO ? &machine->meminfo : &machine->vmstat;
    int result = machine_lines_take(lines, source, bytes, error);
    for (size_t i = 0; i < lines->list.count; i++) {
        const struct machine_line *line = &lines->list.items[i];
        if (line->metric != METRIC_NONE)
            set_value(machine, file, line->metric, line->value,
                      metric_table[line->metric].unit == UNIT_BYTES ? KIB : 1);
    }
    return result;
}

static int take_pressure(struct machine *machine, size_t row, struct slice bytes,
                         struct parse_error *error)
{
    enum file_kind file = pressure_files[row].file;
    struct proc_pressure pressure;
    int result = pressure_parse(bytes, &pressure, error);
    if (result == 0 && pressure.has_some)
        set_value(machine, file, pressure_files[row].some, pressure.some_total_us, NS_PER_US);
    if (result == 0 && pressure.has_full)
        set_value(machine, file, pressure_files[row].full, pressure.full_total_us, NS_PER_US);
    return result;
}

static int take_cpu_times(struct machine *machine, const struct manifest *manifest,
                          struct slice bytes, struct parse_error *error)
{
    size_t offset = 0;
    struct cpu_times line;
    int result;
    while ((result = cpu_times_next(bytes, &offset, &line, error)) > 0) {
        struct cpu_slot *slot = idmap_obtain(&machine->cpus, line.cpu, sizeof *slot);
        if (!slot)
            return -ENOMEM;
        slot->version = machine->versions[FILE_CPU_TIMES];
        slot->now = (struct cpu_counters){.cpu = line.cpu};
        for (unsigned i = 0; i < line.columns && i < CPU_TIME_COUNT; i = ++slot->now.columns)
            if (!ticks_to_ns(line.ticks[i], manifest->ticks_per_s, &slot->now.ns[i]))
                break;
    }
    uint64_t forks;
    struct parse_error absent;
    if (result == 0 && fork_count_parse(bytes, &forks, &absent) == 0)
        set_value(machine, FILE_CPU_TIMES, METRIC_MACHINE_FORKS, forks, 1);
    return result;
}

static int take_sockets(struct machine *machine, const struct manifest *manifest,
                        struct slice bytes, struct parse_error *error)
{
    uint64_t pages;
    int result = sockstat_parse(bytes, &pages, error);
    if (result == 0)
        set_value(machine, FILE_SOCKSTAT, METRIC_MACHINE_SOCKETS, pages, manifest->page_bytes);
    return result;
}

int machine_file(struct machine *machine, const struct manifest *manifest, enum file_kind kind,
                 struct slice bytes, struct parse_error *error)
{
    int result = 0;
    machine->versions[kind]++;
    if (kind == FILE_MEMINFO || kind == FILE_VMSTAT)
        result = take_keyed(machine, kind, kind == FILE_MEMINFO ? FROM_MEMINFO : FROM_VMSTAT, bytes,
                            error);
    else if (kind == FILE_MACHINE_FIGURES)
        result = take_keyed(machine, kind, FROM_MEMINFO, bytes, error);
    else if (kind == FILE_SOCKSTAT)
        result = take_sockets(machine, manifest, bytes, error);
    else if (kind == FILE_CPU_TIMES)
        result = take_cpu_times(machine, manifest, bytes, error);
    for (size_t i = 0; i < COUNT_OF(pressure_files); i++)
        if (kind == pressure_files[i].file)
            result = take_pressure(machine, i, bytes, error);
    file_set_arrive(&machine->files, kind, result == 0);
    return result;
}

void machine_note(struct machine *machine, const struct frame_note *note,
                  const struct manifest *manifest)
{
    file_set_take_note(&machine->files, note, manifest);
}

static bool is_current(const struct machine *machine, enum file_kind file, uint64_t version)
{
    return file_set_has(&machine->files, file) && version == machine->versions[file];
}

static size_t view_counters(struct machine *machine, uint64_t trace_level, bool is_key)
{
    size_t count = 0;
    for (enum metric metric = METRICS_OF_MACHINE; metric < METRICS_OF_EVENTS; metric++) {
        const struct metric_info *info = &metric_table[metric];
        struct slot *slot = &machine->slots[metric - METRICS_OF_MACHINE];
        bool present = slot->version && is_current(machine, slot->file, slot->version);
        if (present)
            machine->counter_view[count++] = (struct machine_counter){
                .metric = metric,
                .changed = is_key || !slot->reported || slot->reported_value != slot->value,
                .first = is_key || !slot->reported,
                .is_quiet = info->level > trace_level,
                .value = slot->value,
            };
        slot->reported = present;
        slot->reported_value = slot->value;
    }
    return count;
}

static void view_cpus(struct machine *machine, bool is_key)
{
    machine->cpu_view.count = 0;
    IDMAP_FOR_EACH (struct cpu_slot, slot, &machine->cpus) {
        if (!is_current(machine, FILE_CPU_TIMES, slot->version)) {
            idmap_remove(&machine->cpus, slot);
            continue;
        }
        slot->now.changed = 0;
        for (unsigned i = 0; i < slot->now.columns; i++)
            if (is_key || i >= slot->reported.columns || slot->now.ns[i] != slot->reported.ns[i])
                slot->now.changed |= 1U << i;
        slot->reported = slot->now;
        machine->cpu_view.items[machine->cpu_view.count++] = slot->now;
    }
}

int machine_commit(struct machine *machine, uint64_t trace_level, const struct frame *frame,
                   struct machine_view *view)
{
    bool is_key = frame->kind == FRAME_KEY;
    if (is_key || frame->complete)
        file_set_forget(&machine->files, ALL_FILES);
    int result = LIST_RESERVE(&machine->cpu_view, machine->cpus.count);
    if (result < 0)
        return result;
    bool has_any = machine->files.held || machine->counter_count > 0;
    machine->counter_count = has_any ? view_counters(machine, trace_level, is_key) : 0;
    view_cpus(machine, is_key);
    machine->files.fresh = 0;
    *view = (struct machine_view){machine->counter_view, machine->counter_count,
                                  machine->cpu_view.items, machine->cpu_view.count};
    return 0;
}

void machine_abort(struct machine *machine)
{
    machine->files.fresh = 0;
}
