#include "cli/record/plan.h"

#include "base/input_limits.h"
#include "base/quantity.h"
#include "cli/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MIN_INTERVAL_NS (10 * NS_PER_MS)
#define DEFAULT_KEYFRAME_EVERY 60
#define DEFAULT_SMAPS_BUDGET_NS (200 * NS_PER_MS)
#define DEFAULT_MAX_HELD 32768
#define CGROUP_MOUNT "/sys/fs/cgroup"

const struct option_spec record_options[] = {
    {"snapshot", 's', "FILE", "write the raw bytes here (a dated name if there is no -o)"},
    {"output", 'o', "FILE", "write a Perfetto trace here"},
    {"interval", 0, "DURATION", "time between samples, 10ms or more (1s)"},
    {"count", 0, "N", "stop after N samples"},
    {"duration", 0, "DURATION", "stop after this long"},
    {"pid", 0, "PID", "record this process; may be repeated"},
    {"name", 0, "GLOB", "record processes of this name; may be repeated"},
    {"cgroup", 0, "PATH", "record processes in or below this cgroup; may be repeated"},
    {"threads", 0, NULL, "also each thread"},
    {"fds", 0, NULL, "also descriptors, oom_score and the executable's path"},
    {"gpu", 0, NULL, "also GPU memory, from DRM and dma-buf descriptors"},
    {"io", 0, NULL, "also bytes read and written"},
    {"pss", 0, "all|apps|NAME,...", "also PSS and the other smaps totals of these processes"},
    {"maps", 0, "NAME,...", "also every mapping of these processes"},
    {"pss-interval", 0, "DURATION", "time between readings for --pss and --maps (1s)"},
    {"pss-budget", 0, "DURATION", "time that they may take in each such period (200ms)"},
    {"time-in-state", 0, NULL, "also each thread's time at each CPU frequency (Android)"},
    {"time-in-state-cache", 0, "N", "totals remembered, so as not to repeat them (16384)"},
    {"no-machine", 0, NULL, "leave out the machine's memory, CPU and pressure"},
    {"no-cgroups", 0, NULL, "leave out the memory files of cgroups"},
    {"no-kernel-log", 0, NULL, "leave out the kernel's reports of kills"},
    {"killer-log", 0, "FILE", "follow this log for kills by earlyoom, systemd-oomd or lmkd"},
    {"ftrace", 0, "EVENTS", "also kernel events: memory, sched, GROUP/EVENT,..."},
    {"ftrace-buffer", 0, "SIZE", "the kernel's buffer for each CPU"},
    {"no-on-demand", 0, NULL, "do not read /proc for tasks that events mention"},
    {"keyframe-every", 0, "N", "store and report everything every N samples (60)"},
    {"exact", 0, NULL, "read every process at every sample, even one that slept"},
    {"light", 0, NULL, "read a sleeper only when the machine hints at a change"},
    {"max-held", 0, "N", "most descriptors held between samples (32768)"},
    {"keep", 0, "DURATION|SIZE", "write segments; keep the last 10m or 2h, or at most 500M"},
    {"max-size", 0, "SIZE", "write segments, and never keep more than this in all"},
    {"sync", 0, NULL, "make each frame durable before the next"},
    {"redact", 0, NULL, "keep arguments, paths and the host's name out of it"},
    {"force", 0, NULL, "replace the snapshot if it exists"},
    {"proc-root", 0, "DIR", "read this folder, not /proc"},
    {"sys-root", 0, "DIR", "read this folder, not /sys"},
    {"kernel-log", 0, "FILE", "read this file or pipe, not " KERNEL_LOG_DEVICE},
    {0},
};

void plan_set_defaults(struct plan *plan)
{
    *plan = (struct plan){.manifest = {.interval_ns = NS_PER_S,
                                       .keyframe_every = DEFAULT_KEYFRAME_EVERY,
                                       .time_in_state_cache = DEFAULT_TIME_IN_STATE_CACHE,
                                       .machine = true,
                                       .cgroups = true,
                                       .trace_level = TRACE_LEVEL_NEWEST},
                          .sampler = {.proc_root = "/proc",
                                      .sys_root = "/sys",
                                      .smaps_period_ns = NS_PER_S,
                                      .smaps_budget_ns = DEFAULT_SMAPS_BUDGET_NS},
                          .trace = OUTPUT_FILE_INIT,
                          .max_held = DEFAULT_MAX_HELD,
                          .on_demand = true};
}

void plan_done(struct plan *plan)
{
    free(plan->command.items);
    free(plan->pids.items);
    free(plan->names.items);
    free(plan->cgroups.items);
}

