#include "engine/kernel_log.h"

#include "base/input_limits.h"
#include "parsers/logs/kill_report.h"
#include "parsers/logs/kill_splitter.h"

#include <stdlib.h>

// The recorder may read a report in two parts, so one stays open from frame to frame. A log that
// is given as input has a whole report in each frame.
struct kernel_log {
    const struct manifest *manifest;
    const struct sink *sink;
    struct buffer arrived; // in the open frame
    bool is_input;
    struct kill_splitter splitter;
    struct buffer report;
    size_t kills_told; // of that report
    bool has_news;

    // What a kill points to.
    struct buffer strings;
    LIST(struct kill_task) tasks;
    struct kill_figure figures[OOM_MEMORY_COUNT];
};

static const enum kill_kind kinds[] = {
    [LOG_KILLER_OOM] = KILL_OOM,
    [LOG_KILLER_LOW_MEMORY] = KILL_LOW_MEMORY,
    [LOG_KILLER_EARLYOOM] = KILL_EARLYOOM,
    [LOG_KILLER_OOMD] = KILL_OOMD,
};

static const enum kill_scope scopes[] = {
    [OOM_SCOPE_UNKNOWN] = KILL_SCOPE_UNKNOWN, [OOM_SCOPE_MACHINE] = KILL_SCOPE_MACHINE,
    [OOM_SCOPE_CGROUP] = KILL_SCOPE_CGROUP,   [OOM_SCOPE_NODES] = KILL_SCOPE_NODES,
    [OOM_SCOPE_SYSRQ] = KILL_SCOPE_SYSRQ,
};

static const struct {
    enum metric machine;
    enum metric cgroup;
} figure_metrics[OOM_MEMORY_COUNT] = {
    [OOM_TOTAL] = {METRIC_MACHINE_TOTAL, METRIC_NONE},
    [OOM_FREE] = {METRIC_MACHINE_FREE, METRIC_NONE},
    [OOM_ANON] = {METRIC_MACHINE_ANON_PAGES, METRIC_CGROUP_ANON},
    [OOM_CACHE] = {METRIC_MACHINE_CACHED, METRIC_CGROUP_FILE},
    [OOM_SHMEM] = {METRIC_MACHINE_SHMEM, METRIC_CGROUP_SHMEM},
    [OOM_SLAB_RECLAIMABLE] = {METRIC_MACHINE_SLAB_RECLAIMABLE, METRIC_CGROUP_SLAB_RECLAIMABLE},
    [OOM_SLAB_UNRECLAIMABLE] = {METRIC_MACHINE_SLAB_UNRECLAIMABLE,
                                METRIC_CGROUP_SLAB_UNRECLAIMABLE},
    [OOM_SLAB] = {METRIC_MACHINE_SLAB, METRIC_NONE},
    [OOM_PAGE_TABLES] = {METRIC_MACHINE_PAGE_TABLES, METRIC_CGROUP_PAGE_TABLES},
    [OOM_KERNEL_STACK] = {METRIC_MACHINE_KERNEL_STACK, METRIC_CGROUP_KERNEL_STACK},
    [OOM_SOCKETS] = {METRIC_NONE, METRIC_CGROUP_SOCK},
    [OOM_HUGETLB] = {METRIC_MACHINE_HUGETLB, METRIC_NONE},
    [OOM_UNEVICTABLE] = {METRIC_MACHINE_UNEVICTABLE, METRIC_NONE},
    [OOM_SWAP_TOTAL] = {METRIC_MACHINE_SWAP_TOTAL, METRIC_NONE},
    [OOM_SWAP_FREE] = {METRIC_MACHINE_SWAP_FREE, METRIC_NONE},
};

struct kernel_log *kernel_log_new(const struct manifest *manifest, const struct sink *sink)
{
    struct kernel_log *log = calloc(1, sizeof *log);
    if (log)
        *log = (struct kernel_log){.manifest = manifest, .sink = sink};
    return log;
}

void kernel_log_free(struct kernel_log *log)
{
    if (!log)
        return;
    buffer_done(&log->arrived);
    buffer_done(&log->report);
    buffer_done(&log->strings);
    free(log->tasks.items);
    free(log);
}

