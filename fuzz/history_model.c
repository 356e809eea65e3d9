#include "fuzz/history_model.h"

#include "fuzz/history_cgroups.h"
#include "fuzz/history_script.h"
#include "parsers/stat.h"

#include <inttypes.h>

#define OBJECT_KB 64U // times the number of a GPU object

struct printer {
    const struct manifest *manifest;
    struct made_files *files;
    const struct model_process *process;
};

static struct buffer *file(struct printer to, enum file_kind kind, int32_t number)
{
    struct file_id id = {.kind = kind, .pid = to.process ? to.process->pid : 0, .number = number};
    return &made_files_obtain(to.files, id)->bytes;
}

static unsigned thread_count(const struct model_process *process)
{
    unsigned count = 0;
    for (size_t i = 0; i < MODEL_THREADS; i++)
        count += process->threads[i].start_ticks != 0;
    return count;
}

size_t model_descriptor_count(const struct model_process *process)
{
    size_t count = 0;
    for (size_t i = 0; i < MODEL_DESCRIPTORS; i++)
        count += process->descriptors[i].kind != MODEL_CLOSED;
    return count;
}

static uint64_t rss_kb(const struct model_process *process)
{
    const uint64_t *figures = process->figures;
    return figures[FIGURE_ANON_KB] + figures[FIGURE_FILE_KB] + figures[FIGURE_SHMEM_KB];
}

static int oom_score_adj(const struct model_process *process)
{
    return (int)((process->figures[FIGURE_OOM_SCORE_ADJ] + 1000) % 2001) - 1000;
}

static bool shows_memory(const struct model_process *process, size_t thread)
{
    return process->state == MODEL_RUNNING || (process->state == MODEL_ZOMBIE && thread > 0);
}

static char state_letter(const struct model_process *process, size_t thread)
{
    return process->state == MODEL_ZOMBIE && thread == 0 ? 'Z' : 'S';
}

static void print_stat(struct buffer *out, const struct model_process *process, size_t thread)
{
    const uint64_t *figures = process->figures;
    bool memory = shows_memory(process, thread);
    APPEND(out, "%d (%s) %c %" PRIu64 " 1 1 0 -1 %u ", model_tid(process->pid, thread),
           process->name, state_letter(process, thread), figures[FIGURE_PPID] % 8,
           (process->state == MODEL_KTHREAD ? (unsigned)STAT_FLAG_KTHREAD : 0U) |
               (process->is_fork ? (unsigned)STAT_FLAG_FORKNOEXEC : 0U));
    APPEND(out, "%" PRIu64 " 7 %" PRIu64 " 9 %" PRIu64 " %" PRIu64 " 11 13 20 0 %u 0 %" PRIu64,
           figures[FIGURE_MINOR_FAULTS], figures[FIGURE_MAJOR_FAULTS], figures[FIGURE_USER_TICKS],
           figures[FIGURE_KERNEL_TICKS], thread_count(process),
           process->threads[thread].start_ticks);
    APPEND(out, " %" PRIu64 " %" PRIu64 " 0 4096 8192 %u%s %d\n",
           memory ? figures[FIGURE_VIRT_KB] * 1024 : 0, memory ? rss_kb(process) / 4 : 0,
           memory ? 65536 + process->execs : 0, " 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 0 0 0 0 0 0 0 0",
           process->wait_status);
}

static void print_status(struct buffer *out, const struct model_process *process, size_t thread)
{
    const uint64_t *figures = process->figures;
    int32_t tid = model_tid(process->pid, thread);
    APPEND(out, "Name:\t");
    for (const char *letter = process->name; *letter; letter++)
        REQUIRE(buffer_append(out, *letter == '\n'   ? SLICE("\\n")
                                   : *letter == '\\' ? SLICE("\\\\")
                                                     : (struct slice){letter, 1}) == 0);
    APPEND(out, "\nState:\t%c (x)\nTgid:\t%d\nPid:\t%d\nPPid:\t%" PRIu64 "\nUid:\t%u\t0\t0\t0\n",
           state_letter(process, thread), process->pid, tid, figures[FIGURE_PPID] % 8,
           (uint32_t)figures[FIGURE_UID]);
    APPEND(out, "NSpid:\t%d%s\n", tid, figures[FIGURE_UID] % 2 ? "\t1" : "");
    if (shows_memory(process, thread))
        APPEND(out,
               "VmSize:\t%" PRIu64 " kB\nVmRSS:\t%" PRIu64 " kB\nRssAnon:\t%" PRIu64
               " kB\nRssFile:\t%" PRIu64 " kB\nRssShmem:\t%" PRIu64 " kB\nVmSwap:\t%" PRIu64
               " kB\n",
               figures[FIGURE_VIRT_KB], rss_kb(process), figures[FIGURE_ANON_KB],
               figures[FIGURE_FILE_KB], figures[FIGURE_SHMEM_KB], figures[FIGURE_SWAP_KB]);
    APPEND(out, "Threads:\t%u\n", thread_count(process));
}

