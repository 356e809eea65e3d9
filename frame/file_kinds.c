// The table of file kinds. Paths under proc/, sys/ and dev/, and a cgroup's memory files, hold the
// kernel's own bytes. What a system call told the recorder is under measured/, and what a foreign
// table said is under figures/.
#include "frame/file_id.h"

#include "base/input_limits.h"

#define SMALL LIMIT_SMALL_FILE_BYTES
#define TABLE LIMIT_TABLE_FILE_BYTES
#define CHUNK LIMIT_FTRACE_CHUNK_BYTES

// clang-format off
#define KIND(name_, pattern_, scope_, limit, ...) \
    {.name = (name_), .pattern = (pattern_), .pattern_size = sizeof(pattern_) - 1, \
     .scope = (scope_), .max_bytes = (limit), __VA_ARGS__}
#define PROCESS(name, ...) KIND(name, "proc/%p/" name, SCOPE_PROCESS, __VA_ARGS__)
#define DESCRIPTOR(name, ...) KIND(name, "proc/%p/" name "/%n", SCOPE_DESCRIPTOR, __VA_ARGS__)
#define THREAD(name, ...) KIND(name, "proc/%p/task/%n/" name, SCOPE_THREAD, __VA_ARGS__)
#define MACHINE(name, ...) \
    KIND(name, "proc/" name, SCOPE_MACHINE, __VA_ARGS__, .option = OPTION_MACHINE)
#define CPUFREQ(name) \
    KIND(name, "sys/devices/system/cpu/cpu%n/cpufreq/" name, SCOPE_CPUFREQ, SMALL, KEY_FRAME, KEEP)
#define FTRACE(folder, name, ...) \
    KIND(name, "sys/kernel/tracing/" folder name, SCOPE_FTRACE, __VA_ARGS__)
#define CGROUP(name, versions, ...) \
    KIND(name, "cgroup/%n/" name, SCOPE_CGROUP, SMALL, .option = OPTION_CGROUPS, \
         .traits = (versions), __VA_ARGS__)

#define NEVER .read = READ_NEVER
#define OWN_RULE .read = READ_BY_OWN_RULE
#define EACH_SAMPLE .read = READ_EACH_SAMPLE
#define ACTIVE .read = READ_WHEN_ACTIVE
#define RENEWED .read = READ_WHEN_RENEWED
#define KEY_FRAME .read = READ_AT_KEY_FRAME
#define KEEP .redact = REDACT_KEEP
#define STREAM .traits = TRAIT_STREAM
#define MAY_BLOCK .traits = TRAIT_MAY_BLOCK
#define V1 TRAIT_CGROUP_V1
#define V2 TRAIT_CGROUP_V2