int kernel_log_file(struct kernel_log *log, enum file_kind kind, struct slice bytes)
{
    log->is_input = kind == FILE_LOG_TEXT;
    return log->sink->kill ? buffer_append(&log->arrived, bytes) : 0;
}

uint32_t kernel_log_sources(const struct kernel_log *log)
{
    // The recorder takes none of the kernel's reports from such a log.
    uint32_t kernels = log->manifest->foreign ? BIT(KILL_SOURCE_KERNEL_LOG) : 0;
    return log->is_input ? kernels | BIT(KILL_SOURCE_USER_LOG) : 0;
}

// Room was reserved, so that earlier strings do not move.
static struct slice plain(struct kernel_log *log, const struct kill_report *report,
                          struct slice text)
{
    if (!report->is_escaped || text.size == 0)
        return text;
    char *start = log->strings.data + log->strings.size;
    size_t size = log_unescape(text, start, log->strings.capacity - log->strings.size);
    log->strings.size += size;
    return (struct slice){start, size};
}

static struct optional_bytes optional(int64_t bytes)
{
    return (struct optional_bytes){bytes >= 0, MAX(bytes, 0)};
}

static struct optional_bytes column(const struct oom_task *task, enum oom_column which)
{
    return (struct optional_bytes){(task->present & BIT(which)) != 0, task->values[which]};
}

static int compare_tasks(const void *a, const void *b)
{
    const struct kill_task *left = a;
    const struct kill_task *right = b;
    if (left->pid != right->pid)
        return left->pid < right->pid ? -1 : 1;
    return (left->name.data > right->name.data) - (left->name.data < right->name.data);
}

// Linux 2.6 lists every thread, and syslog repeats lines. A process's first row stands.
static int list_tasks(struct kernel_log *log, const struct kill_report *report)
{
    int result = LIST_RESERVE(&log->tasks, report->task_count);
    struct kill_task *tasks = log->tasks.items;
    struct report_position position = {0};
    size_t count = 0;
    for (struct oom_task row; result == 0 && kill_report_next_task(report, &position, &row);) {
        assert(count < report->task_count);
        tasks[count++] = (struct kill_task){
            .pid = row.pid,
            .uid = (uint32_t)row.values[OOM_TASK_UID],
            .oom_score_adj = (int32_t)MIN(row.values[OOM_TASK_SCORE_ADJ], INT32_MAX),
            .name = plain(log, report, row.name),
            .virtual_bytes = row.values[OOM_TASK_VIRT],
            .rss_bytes = row.values[OOM_TASK_RSS],
            .anon = column(&row, OOM_TASK_ANON),
            .file = column(&row, OOM_TASK_FILE),
            .shmem = column(&row, OOM_TASK_SHMEM),
            .swap = column(&row, OOM_TASK_SWAP),
            .page_tables = column(&row, OOM_TASK_PAGE_TABLES),
        };
    }
    if (count > 0)
        qsort(tasks, count, sizeof *tasks, compare_tasks);
    log->tasks.count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || tasks[i].pid != tasks[log->tasks.count - 1].pid)
            tasks[log->tasks.count++] = tasks[i];
    return result;
}

static size_t list_figures(struct kernel_log *log, const struct kill_report *report)
{
    size_t count = 0;
    for (enum oom_memory what = 0; what < OOM_MEMORY_COUNT; what++) {
        enum metric metric = report->scope == OOM_SCOPE_CGROUP ? figure_metrics[what].cgroup
                                                               : figure_metrics[what].machine;
        if (metric != METRIC_NONE && (report->memory_present & BIT(what)))
            log->figures[count++] =
                (struct kill_figure){metric, (int64_t)(report->memory_kb[what] * KIB)};
    }
    return count;
}