static void print_times(struct buffer *out, const struct model_thread *thread, bool names_cpus)
{
    for (size_t i = 0; i < MODEL_FREQUENCIES; i++) {
        if (names_cpus && i == model_policy(i))
            APPEND(out, "cpu%" PRIu32 "\n", model_policy(i));
        APPEND(out, "%" PRIu32 " %" PRIu64 "\n", model_khz(i), thread->ticks[i]);
    }
}

static void print_thread(struct printer to, size_t thread)
{
    const struct model_process *process = to.process;
    int32_t tid = model_tid(process->pid, thread);
    if (to.manifest->threads)
        print_stat(file(to, FILE_THREAD_STAT, tid), process, thread);
    if (process->state == MODEL_ZOMBIE)
        print_status(file(to, FILE_THREAD_STATUS, tid), process, thread);
    if (to.manifest->time_in_state)
        print_times(file(to, FILE_THREAD_TIME_IN_STATE, tid), &process->threads[thread],
                    process->pid % 2 != 0);
}

static void print_descriptor(struct printer to, int32_t fd)
{
    struct model_descriptor descriptor = to.process->descriptors[fd];
    uint64_t kb = (uint64_t)descriptor.object * OBJECT_KB;
    if (to.manifest->fds)
        APPEND(file(to, FILE_FD, fd), "/dev/%d/%" PRIu32, descriptor.kind, descriptor.object);
    if (to.manifest->gpu && descriptor.kind == MODEL_DRM)
        APPEND(file(to, FILE_FDINFO, fd),
               "pos:\t0\ndrm-driver:\txe\ndrm-client-id:\t%" PRIu32 "\ndrm-total-vram:\t%" PRIu64
               " KiB\ndrm-resident-vram:\t%" PRIu64 " KiB\n",
               descriptor.object, kb, kb / 2);
    if (to.manifest->gpu && descriptor.kind == MODEL_DMABUF)
        APPEND(file(to, FILE_FDINFO, fd),
               "pos:\t0\nino:\t%" PRIu32 "\nsize:\t%" PRIu64 "\nexp_name:\tsystem\n",
               descriptor.object, kb * 1024);
}

// The first mapping holds all of the PSS. Without mappings there is a rollup.
static void print_smaps(struct printer to)
{
    static const char *const paths[] = {"[heap]", "", "/lib/a.so (deleted)"};
    const uint64_t *figures = to.process->figures;
    unsigned mappings = (unsigned)(figures[FIGURE_MAPPINGS] % (COUNT_OF(paths) + 1));
    for (unsigned i = 0; i < MAX(mappings, 1); i++)
        APPEND(file(to, mappings ? FILE_SMAPS : FILE_SMAPS_ROLLUP, 0),
               "%x0000-%xf000 rw-p 00000000 00:00 0    %s\nRss: %" PRIu64 " kB\nPss: %" PRIu64
               " kB\nPrivate_Dirty: 4 kB\nSwap: 0 kB\n",
               i + 1, i + 1, mappings ? paths[i] : "[rollup]", i ? 0 : rss_kb(to.process),
               i ? 0 : figures[FIGURE_PSS_KB]);
}

static void print_process(struct printer to)
{
    const struct model_process *process = to.process;
    print_stat(file(to, FILE_STAT, 0), process, 0);
    print_status(file(to, FILE_STATUS, 0), process, 0);
    APPEND(file(to, FILE_OOM_SCORE_ADJ, 0), "%d\n", oom_score_adj(process));
    if (process->state == MODEL_RUNNING) {
        APPEND(file(to, FILE_CMDLINE, 0), "/bin/p%u%c-x%c", process->execs, 0, 0);
        APPEND(file(to, FILE_CGROUP, 0), "0::/user/%" PRIu64 "\n", process->figures[FIGURE_UID]);
        if (process->figures[FIGURE_PSS_KB] > 0)
            print_smaps(to);
    }
    for (size_t i = 0; i < MODEL_THREADS; i++)
        if (process->threads[i].start_ticks)
            print_thread(to, i);
    for (int32_t fd = 0; fd < MODEL_DESCRIPTORS; fd++)
        if (process->descriptors[fd].kind != MODEL_CLOSED)
            print_descriptor(to, fd);
}

static void print_machine(struct printer to, uint64_t used_kb, uint64_t ticks)
{
    APPEND(file(to, FILE_MEMINFO, 0),
           "MemTotal: 8000000 kB\nMemAvailable: %" PRIu64
           " kB\nSwapTotal: 64 kB\nSwapFree: 32 kB\n",
           8000000 - MIN(used_kb, 8000000));
    APPEND(file(to, FILE_CPU_TIMES, 0), "cpu  1 2 3 4\ncpu0 %" PRIu64 " 2 3 4 5 6 7 8\n", ticks);
    APPEND(file(to, FILE_PRESSURE_MEMORY, 0), "some avg10=0.00 total=%" PRIu64 "\n", ticks);
}

