// Each report of a kill as a sample: its task table, its figures of the machine, and its lines.
#include "import/kill_logs.h"
#include "import/listed.h"

#include <stdlib.h>

#define MOST_NAME_BYTES 256

struct kill_stream {
    struct import_stream stream;
    struct import *import;
    size_t played;
    uint64_t boots;
    uint64_t date_ns; // of the last frame
    struct listed_set listing;
    struct buffer text;
};

static const char *const meminfo_keys[OOM_MEMORY_COUNT] = {
    [OOM_TOTAL] = "MemTotal",
    [OOM_FREE] = "MemFree",
    [OOM_ANON] = "AnonPages",
    [OOM_CACHE] = "Cached",
    [OOM_SHMEM] = "Shmem",
    [OOM_SLAB_RECLAIMABLE] = "SReclaimable",
    [OOM_SLAB_UNRECLAIMABLE] = "SUnreclaim",
    [OOM_SLAB] = "Slab",
    [OOM_PAGE_TABLES] = "PageTables",
    [OOM_KERNEL_STACK] = "KernelStack",
    [OOM_HUGETLB] = "Hugetlb",
    [OOM_UNEVICTABLE] = "Unevictable",
    [OOM_SWAP_TOTAL] = "SwapTotal",
    [OOM_SWAP_FREE] = "SwapFree",
};

static const struct {
    enum oom_column column;
    enum row_figure figure;
} row_columns[] = {
    {OOM_TASK_UID, ROW_UID},
    {OOM_TASK_SCORE_ADJ, ROW_SCORE_ADJ},
    {OOM_TASK_VIRT, ROW_VIRT},
    {OOM_TASK_RSS, ROW_RSS},
    {OOM_TASK_ANON, ROW_ANON},
    {OOM_TASK_FILE, ROW_FILE},
    {OOM_TASK_SHMEM, ROW_SHMEM},
    {OOM_TASK_SWAP, ROW_SWAP},
    {OOM_TASK_PAGE_TABLES, ROW_PAGE_TABLES},
};

static int give_task(struct kill_stream *kills, const struct kill_report *report,
                     const struct oom_task *task)
{
    char name[MOST_NAME_BYTES];
    struct process_row row = {.pid = task->pid, .name = task->name};
    if (report->is_escaped)
        row.name = (struct slice){name, log_unescape(task->name, name, sizeof name)};
    for (size_t i = 0; i < COUNT_OF(row_columns); i++) {
        enum row_figure figure = row_columns[i].figure;
        if (task->present & BIT(row_columns[i].column))
            process_row_set(&row, figure,
                            task->values[row_columns[i].column] / (figure < ROW_VIRT ? 1 : 1024));
    }
    // Reports may be weeks apart, and a table has no start times to tell a reused pid by.
    int result = listed_add(&kills->listing, row.pid, listed_name_hash(row.name) + kills->boots, 0);
    return result > 0 ? listed_give_row(kills->import, &row) : result;
}

static int give_figures(struct kill_stream *kills, const struct kill_report *report)
{
    int result = 0;
    struct report_position position = {0};
    for (struct oom_task task; result == 0 && kill_report_next_task(report, &position, &task);)
        result = give_task(kills, report, &task);
    for (enum oom_memory what = 0; what < OOM_MEMORY_COUNT && result == 0; what++)
        if (report->scope != OOM_SCOPE_CGROUP && meminfo_keys[what] &&
            (report->memory_present & BIT(what)))
            result =
                listed_add_machine(&kills->listing, meminfo_keys[what], report->memory_kb[what]);
    return result;
}

static int play_report(struct import_stream *stream, uint64_t watermark_ns)
{
    struct kill_stream *kills = (struct kill_stream *)stream;
    struct import *import = kills->import;
    const struct kill_logs *logs = import->kill_logs;
    const struct kept_report *kept = &logs->reports.items[kills->played++];
    struct frame frame = {
        .start_ns = kept->start_ns, .realtime_ns = kept->date_ns, .watermark_ns = watermark_ns};
    // A date in whole seconds gains the fraction that the uptime tells.
    uint64_t finer_ns = kills->date_ns ? kills->date_ns + kept->start_ns - kept[-1].start_ns : 0;
    if (finer_ns > kept->date_ns && finer_ns - kept->date_ns < NS_PER_S)
        frame.realtime_ns = finer_ns;
    kills->date_ns = frame.realtime_ns;
    bool is_new_boot =
        kills->played > 1 && kept->has_uptime && kept->uptime_ns < kept[-1].uptime_ns;
    int result = spool_read(&logs->spool, &logs->spool.files.items[kept->text], &kills->text);
    kills->boots += is_new_boot;
    stream->next_ns = kills->played < logs->reports.count
                          ? logs->reports.items[kills->played].start_ns
                          : NEVER_NS;
    if (result < 0)
        return result;

    struct kill_report report =
        kill_report_parse(buffer_slice(&kills->text), import->manifest.page_bytes);
    result = give_figures(kills, &report);
    if (result == 0)
        result = import_give(import, &(struct file_id){.kind = FILE_LOG_TEXT}, report.text);
    // A cgroup's table has only its own tasks.
    bool is_whole = report.scope == OOM_SCOPE_MACHINE && report.has_start &&
                    report.task_count > 0 && report.first.evidence != EVIDENCE_NONE;
    if (result == 0)
        result = listed_commit(&kills->listing, import, frame,
                               is_whole || is_new_boot ? LISTED_ALL_GONE : LISTED_NONE_GONE);
    struct report_position position = {0};
    for (struct logged_kill kill; kill_report_next_kill(&report, &position, &kill);)
        listed_expect_end(&kills->listing, kill.pid);
    return result;
}

int kill_logs_play_nothing(struct import *import)
{
    int result = import_give(import, &(struct file_id){.kind = FILE_LOG_TEXT}, SLICE(""));
    return result < 0 ? result : import_commit(import, (struct frame){0});
}

static void free_stream(struct import_stream *stream)
{
    struct kill_stream *kills = (struct kill_stream *)stream;
    listed_done(&kills->listing);
    buffer_done(&kills->text);
    free(kills);
}

int kill_stream_open(struct import *import, struct import_stream **out)
{
    struct kill_logs *logs = import->kill_logs;
    int result = kill_logs_order(import, logs);
    if (result < 0)
        return result;
    struct kill_stream *kills = calloc(1, sizeof *kills);
    if (!kills)
        return -ENOMEM;
    *out = &kills->stream;
    kills->import = import;
    kills->stream = (struct import_stream){
        .next_ns = logs->reports.count > 0 ? logs->reports.items[0].start_ns : NEVER_NS,
        .play_sample = play_report,
        .free = free_stream,
    };
    if (logs->reports.count > 0)
        import->latest_known_ns =
            MAX(import->latest_known_ns, logs->reports.items[logs->reports.count - 1].start_ns);
    struct manifest *manifest = &import->manifest;
    if (logs->needs_page_size && manifest->page_bytes == 0) {
        manifest->page_bytes = logs->page_bytes;
        manifest->page_bytes_guessed = logs->page_is_guessed;
    }
    return 0;
}