static struct kill describe_report(struct kernel_log *log, const struct kill_report *report,
                                   const struct frame *frame)
{
    bool is_kernels = log->splitter.kernel_only || report->killer == LOG_KILLER_OOM;
    return (struct kill){
        .ts_ns = frame->start_ns,
        .realtime_ns = frame->realtime_ns,
        .kind = kinds[report->killer],
        .source = is_kernels ? KILL_SOURCE_KERNEL_LOG : KILL_SOURCE_USER_LOG,
        .scope = scopes[report->scope],
        .limit_cgroup = plain(log, report, report->cgroup),
        .limit = optional(report->limit_bytes),
        .usage = optional(report->usage_bytes),
        .is_group_kill = report->group_cgroup.size > 0 || report->killer == LOG_KILLER_OOMD,
        .asker_pid = report->asker_pid,
        .asker_name = plain(log, report, report->asker),
        .reason = plain(log, report, report->reason),
        .tasks = log->tasks.items,
        .task_count = log->tasks.count,
        .figures = log->figures,
        .figure_count = list_figures(log, report),
    };
}

static int tell_kill(struct kernel_log *log, const struct kill_report *report, struct kill kill,
                     const struct logged_kill *victim)
{
    size_t strings_size = log->strings.size;
    kill.is_unconfirmed = victim->evidence == EVIDENCE_CHOSEN;
    kill.pid = victim->pid;
    kill.name = plain(log, report, victim->name);
    kill.cgroup = plain(log, report, victim->cgroup);
    kill.has_rss = victim->rss_bytes >= 0;
    kill.rss_bytes = MAX(victim->rss_bytes, 0);
    kill.anon = optional(victim->anon_bytes);
    kill.file = optional(victim->file_bytes);
    kill.shmem = optional(victim->shmem_bytes);
    kill.swap = optional(victim->swap_bytes);
    log->strings.size = strings_size;
    return log->sink->kill(log->sink->context, &kill);
}

// While it is recorded, the kernel's own line of a kill is yet to come, and nothing less counts.
static int tell_news(struct kernel_log *log, const struct frame *frame)
{
    if (!log->has_news)
        return 0;
    log->has_news = false;
    struct kill_report report =
        kill_report_parse(buffer_slice(&log->report), log->manifest->page_bytes);
    if (report.first.evidence < (log->is_input ? EVIDENCE_CHOSEN : EVIDENCE_KILLED))
        return 0;
    // No byte of the report is in more than one task and three other strings.
    log->strings.size = 0;
    int result = buffer_reserve(&log->strings, report.is_escaped ? 4 * report.text.size : 0);
    if (result == 0)
        result = list_tasks(log, &report);
    if (result < 0)
        return result;
    struct kill kill = describe_report(log, &report, frame);
    struct report_position position = {0};
    struct logged_kill victim;
    for (size_t i = 0; result == 0 && kill_report_next_kill(&report, &position, &victim); i++) {
        if (i < log->kills_told)
            continue;
        log->kills_told++;
        result = tell_kill(log, &report, kill, &victim);
    }
    return result;
}

static int take_line(struct kernel_log *log, const struct frame *frame, struct slice text)
{
    struct kill_line line;
    enum line_role role = kill_splitter_take(&log->splitter, text, &line);
    if (role == LINE_IGNORED)
        return 0;
    int result = role == LINE_BEGINS ? tell_news(log, frame) : 0;
    if (role == LINE_BEGINS)
        log->report.size = log->kills_told = 0;
    if (result < 0 || log->report.size + text.size >= LIMIT_KILL_REPORT_BYTES)
        return result;
    log->has_news |= log->is_input || line.kind >= KILL_LINE_KILLED;
    result = buffer_append(&log->report, text);
    return result < 0 ? result : buffer_append(&log->report, SLICE("\n"));
}

int kernel_log_commit(struct kernel_log *log, const struct frame *frame)
{
    if (log->is_input)
        log->splitter = (struct kill_splitter){0};
    log->splitter.kernel_only = !log->is_input;
    struct cursor lines = cursor_of(buffer_slice(&log->arrived));
    int result = 0;
    for (struct cursor line; result == 0 && cursor_line(&lines, &line);)
        result = take_line(log, frame, cursor_rest(&line));
    log->arrived.size = 0;
    return result < 0 ? result : tell_news(log, frame);
}

void kernel_log_abort(struct kernel_log *log)
{
    log->arrived.size = 0;
    log->splitter = (struct kill_splitter){0};
}