void model_print(const struct model *model, const struct manifest *manifest,
                 struct made_files *files)
{
    uint64_t used_kb = 0;
    uint64_t ticks = 0;
    for (size_t i = 0; i < MODEL_PROCESSES; i++) {
        const struct model_process *process = &model->processes[i];
        if (process->state == MODEL_ABSENT)
            continue;
        print_process((struct printer){manifest, files, process});
        used_kb += process->figures[FIGURE_ANON_KB];
        ticks += process->figures[FIGURE_USER_TICKS];
    }
    struct printer to = {manifest, files, NULL};
    if (manifest->machine)
        print_machine(to, used_kb, ticks);
    if (manifest->machine && manifest->cgroups)
        APPEND(file(to, FILE_VMSTAT, 0), "oom_kill %" PRIu64 "\n", model->kills);
    if (manifest->cgroups)
        model_print_cgroups(model, files);
    for (size_t i = 0; manifest->time_in_state && i < 2 * MODEL_POLICIES; i++)
        APPEND(file(to, FILE_CPU_FREQUENCIES, (int32_t)i), "%" PRIu32 " %" PRIu32 " \n",
               model_khz(model_policy(i)), model_khz(model_policy(i) + 1));
}

static uint64_t gpu_kb(const struct model_process *process, enum model_descriptor_kind kind)
{
    uint64_t kb = 0;
    for (size_t i = 0; i < MODEL_DESCRIPTORS; i++) {
        const struct model_descriptor *descriptor = &process->descriptors[i];
        bool counts = descriptor->kind == kind;
        for (const struct model_descriptor *other = process->descriptors; other < descriptor;
             other++)
            counts &= other->kind != kind || other->object != descriptor->object;
        kb += counts ? (uint64_t)descriptor->object * OBJECT_KB : 0;
    }
    return kb;
}

struct metric_values model_counters(const struct model_process *process,
                                    const struct manifest *manifest, uint64_t *decided)
{
    const uint64_t *figures = process->figures;
    uint64_t tick_ns = NS_PER_S / manifest->ticks_per_s;
    uint64_t drm_kb = gpu_kb(process, MODEL_DRM);
    uint64_t dmabuf_kb = gpu_kb(process, MODEL_DMABUF);
    bool user = process->state != MODEL_KTHREAD;
    bool running = process->state == MODEL_RUNNING;
    bool memory = running || (user && thread_count(process) > 1);
    const struct {
        enum metric counter;
        bool present;
        uint64_t value;
    } rows[] = {
        {METRIC_VIRT, memory, figures[FIGURE_VIRT_KB] * KIB},
        {METRIC_RSS, memory, rss_kb(process) * KIB},
        {METRIC_RSS_ANON, memory, figures[FIGURE_ANON_KB] * KIB},
        {METRIC_RSS_FILE, memory, figures[FIGURE_FILE_KB] * KIB},
        {METRIC_RSS_SHMEM, memory, figures[FIGURE_SHMEM_KB] * KIB},
        {METRIC_SWAP, memory, figures[FIGURE_SWAP_KB] * KIB},
        {METRIC_LOCKED, false, 0},
        {METRIC_OOM_SCORE_ADJ, true, (uint64_t)oom_score_adj(process)},
        {METRIC_USER_NS, true, figures[FIGURE_USER_TICKS] * tick_ns},
        {METRIC_KERNEL_NS, true, figures[FIGURE_KERNEL_TICKS] * tick_ns},
        {METRIC_MINOR_FAULTS, user, figures[FIGURE_MINOR_FAULTS]},
        {METRIC_MAJOR_FAULTS, user, figures[FIGURE_MAJOR_FAULTS]},
        {METRIC_THREADS, user, thread_count(process)},
        {METRIC_FDS, manifest->fds, model_descriptor_count(process)},
        {METRIC_PSS, running && figures[FIGURE_PSS_KB] > 0, figures[FIGURE_PSS_KB] * KIB},
        {METRIC_DRM_TOTAL, manifest->gpu, drm_kb * KIB},
        {METRIC_DRM_RESIDENT, manifest->gpu, drm_kb / 2 * KIB},
        {METRIC_DMABUF, manifest->gpu, dmabuf_kb * KIB},
    };
    struct metric_values counters = {0};
    *decided = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        *decided |= BIT(rows[i].counter);
        counters.present |= rows[i].present ? BIT(rows[i].counter) : 0;
        counters.values[rows[i].counter] = (int64_t)rows[i].value;
    }
    // With no GPU object open, these are zero or absent according to the past.
    if (drm_kb + dmabuf_kb == 0)
        *decided &= ~(BIT(METRIC_DRM_TOTAL) | BIT(METRIC_DRM_RESIDENT) | BIT(METRIC_DMABUF));
    return counters;
}
