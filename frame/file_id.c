#include "frame/file_id.h"

#include "base/input_limits.h"

#define MAX_EVENT_BYTES 160

#define SMALL LIMIT_SMALL_FILE_BYTES
#define TABLE LIMIT_TABLE_FILE_BYTES
#define PROCESS(name, limit)                                                                       \
    {                                                                                              \
        name, "proc/%p/" name, SCOPE_PROCESS, limit                                                \
    }
#define THREAD(name, limit)                                                                        \
    {                                                                                              \
        name, "proc/%p/task/%n/" name, SCOPE_THREAD, limit                                         \
    }
#define MACHINE(name, limit)                                                                       \
    {                                                                                              \
        name, "proc/" name, SCOPE_MACHINE, limit                                                   \
    }
#define CPUFREQ(name)                                                                              \
    {                                                                                              \
        name, "sys/devices/system/cpu/cpu%n/cpufreq/" name, SCOPE_CPUFREQ, SMALL                   \
    }
#define FTRACE(folder, name, limit)                                                                \
    {                                                                                              \
        name, "sys/kernel/tracing/" folder name, SCOPE_FTRACE, limit                               \
    }

const struct file_kind_info file_kinds[FILE_KIND_COUNT] = {
    [FILE_PROCESS] = {"process", "proc/%p", SCOPE_PROCESS, 0},
    [FILE_THREAD] = {"thread", "proc/%p/task/%n", SCOPE_THREAD, 0},
    [FILE_FD_FOLDER] = PROCESS("fd", 0),
    [FILE_STAT] = PROCESS("stat", SMALL),
    [FILE_STATUS] = PROCESS("status", LIMIT_STATUS_BYTES),
    [FILE_STATM] = PROCESS("statm", SMALL),
    [FILE_CMDLINE] = PROCESS("cmdline", LIMIT_CMDLINE_BYTES),
    [FILE_COMM] = PROCESS("comm", SMALL),
    [FILE_OOM_SCORE_ADJ] = PROCESS("oom_score_adj", SMALL),
    [FILE_OOM_SCORE] = PROCESS("oom_score", SMALL),
    [FILE_CGROUP] = PROCESS("cgroup", SMALL),
    [FILE_EXE] = PROCESS("exe", SMALL),
    [FILE_SMAPS_ROLLUP] = PROCESS("smaps_rollup", SMALL),
    [FILE_SMAPS] = PROCESS("smaps", LIMIT_SMAPS_BYTES),
    [FILE_TIME_IN_STATE] = PROCESS("time_in_state", SMALL),
    [FILE_FD] = {"fd", "proc/%p/fd/%n", SCOPE_DESCRIPTOR, SMALL},
    [FILE_FDINFO] = {"fdinfo", "proc/%p/fdinfo/%n", SCOPE_DESCRIPTOR, TABLE},
    [FILE_THREAD_STAT] = THREAD("stat", SMALL),
    [FILE_THREAD_STATUS] = THREAD("status", LIMIT_STATUS_BYTES),
    [FILE_THREAD_COMM] = THREAD("comm", SMALL),
    [FILE_THREAD_TIME_IN_STATE] = THREAD("time_in_state", SMALL),
    [FILE_MEMINFO] = MACHINE("meminfo", SMALL),
    [FILE_VMSTAT] = MACHINE("vmstat", SMALL),
    [FILE_CPU_TIMES] = MACHINE("stat", TABLE),
    [FILE_PRESSURE_CPU] = MACHINE("pressure/cpu", SMALL),
    [FILE_PRESSURE_IO] = MACHINE("pressure/io", SMALL),
    [FILE_PRESSURE_MEMORY] = MACHINE("pressure/memory", SMALL),
    [FILE_UPTIME] = MACHINE("uptime", SMALL),
    [FILE_VERSION] = MACHINE("version", SMALL),
    [FILE_CPU_FREQUENCIES] = CPUFREQ("scaling_available_frequencies"),
    [FILE_CPU_BOOST_FREQUENCIES] = CPUFREQ("scaling_boost_frequencies"),
    [FILE_CPU_TIME_IN_STATE] = CPUFREQ("stats/time_in_state"),
    [FILE_FTRACE_HEADER_PAGE] = FTRACE("events/", "header_page", SMALL),
    [FILE_FTRACE_FORMAT] = FTRACE("events/%e/", "format", SMALL),
    [FILE_FTRACE_PRINTK_FORMATS] = FTRACE("", "printk_formats", TABLE),
    [FILE_FTRACE_SAVED_CMDLINES] = FTRACE("", "saved_cmdlines", TABLE),
    [FILE_FTRACE_SAVED_TGIDS] = FTRACE("", "saved_tgids", LIMIT_FTRACE_CHUNK_BYTES),
    [FILE_FTRACE_STATS] = FTRACE("per_cpu/cpu%n/", "stats", SMALL),
    [FILE_FTRACE_PAGES] = FTRACE("per_cpu/cpu%n/", "trace_pipe_raw", LIMIT_FTRACE_CHUNK_BYTES),
    [FILE_FTRACE_TEXT] = FTRACE("", "trace", LIMIT_FTRACE_CHUNK_BYTES),
};