static bool read_numbers(const struct arguments *arguments, struct plan *plan)
{
    struct manifest *manifest = &plan->manifest;
    return arguments_duration(arguments, "interval", MIN_INTERVAL_NS, &manifest->interval_ns) &&
           arguments_count(arguments, "count", 1, INT64_MAX, &plan->count) &&
           arguments_duration(arguments, "duration", NS_PER_MS, &plan->duration_ns) &&
           arguments_count(arguments, "keyframe-every", 1, INT32_MAX, &manifest->keyframe_every) &&
           arguments_count(arguments, "time-in-state-cache", 1, LIMIT_TIME_IN_STATE_CACHE,
                           &manifest->time_in_state_cache) &&
           arguments_duration(arguments, "pss-interval", MIN_INTERVAL_NS,
                              &plan->sampler.smaps_period_ns) &&
           arguments_duration(arguments, "pss-budget", NS_PER_MS, &plan->sampler.smaps_budget_ns) &&
           arguments_count(arguments, "max-held", 0, INT32_MAX, &plan->max_held) &&
           arguments_size(arguments, "max-size", 1, INT64_MAX, &plan->snapshot.max_bytes) &&
           arguments_size(arguments, "ftrace-buffer", 4 * KIB, GIB, &plan->tracefs.buffer_bytes);
}

// Joins the values of a repeated option with commas.
static bool read_list(const struct arguments *arguments, const char *name,
                      char list[MANIFEST_LIST_SIZE])
{
    size_t size = 0;
    size_t position = 0;
    for (const char *value; (value = arguments_next(arguments, name, &position));) {
        size += (size_t)snprintf(list + size, MANIFEST_LIST_SIZE - size, "%s%s", size ? "," : "",
                                 value);
        if (!value[0] || size >= MANIFEST_LIST_SIZE) {
            usage_error(arguments, "--%s takes from 1 to %d bytes", name, MANIFEST_LIST_SIZE - 1);
            return false;
        }
    }
    return true;
}

static int read_pids(const struct arguments *arguments, const char *text, struct plan *plan)
{
    do {
        char word[24];
        size_t size = strcspn(text, ", \n"); // as pidof and pgrep print them
        uint64_t pid;
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        if (quantity_parse_count(word, &pid) < 0 || pid == 0 || pid > INT32_MAX)
            return usage_error(arguments, "--pid %s: expected a process id", word);
        if (LIST_PUSH(&plan->pids, (int32_t)pid) < 0)
            return message_errno(-ENOMEM);
        text += size + strspn(text + size, ", \n");
    } while (*text);
    return EXIT_DONE;
}

static void describe_selection(struct plan *plan, const char *kind, const char *value)
{
    char *words = plan->manifest.selection;
    size_t size = strlen(words);
    snprintf(words + size, MANIFEST_LIST_SIZE - size, "%s%s %s", size ? ", " : "", kind, value);
}

static const char *without_cgroup_mount(const char *path)
{
    if (slice_starts_with(slice_of(path), SLICE(CGROUP_MOUNT "/")))
        return path + strlen(CGROUP_MOUNT);
    return strcmp(path, CGROUP_MOUNT) == 0 ? "/" : path;
}

int plan_read_selection(const struct arguments *arguments, struct plan *plan)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const char *name = arguments->options.items[i].spec->name;
        const char *value = arguments->options.items[i].value;
        int result = 0;
        if (strcmp(name, "pid") == 0) {
            int status = read_pids(arguments, value, plan);
            if (status != EXIT_DONE)
                return status;
        } else if (strcmp(name, "name") == 0) {
            result = LIST_PUSH(&plan->names, value);
        } else if (strcmp(name, "cgroup") == 0) {
            result = LIST_PUSH(&plan->cgroups, without_cgroup_mount(value));
        } else {
            continue;
        }
        if (result < 0)
            return message_errno(result);
        describe_selection(plan, name, value);
    }
    for (size_t i = 0; arguments->operands.count > 0 && i <= arguments->operands.count; i++)
        if (LIST_PUSH(&plan->command,
                      i < arguments->operands.count ? arguments->operands.items[i] : NULL) < 0)
            return message_errno(-ENOMEM);
    if (plan->command.count > 0)
        describe_selection(plan, "command", plan->command.items[0]);

    plan->sampler.selection = (struct selection){
        plan->pids.items,    plan->pids.count,    plan->names.items,      plan->names.count,
        plan->cgroups.items, plan->cgroups.count, plan->command.count > 0};
    return EXIT_DONE;
}

// 10m is minutes and 10M is megabytes.
static bool read_keep(const char *text, struct snapshot_output_options *output)
{
    if (!strpbrk(text, "smhdwSHDWkKMgGtTbB"))
        return false;
    bool megabytes = text[strlen(text) - 1] == 'M';
    if (!megabytes && quantity_parse_duration(text, &output->keep_ns) == 0)
        return output->keep_ns > 0 && output->keep_ns <= INT64_MAX;
    return quantity_parse_size(text, &output->keep_bytes) == 0 && output->keep_bytes > 0 &&
           output->keep_bytes <= INT64_MAX;
}