const struct file_kind_info file_kinds[FILE_KIND_COUNT] = {
    [FILE_PROCESS] = KIND("process", "proc/%p", SCOPE_PROCESS, 0, NEVER),
    [FILE_THREAD] = KIND("thread", "proc/%p/task/%n", SCOPE_THREAD, 0, NEVER),
    [FILE_FD_FOLDER] = PROCESS("fd", 0, NEVER),

    [FILE_STAT] = PROCESS("stat", SMALL, OWN_RULE, KEEP),
    [FILE_STATUS] = PROCESS("status", LIMIT_STATUS_BYTES, OWN_RULE, KEEP),
    [FILE_STATM] = PROCESS("statm", SMALL, OWN_RULE, KEEP),
    [FILE_CMDLINE] =
        PROCESS("cmdline", LIMIT_CMDLINE_BYTES, OWN_RULE, .redact = REDACT_ARGUMENTS, MAY_BLOCK),
    [FILE_COMM] = PROCESS("comm", SMALL, NEVER, KEEP),
    [FILE_OOM_SCORE_ADJ] = PROCESS("oom_score_adj", SMALL, OWN_RULE, KEEP),
    [FILE_OOM_SCORE] = PROCESS("oom_score", SMALL, ACTIVE, .option = OPTION_FDS, KEEP),
    [FILE_CGROUP] = PROCESS("cgroup", SMALL, RENEWED, .redact = REDACT_CGROUP_LIST),
    [FILE_EXE] = PROCESS("exe", SMALL, OWN_RULE, .traits = TRAIT_LINK),
    [FILE_SMAPS_ROLLUP] = PROCESS("smaps_rollup", SMALL, OWN_RULE, KEEP, MAY_BLOCK),
    [FILE_SMAPS] = PROCESS("smaps", LIMIT_SMAPS_BYTES, OWN_RULE, .redact = REDACT_SMAPS, MAY_BLOCK),
    [FILE_TIME_IN_STATE] = PROCESS("time_in_state", SMALL, OWN_RULE, KEEP),
    [FILE_IO] = PROCESS("io", SMALL, ACTIVE, .option = OPTION_IO, KEEP),
    [FILE_PROCESS_FIGURES] = KIND("figures", "figures/%p", SCOPE_PROCESS, SMALL, NEVER),

    [FILE_FD] = DESCRIPTOR("fd", SMALL, OWN_RULE, .traits = TRAIT_LINK),
    [FILE_FDINFO] = DESCRIPTOR("fdinfo", TABLE, OWN_RULE, .redact = REDACT_FDINFO),
    [FILE_FD_SIZE] = KIND("fd size", "measured/%p/fd/%n", SCOPE_DESCRIPTOR, SMALL, OWN_RULE, KEEP),

    [FILE_THREAD_STAT] = THREAD("stat", SMALL, OWN_RULE, KEEP),
    [FILE_THREAD_STATUS] = THREAD("status", LIMIT_STATUS_BYTES, OWN_RULE, KEEP),
    [FILE_THREAD_COMM] = THREAD("comm", SMALL, NEVER, KEEP),
    [FILE_THREAD_TIME_IN_STATE] = THREAD("time_in_state", SMALL, OWN_RULE, KEEP),

    [FILE_MEMINFO] = MACHINE("meminfo", SMALL, EACH_SAMPLE, KEEP),
    [FILE_VMSTAT] = MACHINE("vmstat", SMALL, EACH_SAMPLE, KEEP),
    [FILE_CPU_TIMES] = MACHINE("stat", TABLE, OWN_RULE, KEEP),
    [FILE_PRESSURE_CPU] = MACHINE("pressure/cpu", SMALL, EACH_SAMPLE, KEEP),
    [FILE_PRESSURE_IO] = MACHINE("pressure/io", SMALL, EACH_SAMPLE, KEEP),
    [FILE_PRESSURE_MEMORY] = MACHINE("pressure/memory", SMALL, EACH_SAMPLE, KEEP),
    [FILE_UPTIME] = MACHINE("uptime", SMALL, EACH_SAMPLE, KEEP),
    [FILE_VERSION] = MACHINE("version", SMALL, NEVER),
    [FILE_LOADAVG] = MACHINE("loadavg", SMALL, EACH_SAMPLE, KEEP),
    [FILE_SOCKSTAT] = MACHINE("net/sockstat", SMALL, EACH_SAMPLE, KEEP),
    [FILE_MACHINE_FIGURES] = KIND("figures", "figures/machine", SCOPE_MACHINE, SMALL, NEVER),
    [FILE_TMPFS_USE] =
        KIND("tmpfs use", "measured/tmpfs", SCOPE_MACHINE, TABLE, OWN_RULE, .redact = REDACT_MOUNTS),
    [FILE_COMMAND_OUTCOME] =
        KIND("command's outcome", "measured/command", SCOPE_MACHINE, SMALL, OWN_RULE, KEEP),

    [FILE_CPU_FREQUENCIES] = CPUFREQ("scaling_available_frequencies"),
    [FILE_CPU_BOOST_FREQUENCIES] = CPUFREQ("scaling_boost_frequencies"),
    [FILE_CPU_TIME_IN_STATE] = CPUFREQ("stats/time_in_state"),

    [FILE_FTRACE_HEADER_PAGE] = FTRACE("events/", "header_page", SMALL, OWN_RULE, KEEP),
    [FILE_FTRACE_FORMAT] = FTRACE("events/%e/", "format", SMALL, OWN_RULE, KEEP),
    [FILE_FTRACE_PRINTK_FORMATS] = FTRACE("", "printk_formats", TABLE, OWN_RULE, KEEP),
    [FILE_FTRACE_SAVED_CMDLINES] = FTRACE("", "saved_cmdlines", TABLE, OWN_RULE, KEEP),
    [FILE_FTRACE_SAVED_TGIDS] = FTRACE("", "saved_tgids", CHUNK, OWN_RULE, KEEP),
    [FILE_FTRACE_STATS] = FTRACE("per_cpu/cpu%n/", "stats", SMALL, OWN_RULE, KEEP),
    [FILE_FTRACE_PAGES] = FTRACE("per_cpu/cpu%n/", "trace_pipe_raw", CHUNK, OWN_RULE,
                                 .redact = REDACT_FTRACE_PAGES, STREAM),
    [FILE_FTRACE_TEXT] = FTRACE("", "trace", CHUNK, NEVER, STREAM),

    [FILE_KERNEL_LOG] =
        KIND("kmsg", "dev/kmsg", SCOPE_LOG, CHUNK, OWN_RULE, .redact = REDACT_KERNEL_LOG, STREAM),
    [FILE_LOG_TEXT] = KIND("log", "log/text", SCOPE_LOG, CHUNK, OWN_RULE, STREAM),

    [FILE_CGROUP_FOLDER] = KIND("cgroup folder", "cgroup/%n", SCOPE_CGROUP, 0, NEVER),
    [FILE_CGROUP_PATH] = CGROUP("path", 0, OWN_RULE, .redact = REDACT_CGROUP_PATH),
    [FILE_CGROUP_STAT] = CGROUP("memory.stat", V1 | V2, ACTIVE, KEEP),
    [FILE_CGROUP_CURRENT] = CGROUP("memory.current", V2, EACH_SAMPLE, KEEP),
    [FILE_CGROUP_PEAK] = CGROUP("memory.peak", V2, ACTIVE, KEEP),
    [FILE_CGROUP_MAX] = CGROUP("memory.max", V2, RENEWED, KEEP),
    [FILE_CGROUP_HIGH] = CGROUP("memory.high", V2, RENEWED, KEEP),
    [FILE_CGROUP_SWAP_CURRENT] = CGROUP("memory.swap.current", V2, ACTIVE, KEEP),
    [FILE_CGROUP_SWAP_MAX] = CGROUP("memory.swap.max", V2, RENEWED, KEEP),
    [FILE_CGROUP_OOM_GROUP] = CGROUP("memory.oom.group", V2, RENEWED, KEEP),
    [FILE_CGROUP_EVENTS] = CGROUP("memory.events", V2, EACH_SAMPLE, KEEP),
    [FILE_CGROUP_LOCAL_EVENTS] = CGROUP("memory.events.local", V2, ACTIVE, KEEP),
    [FILE_CGROUP_PRESSURE] = CGROUP("memory.pressure", V2, ACTIVE, KEEP),
    [FILE_CGROUP_OOMD_OOMS] = CGROUP("user.oomd_ooms", V2, OWN_RULE, KEEP),
    [FILE_CGROUP_V1_USAGE] = CGROUP("memory.usage_in_bytes", V1, EACH_SAMPLE, KEEP),
    [FILE_CGROUP_V1_PEAK] = CGROUP("memory.max_usage_in_bytes", V1, ACTIVE, KEEP),
    [FILE_CGROUP_V1_LIMIT] = CGROUP("memory.limit_in_bytes", V1, RENEWED, KEEP),
    [FILE_CGROUP_V1_FAILCNT] = CGROUP("memory.failcnt", V1, ACTIVE, KEEP),
    [FILE_CGROUP_V1_MEMSW_LIMIT] = CGROUP("memory.memsw.limit_in_bytes", V1, RENEWED, KEEP),
    [FILE_CGROUP_V1_KERNEL_USAGE] = CGROUP("memory.kmem.usage_in_bytes", V1, ACTIVE, KEEP),
    [FILE_CGROUP_V1_TCP_USAGE] = CGROUP("memory.kmem.tcp.usage_in_bytes", V1, EACH_SAMPLE, KEEP),
    [FILE_CGROUP_V1_OOM_CONTROL] = CGROUP("memory.oom_control", V1, EACH_SAMPLE, KEEP),
};
// clang-format on

bool file_kind_is_due(enum file_kind kind, enum file_reading when, const struct manifest *manifest)
{
    const bool is_set[] = {
        [OPTION_NONE] = true,
        [OPTION_MACHINE] = manifest->machine,
        [OPTION_FDS] = manifest->fds,
        [OPTION_IO] = manifest->io,
        [OPTION_CGROUPS] = manifest->cgroups,
    };
    return file_kinds[kind].read == when && is_set[file_kinds[kind].option];
}
