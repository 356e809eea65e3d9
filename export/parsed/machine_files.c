// The files that describe the whole machine.
#include "export/parsed/parsed.h"

#include "parsers/machine.h"
#include "parsers/scalar.h"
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

const struct parsed_kind parsed_machine_kinds[] = {
    {"meminfo", FILE_MEMINFO, print_keyed_values},
    {"vmstat", FILE_VMSTAT, print_keyed_values},
    {"cpu_times", FILE_CPU_TIMES, print_cpu_times},
    {"pressure", FILE_PRESSURE_CPU, print_pressure},
    {"uptime", FILE_UPTIME, print_uptime},
    {"frequencies", FILE_CPU_FREQUENCIES, print_frequencies},
    {0},
};