static int read_outputs(const struct arguments *arguments, struct plan *plan,
                        struct failure *failure)
{
    struct snapshot_output_options *output = &plan->snapshot;
    const char *keep = arguments_text(arguments, "keep");
    plan->trace_path = output_path_resolve(arguments_text(arguments, "output"));
    output->path = output_path_resolve(arguments_text(arguments, "snapshot"));
    output->force = arguments_has(arguments, "force");
    output->sync = arguments_has(arguments, "sync");
    if (!output->path && !plan->trace_path) {
        time_t now = time(NULL);
        struct tm date = {0};
        localtime_r(&now, &date);
        strftime(plan->dated_name, sizeof plan->dated_name, "proctape-%Y%m%d-%H%M%S.tar.zst",
                 &date);
        output->path = plan->dated_name;
    }
    if (output->path && plan->trace_path && strcmp(output->path, plan->trace_path) == 0)
        return usage_error(arguments, "-s and -o cannot both be %s", output->path);
    if (keep && !read_keep(keep, output))
        return usage_error(
            arguments, "--keep %s: expected a duration such as 10m or a size such as 500M", keep);
    bool is_piped = output->path && strcmp(output->path, "-") == 0;
    if (snapshot_output_rotates(output) && (!output->path || is_piped))
        return usage_error(arguments, "--%s writes segment files, so it needs -s FILE",
                           keep ? "keep" : "max-size");
    if (is_piped && isatty(STDOUT_FILENO)) {
        message_error("not writing binary data to a terminal; name a file with -s, or use a pipe");
        return EXIT_USAGE;
    }
    return plan->trace_path ? output_file_prepare(&plan->trace, plan->trace_path, OUTPUT_BINARY,
                                                  NULL, 0, failure)
                            : EXIT_DONE;
}

int plan_read(const struct arguments *arguments, struct plan *plan, struct failure *failure)
{
    plan_set_defaults(plan);
    if (arguments->operands_before_dashes > 0)
        return usage_error(arguments,
                           "unexpected '%s'; name a snapshot with -s, or put a command after --",
                           arguments->operands.items[0]);
    struct manifest *manifest = &plan->manifest;
    if (!read_numbers(arguments, plan) || !read_list(arguments, "pss", manifest->pss) ||
        !read_list(arguments, "maps", manifest->maps) ||
        !read_list(arguments, "ftrace", manifest->ftrace))
        return EXIT_USAGE;
    if (plan->count > 0 && plan->duration_ns > 0)
        return usage_error(arguments, "give --count or --duration, not both");

    manifest->machine = !arguments_has(arguments, "no-machine");
    manifest->cgroups = !arguments_has(arguments, "no-cgroups");
    manifest->threads = arguments_has(arguments, "threads");
    manifest->fds = arguments_has(arguments, "fds");
    manifest->gpu = arguments_has(arguments, "gpu");
    manifest->io = arguments_has(arguments, "io");
    manifest->time_in_state = arguments_has(arguments, "time-in-state");
    manifest->redact = arguments_has(arguments, "redact");
    if (manifest->redact && strchr(manifest->ftrace, '/'))
        return usage_error(
            arguments,
            "--redact allows only --ftrace memory and sched: other events may hold paths");

    const char *proc_root = arguments_text(arguments, "proc-root");
    const char *sys_root = arguments_text(arguments, "sys-root");
    plan->sampler.exact = arguments_has(arguments, "exact");
    plan->sampler.light = arguments_has(arguments, "light");
    if (plan->sampler.exact && plan->sampler.light)
        return usage_error(arguments, "give --exact or --light, not both");
    plan->sampler.proc_root = plan->tracefs.proc_root = proc_root ? proc_root : "/proc";
    plan->tracefs.sys_root = sys_root ? sys_root : "/sys";
    // This machine's CPUs say nothing of a /proc from elsewhere.
    plan->sampler.sys_root = sys_root || !proc_root ? plan->tracefs.sys_root : NULL;
    plan->tracefs.events = manifest->ftrace[0] ? manifest->ftrace : NULL;
    plan->tracefs.no_markers = manifest->redact;
    plan->sources.sys_root_is_given = sys_root != NULL;
    plan->sources.kernel_log = arguments_text(arguments, "kernel-log");
    plan->sources.kernel_log_is_given = plan->sources.kernel_log != NULL;
    if (plan->sources.kernel_log_is_given && arguments_has(arguments, "no-kernel-log"))
        return usage_error(arguments, "give --kernel-log or --no-kernel-log, not both");
    if (!plan->sources.kernel_log_is_given && !arguments_has(arguments, "no-kernel-log"))
        plan->sources.kernel_log = KERNEL_LOG_DEVICE;
    plan->sources.killer_log = arguments_text(arguments, "killer-log");
    if (plan->sources.killer_log && manifest->redact)
        return usage_error(arguments, "--redact does not allow --killer-log: its lines may hold "
                                      "arguments and the host's name");
    plan->on_demand = !arguments_has(arguments, "no-on-demand");

    int status = plan_read_selection(arguments, plan);
    return status != EXIT_DONE ? status : read_outputs(arguments, plan, failure);
}
