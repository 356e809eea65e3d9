// The files that describe the whole machine, and those of a cgroup, which have the same forms.
#include "export/parsed/parsed.h"

#include "parsers/cgroup_memory.h"
#include "parsers/machine.h"
#include "parsers/scalar.h"
#include "parsers/sockstat.h"
#include "parsers/time_in_state.h"

static int print_keyed_values(struct json *json, struct slice input, struct parse_error *error)
{
    struct keyed_value item;
    size_t offset = 0;
    int result;
    while ((result = keyed_value_next(input, &offset, &item, error)) > 0) {
        json_key(json, item.key);
        json_uint(json, NULL, item.value);
    }
    return result;
}

static int print_cpu_times(struct json *json, struct slice input, struct parse_error *error)
{
    static const char *const keys[CPU_TIME_COUNT] = {
        "user_ticks",   "nice_ticks", "system_ticks",  "idle_ticks",
        "iowait_ticks", "irq_ticks",  "softirq_ticks", "steal_ticks"};
    struct cpu_times times;
    size_t offset = 0;
    int result;
    json_array_open(json, "cpus");
    while ((result = cpu_times_next(input, &offset, &times, error)) > 0) {
        json_object_open(json, NULL);
        json_uint(json, "cpu", times.cpu);
        for (size_t i = 0; i < times.columns; i++)
            json_uint(json, keys[i], times.ticks[i]);
        json_object_close(json);
    }
    json_array_close(json);

    uint64_t forks;
    if (result == 0 && fork_count_parse(input, &forks, error) == 0)
        json_uint(json, "forks", forks);
    return result;
}

static int print_pressure(struct json *json, struct slice input, struct parse_error *error)
{
    struct proc_pressure pressure;
    if (pressure_parse(input, &pressure, error) < 0)
        return -EINVAL;
    if (pressure.has_some)
        json_uint(json, "some_total_us", pressure.some_total_us);
    if (pressure.has_full)
        json_uint(json, "full_total_us", pressure.full_total_us);
    return 0;
}

static int print_uptime(struct json *json, struct slice input, struct parse_error *error)
{
    uint64_t uptime_ns;
    if (uptime_parse(input, &uptime_ns, error) < 0)
        return -EINVAL;
    json_uint(json, "uptime_ns", uptime_ns);
    return 0;
}

static int print_frequencies(struct json *json, struct slice input, struct parse_error *error)
{
    size_t offset = 0;
    uint32_t khz;
    int result;
    json_array_open(json, "khz");
    while ((result = frequency_list_next(input, &offset, &khz, error)) > 0)
        json_uint(json, NULL, khz);
    json_array_close(json);
    return result;
}

static int print_sockstat(struct json *json, struct slice input, struct parse_error *error)
{
    uint64_t pages;
    if (sockstat_parse(input, &pages, error) < 0)
        return -EINVAL;
    json_uint(json, "buffer_pages", pages);
    return 0;
}

static int print_amount(struct json *json, struct slice input, struct parse_error *error)
{
    uint64_t amount;
    if (cgroup_amount_parse(input, &amount, error) < 0)
        return -EINVAL;
    if (amount == CGROUP_UNLIMITED)
        json_null(json, "value");
    else
        json_uint(json, "value", amount);
    return 0;
}

parsed_printer *parsed_cgroup_printer(enum file_kind kind)
{
    if (!(file_kinds[kind].traits & (TRAIT_CGROUP_V1 | TRAIT_CGROUP_V2)))
        return NULL;
    if (kind == FILE_CGROUP_STAT || kind == FILE_CGROUP_EVENTS ||
        kind == FILE_CGROUP_LOCAL_EVENTS || kind == FILE_CGROUP_V1_OOM_CONTROL)
        return print_keyed_values;
    return kind == FILE_CGROUP_PRESSURE ? print_pressure : print_amount;
}

const struct parsed_kind parsed_machine_kinds[] = {
    {FILE_MEMINFO, print_keyed_values, NULL},
    {FILE_VMSTAT, print_keyed_values, NULL},
    {FILE_CPU_TIMES, print_cpu_times, "cpu_times"},
    {FILE_PRESSURE_CPU, print_pressure, "pressure"},
    {FILE_UPTIME, print_uptime, NULL},
    {FILE_SOCKSTAT, print_sockstat, "sockstat"},
    {FILE_CPU_FREQUENCIES, print_frequencies, "frequencies"},
    {0},
};