static size_t put_number(int32_t number, char *text)
{
    size_t size = 1;
    for (int32_t rest = number; rest >= 10; rest /= 10)
        size++;
    for (size_t i = size; i > 0; number /= 10)
        text[--i] = (char)('0' + number % 10);
    return size;
}

size_t file_id_format(const struct file_id *id, char path[FILE_PATH_SIZE])
{
    size_t size = 0;
    for (const char *pattern = file_kinds[id->kind].pattern; *pattern; pattern++) {
        if (*pattern != '%')
            path[size++] = *pattern;
        else if (*++pattern != 'e')
            size += put_number(*pattern == 'p' ? id->pid : id->number, path + size);
        else
            for (size_t i = 0; i < id->event.size && i < MAX_EVENT_BYTES; i++)
                path[size++] = id->event.data[i];
    }
    path[size] = '\0';
    return size;
}

// Only as the kernel spells it, so that one file has one path.
static bool take_number(struct slice path, size_t *at, int32_t *number)
{
    size_t start = *at;
    int64_t value = 0;
    for (; *at < path.size && path.data[*at] >= '0' && path.data[*at] <= '9'; ++*at) {
        value = value * 10 + (path.data[*at] - '0');
        if (value > INT32_MAX)
            return false;
    }
    *number = (int32_t)value;
    return *at > start && (path.data[start] != '0' || *at == start + 1);
}

static bool take_word(struct slice path, size_t *at)
{
    size_t start = *at;
    while (*at < path.size && path.data[*at] != '/' && path.data[*at] > ' ' &&
           path.data[*at] <= '~')
        ++*at;
    return *at > start && path.data[start] != '.';
}

static bool take_event(struct slice path, size_t *at, struct slice *event)
{
    size_t start = *at;
    if (!take_word(path, at) || *at == path.size || path.data[(*at)++] != '/' ||
        !take_word(path, at))
        return false;
    *event = (struct slice){path.data + start, *at - start};
    return event->size <= MAX_EVENT_BYTES;
}

static bool matches(const char *pattern, struct slice path, struct file_id *id)
{
    size_t at = 0;
    for (bool matched; *pattern; pattern++) {
        if (*pattern != '%')
            matched = at < path.size && path.data[at++] == *pattern;
        else if (*++pattern == 'e')
            matched = take_event(path, &at, &id->event);
        else
            matched = take_number(path, &at, *pattern == 'p' ? &id->pid : &id->number);
        if (!matched)
            return false;
    }
    return at == path.size;
}

// Tries the kinds whose pattern starts with `folder`, on the rest of the pattern.
static bool find_kind(struct slice folder, struct slice rest, int32_t pid, struct file_id *id)
{
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        const char *pattern = file_kinds[kind].pattern;
        struct file_id found = {.kind = kind, .pid = pid};
        if (strncmp(pattern, folder.data, folder.size) == 0 &&
            matches(pattern + folder.size, rest, &found)) {
            *id = found;
            return true;
        }
    }
    return false;
}

bool file_id_parse_under(struct slice folder, struct slice rest, struct file_id *id)
{
    return find_kind(folder, rest, 0, id);
}

bool file_id_parse(struct slice path, struct file_id *id)
{
    // Nearly every path is a process's, so its pid is read once and not for each kind.
    size_t at = sizeof PROC_FOLDER - 1;
    int32_t pid;
    if (slice_starts_with(path, SLICE(PROC_FOLDER)) && take_number(path, &at, &pid))
        return find_kind(SLICE(PROC_FOLDER "%p"), (struct slice){path.data + at, path.size - at},
                         pid, id);
    return find_kind(SLICE(""), path, 0, id);
}
