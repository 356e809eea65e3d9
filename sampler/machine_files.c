#include "sampler/scan.h"

#include "base/input_limits.h"

#define MAX_CPU_GAP 16

static void take_hints(struct scan *scan, int vmstat_result)
{
    change_hints_update(&scan->hints, vmstat_result == 0 ? buffer_slice(&scan->bytes) : SLICE(""));
}

// A root stands for the first part of the path, "proc" or "sys".
static int take(struct scan *scan, int root, struct file_id id, int *held, fingerprint *last)
{
    char path[FILE_PATH_SIZE];
    file_id_format(&id, path);
    int result = scan_read_at(scan, root, strchr(path, '/') + 1, id.kind, held, &scan->bytes);
    if (result == -EOPNOTSUPP) // pressure files, where the kernel was booted without them
        result = -ENOENT;
    if (id.kind == FILE_VMSTAT && scan->options->light)
        take_hints(scan, result);
    scan_offer(scan, id, result, buffer_slice(&scan->bytes), last);
    return result;
}

// Offline CPUs leave gaps in the numbers.
static void take_frequencies(struct scan *scan)
{
    int32_t end = (int32_t)MAX(scan->manifest->cpus, MAX_CPU_GAP);
    for (int32_t cpu = 0; cpu < MIN(end, LIMIT_CPUS); cpu++) {
        for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
            struct file_id id = {.kind = kind, .number = cpu};
            fingerprint none = 0;
            if (file_kinds[kind].scope == SCOPE_CPUFREQ &&
                take(scan, scan->sys_fd, id, NULL, &none) == 0)
                end = MAX(end, cpu + MAX_CPU_GAP);
        }
    }
}

void machine_files_take(struct scan *scan, int stat_result, struct slice stat)
{
    if (scan->is_key && scan->sys_fd >= 0)
        take_frequencies(scan);
    if (!scan->manifest->machine) {
        if (scan->options->light)
            take_hints(scan, scan_read_at(scan, scan->root.fd, "vmstat", FILE_VMSTAT,
                                          &scan->machine_fds[FILE_VMSTAT], &scan->bytes));
        return;
    }
    scan_offer(scan, (struct file_id){.kind = FILE_CPU_TIMES}, stat_result, stat,
               &scan->machine_sent_as[FILE_CPU_TIMES]);
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
        if (file_kinds[kind].scope == SCOPE_MACHINE &&
            file_kind_is_due(kind, READ_EACH_SAMPLE, scan->manifest))
            take(scan, scan->root.fd, (struct file_id){.kind = kind}, &scan->machine_fds[kind],
                 &scan->machine_sent_as[kind]);
}
