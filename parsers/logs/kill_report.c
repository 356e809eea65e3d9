#include "parsers/logs/kill_report.h"

#include "parsers/logs/scan.h"

#define USUAL_PAGE_BYTES (4 * KIB)
#define MOST_PAGE_BYTES (256 * KIB)
#define NO_LIMIT_KB BIT(42) // "unlimited" is printed as a number near 2^53

static const struct logged_kill no_kill = {
    .virt_bytes = -1,
    .rss_bytes = -1,
    .anon_bytes = -1,
    .file_bytes = -1,
    .shmem_bytes = -1,
    .swap_bytes = -1,
};

struct reading {
    struct kill_report report;
    struct oom_totals totals;
    struct oom_columns columns;
    struct slice previous_line;
    struct logged_kill reaped;
    struct slice victim_cgroup;
    int64_t victim_pages; // "send sigkill" gives no bytes
    bool is_past_first;
    uint64_t table_bits; // of every size of page tables
    size_t table_sizes;
};

static bool next_line(struct slice text, size_t *offset, struct kill_line *out)
{
    struct cursor rest = cursor_at(text, *offset);
    for (struct cursor line; cursor_line(&rest, &line);) {
        *offset = rest.at;
        if (kill_line_parse(line, out))
            return true;
    }
    return false;
}

static void take_size(struct cursor text, const char *key, int64_t *bytes)
{
    uint64_t kb;
    if (scan_kb_after(text, slice_of(key), &kb) && kb <= OOM_MAX_AMOUNT)
        *bytes = (int64_t)(kb * KIB);
}

static void take_sizes(struct cursor text, struct logged_kill *kill)
{
    take_size(text, "total-vm:", &kill->virt_bytes);
    take_size(text, " vsz:", &kill->virt_bytes);
    take_size(text, " vm:", &kill->virt_bytes);
    take_size(text, " rss:", &kill->rss_bytes);
    take_size(text, " swap:", &kill->swap_bytes);
    take_size(text, "anon-rss:", &kill->anon_bytes);
    take_size(text, "file-rss:", &kill->file_bytes);
    take_size(text, "shmem-rss:", &kill->shmem_bytes);
    if (kill->anon_bytes >= 0 && kill->file_bytes >= 0)
        kill->rss_bytes = kill->anon_bytes + kill->file_bytes + MAX(kill->shmem_bytes, 0);
}

static struct logged_kill kill_of(const struct kill_line *line, enum kill_evidence evidence)
{
    struct logged_kill kill = no_kill;
    kill.evidence = evidence;
    kill.pid = line->pid;
    kill.name = line->name;
    kill.cgroup = line->victim_cgroup;
    kill.time = line->log.time;
    if (line->kind == KILL_LINE_KILLED)
        take_sizes(line->rest, &kill);
    return kill;
}

static bool number_after(struct cursor text, const char *key, uint64_t most, uint64_t *value)
{
    struct cursor before;
    return scan_past(&text, slice_of(key), &before) && cursor_unsigned(&text, most, value);
}

// "to free NkB rss, [NkB anon rss, ]NkB swap; reason: TEXT", or "to free NkB because TEXT".
static void take_low_memory(struct reading *reading, struct cursor text)
{
    struct logged_kill *kill = &reading->report.first;
    struct cursor before;
    uint64_t value;
    if (number_after(text, ", size ", OOM_MAX_AMOUNT, &value))
        reading->victim_pages = (int64_t)value;
    take_size(text, "to free ", &kill->rss_bytes);
    for (struct cursor rest = text; scan_past(&rest, SLICE(", "), &before);) {
        if (!scan_kb(&rest, &value) || value > OOM_MAX_AMOUNT)
            continue;
        if (scan_words(&rest, SLICE(" swap")))
            kill->swap_bytes = (int64_t)(value * KIB);
        else if (scan_words(&rest, SLICE(" anon")))
            kill->anon_bytes = (int64_t)(value * KIB);
    }
    struct cursor asker = text;
    if (scan_past(&asker, SLICE("on behalf of '"), &before) &&
        scan_past(&asker, SLICE("' ("), &before) && scan_pid(&asker, &reading->report.asker_pid))
        reading->report.asker = cursor_rest(&before);
    if (scan_past(&text, SLICE("; reason: "), &before))
        reading->report.reason = scan_trimmed(text);
}

// [pid,uid,oom_adj,min_oom_adj,rss in kB,...
static void take_killinfo(struct cursor text, struct logged_kill *kill)
{
    struct cursor field;
    uint64_t kb;
    for (int i = 0; i < 3; i++)
        cursor_until(&text, ',', &field);
    if (cursor_unsigned(&text, OOM_MAX_AMOUNT, &kb) && cursor_char(&text, ','))
        kill->rss_bytes = (int64_t)(kb * KIB);
}

static void take_earlyoom(struct cursor text, struct logged_kill *kill)
{
    struct cursor before;
    uint64_t mib;
    if (!scan_past(&text, SLICE("VmRSS"), &before))
        return;
    cursor_char(&text, ':');
    if (cursor_blanks(&text) && cursor_unsigned(&text, UINT32_MAX, &mib) &&
        scan_words(&text, SLICE(" MiB")))
        kill->rss_bytes = (int64_t)(mib * MIB);
}

static void take_other_killer(struct reading *reading, const struct kill_line *line)
{
    struct kill_report *report = &reading->report;
    enum kill_line_kind kind = line->kind;
    if (kind == KILL_LINE_NOT_SENT) {
        report->is_spared = true;
        return;
    }
    if (kind != KILL_LINE_TO_FREE) {
        bool is_echo = kind == KILL_LINE_KILLINFO || kind >= KILL_LINE_OOMD_UNIT;
        report->first = kill_of(line, is_echo ? EVIDENCE_ECHO : EVIDENCE_KILLED);
    }
    if (kind == KILL_LINE_OOM_UNIT) {
        // The unit is where it happened; the process is not named.
        report->first.cgroup = line->name;
        report->first.name = SLICE("");
    } else if (kind == KILL_LINE_OOMD || kind == KILL_LINE_OOMD_UNIT) {
        report->killer = LOG_KILLER_OOMD;
        report->cgroup = line->cgroup;
        if (kind == KILL_LINE_OOMD)
            report->reason = scan_trimmed(line->rest);
        else
            report->first.cgroup = line->name;
    } else if (kind == KILL_LINE_EARLYOOM) {
        report->killer = LOG_KILLER_EARLYOOM;
        report->scope = OOM_SCOPE_MACHINE;
        take_earlyoom(line->rest, &report->first);
    } else {
        report->killer = LOG_KILLER_LOW_MEMORY;
        report->scope = OOM_SCOPE_MACHINE;
        if (kind == KILL_LINE_KILLINFO)
            take_killinfo(line->rest, &report->first);
        else
            take_low_memory(reading, line->rest);
    }
}

// Under cgroup v1 the limit that was hit may be that of memory+swap or of kmem: the nearest one.
static void take_usage(struct kill_report *report, struct cursor text)
{
    uint64_t usage_kb;
    uint64_t limit_kb;
    if (scan_words(&text, SLICE("swap:")) || !scan_kb_after(text, SLICE("usage"), &usage_kb) ||
        !scan_kb_after(text, SLICE("limit"), &limit_kb) || limit_kb >= NO_LIMIT_KB)
        return;
    int64_t usage = (int64_t)(usage_kb * KIB);
    int64_t limit = (int64_t)(limit_kb * KIB);
    if (report->limit_bytes < 0 ||
        MAX(limit - usage, 0) < MAX(report->limit_bytes - report->usage_bytes, 0)) {
        report->limit_bytes = limit;
        report->usage_bytes = usage;
    }
}

static void narrow_scope(struct kill_report *report, enum oom_scope scope)
{
    report->scope = MAX(report->scope, scope);
}

static void name_victim(struct reading *reading, const struct kill_line *line,
                        enum kill_evidence evidence)
{
    struct kill_report *report = &reading->report;
    if (line->says_why)
        narrow_scope(report, line->says_cgroup ? OOM_SCOPE_CGROUP : OOM_SCOPE_MACHINE);
    reading->is_past_first = report->first.evidence == EVIDENCE_KILLED;
    if (line->pid > 0 && !reading->is_past_first)
        report->first = kill_of(line, evidence);
}

static void take_summary(struct reading *reading, const struct kill_line *line)
{
    struct cursor constraint = line->rest;
    if (scan_words(&constraint, SLICE("CONSTRAINT_MEMCG")))
        narrow_scope(&reading->report, OOM_SCOPE_CGROUP);
    else if (scan_words(&constraint, SLICE("CONSTRAINT_NONE")))
        narrow_scope(&reading->report, OOM_SCOPE_MACHINE);
    else if (scan_words(&constraint, SLICE("CONSTRAINT_CPUSET")) ||
             scan_words(&constraint, SLICE("CONSTRAINT_MEMORY_POLICY")))
        narrow_scope(&reading->report, OOM_SCOPE_NODES);
    name_victim(reading, line, EVIDENCE_ECHO);
}

static void take_task(struct reading *reading, struct cursor text)
{
    struct oom_task task;
    if (!oom_task_parse(text, &reading->columns, 0, &task))
        return;
    reading->report.task_count++;
    uint64_t bits = reading->table_bits | (uint64_t)task.values[OOM_TASK_PAGE_TABLES];
    reading->table_sizes += bits != reading->table_bits;
    reading->table_bits = bits;
}

// A path that was cut or wrapped, and not a cgroup above the other.
static bool is_cut_from(struct slice path, struct slice whole)
{
    struct cursor rest = cursor_of(whole);
    return path.size > 1 && cursor_literal(&rest, path) && cursor_peek(&rest) != '/';
}

static void take_oom_line(struct reading *reading, const struct kill_line *line)
{
    struct kill_report *report = &reading->report;
    if (line->cgroup.size > 0 && (report->cgroup.size == 0 || line->kind == KILL_LINE_SUMMARY ||
                                  is_cut_from(report->cgroup, line->cgroup))) {
        report->cgroup = line->cgroup;
        narrow_scope(report, OOM_SCOPE_CGROUP);
    }
    if (line->victim_cgroup.size > 0)
        *(line->kind == KILL_LINE_GROUP ? &report->group_cgroup : &reading->victim_cgroup) =
            line->victim_cgroup;
    switch (line->kind) {
    case KILL_LINE_INVOKED:
        report->has_start = true;
        report->asker = line->name;
        if (scan_has(line->rest, SLICE("order=-1")))
            narrow_scope(report, OOM_SCOPE_SYSRQ);
        break;
    case KILL_LINE_ASKER:
        report->asker_pid = line->pid;
        report->asker = line->name.size > 0 ? line->name : report->asker;
        break;
    case KILL_LINE_USAGE:
        narrow_scope(report, OOM_SCOPE_CGROUP);
        take_usage(report, line->rest);
        break;
    case KILL_LINE_MEM_INFO:
        narrow_scope(report, OOM_SCOPE_MACHINE);
        oom_totals_add(&reading->totals, line->rest);
        break;
    case KILL_LINE_STATS_FOR:
    case KILL_LINE_STATS:
        oom_totals_add(&reading->totals, line->rest);
        break;
    case KILL_LINE_COLUMNS:
        oom_columns_parse(line->rest, &reading->columns);
        break;
    case KILL_LINE_TASK:
        take_task(reading, line->rest);
        break;
    case KILL_LINE_SUMMARY:
        take_summary(reading, line);
        break;
    case KILL_LINE_CHOSEN:
        name_victim(reading, line, EVIDENCE_CHOSEN);
        break;
    case KILL_LINE_KILLED:
        name_victim(reading, line, EVIDENCE_KILLED);
        break;
    case KILL_LINE_SIZES:
        if (!reading->is_past_first)
            take_sizes(line->rest, &report->first);
        break;
    case KILL_LINE_SPARED:
    case KILL_LINE_PANIC:
        report->is_spared = true;
        break;
    case KILL_LINE_REAPED:
        reading->reaped = kill_of(line, EVIDENCE_ECHO);
        break;
    default:
        break;
    }
}

static bool find_task(const struct kill_report *report, int32_t pid, struct oom_task *task)
{
    struct report_position position = {0};
    while (report->task_count > 0 && kill_report_next_task(report, &position, task))
        if (task->pid == pid)
            return true;
    return false;
}

// The nearest size that a page can have, or 0 if none is near.
static uint64_t page_near(int64_t bytes, int64_t pages)
{
    for (int64_t page = USUAL_PAGE_BYTES; pages > 0 && page <= (int64_t)MOST_PAGE_BYTES; page *= 2)
        if (bytes / pages >= page * 3 / 4 && bytes / pages < page * 3 / 2)
            return (uint64_t)page;
    return 0;
}

// `row` is the victim's, in pages. Page tables are whole pages, so their sizes rule out the large
// ones; that they allow one is only a hint.
static void work_out_page_size(struct reading *reading, const struct oom_task *row)
{
    struct kill_report *report = &reading->report;
    report->page_bytes = page_near((int64_t)(reading->totals.kb[OOM_FREE_BLOCK] * KIB), 1);
    if (report->page_bytes == 0)
        report->page_bytes = page_near(report->first.virt_bytes, row->values[OOM_TASK_VIRT]);
    if (report->page_bytes > 0)
        return;
    uint64_t unit = reading->table_bits & (~reading->table_bits + 1);
    report->page_is_guessed = unit == 0 || unit >= 16 * KIB;
    if (unit >= 64 * KIB && reading->table_sizes > 1)
        report->page_bytes = 64 * KIB;
    else if (unit >= 16 * KIB && reading->table_sizes > 2)
        report->page_bytes = 16 * KIB;
    else
        report->page_bytes = USUAL_PAGE_BYTES;
}

static void fill_size(int64_t *bytes, const struct oom_task *row, enum oom_column column,
                      uint64_t page_bytes)
{
    int64_t size;
    if (*bytes < 0 && (row->present & BIT(column)) &&
        !__builtin_mul_overflow(row->values[column], page_bytes, &size))
        *bytes = size;
}

static void finish(struct reading *reading, uint64_t page_bytes)
{
    struct kill_report *report = &reading->report;
    struct logged_kill *kill = &report->first;
    struct oom_task row;
    // The reaper's line may be for the report before. Its sizes are of what is left.
    if (reading->reaped.pid > 0 &&
        (kill->evidence == EVIDENCE_CHOSEN
             ? reading->reaped.pid == kill->pid
             : kill->evidence == EVIDENCE_NONE &&
                   (report->task_count > 0 ? find_task(report, reading->reaped.pid, &row)
                                           : !report->has_start)))
        *kill = reading->reaped;
    if (report->is_spared)
        *kill = no_kill;
    if (kill->cgroup.size == 0)
        kill->cgroup = reading->victim_cgroup;
    if (kill->pid == 0 || !find_task(report, kill->pid, &row))
        row = (struct oom_task){0};

    report->page_bytes = page_bytes;
    if (page_bytes == 0)
        work_out_page_size(reading, &row);
    if (kill->name.size == 0)
        kill->name = row.name;
    if (reading->victim_pages > 0) {
        row.values[OOM_TASK_RSS] = reading->victim_pages;
        row.present |= BIT(OOM_TASK_RSS);
    }
    fill_size(&kill->rss_bytes, &row, OOM_TASK_RSS, report->page_bytes);
    fill_size(&kill->anon_bytes, &row, OOM_TASK_ANON, report->page_bytes);
    fill_size(&kill->swap_bytes, &row, OOM_TASK_SWAP, report->page_bytes);
    report->memory_present = oom_totals_finish(
        &reading->totals, MIN(report->page_bytes, MOST_PAGE_BYTES) / KIB, report->memory_kb);
}

struct kill_report kill_report_parse(struct slice text, uint64_t page_bytes)
{
    struct reading reading = {
        .report = {.text = text, .limit_bytes = -1, .usage_bytes = -1, .first = no_kill}};
    struct log_time *time = &reading.report.time;
    struct kill_line line;
    for (size_t offset = 0; next_line(text, &offset, &line);) {
        // Syslog repeats lines, and a part of a sum must count once.
        if (slice_equals(cursor_rest(&line.rest), reading.previous_line) &&
            line.kind == KILL_LINE_MEM_INFO && !scan_has(line.log.text, SLICE("Node ")))
            continue;
        reading.previous_line = cursor_rest(&line.rest);
        reading.report.is_escaped |= line.log.is_escaped;
        if (!time->has_uptime && !time->has_clock && !time->has_epoch)
            *time = line.log.time;
        if (kill_line_is_of_oom_report(line.kind))
            take_oom_line(&reading, &line);
        else
            take_other_killer(&reading, &line);
    }
    finish(&reading, page_bytes);
    return reading.report;
}

bool kill_report_next_kill(const struct kill_report *report, struct report_position *position,
                           struct logged_kill *out)
{
    if (!position->is_past_first) {
        position->is_past_first = true;
        *out = report->first;
        return report->first.evidence != EVIDENCE_NONE;
    }
    struct kill_line line;
    while (report->group_cgroup.size > 0 && next_line(report->text, &position->offset, &line)) {
        if (line.kind == KILL_LINE_KILLED && line.pid != report->first.pid) {
            *out = kill_of(&line, EVIDENCE_KILLED);
            out->cgroup = report->group_cgroup;
            return true;
        }
    }
    return false;
}

bool kill_report_next_task(const struct kill_report *report, struct report_position *position,
                           struct oom_task *out)
{
    struct kill_line line;
    while (next_line(report->text, &position->offset, &line)) {
        if (line.kind == KILL_LINE_COLUMNS)
            oom_columns_parse(line.rest, &position->columns);
        else if (line.kind == KILL_LINE_TASK &&
                 oom_task_parse(line.rest, &position->columns, report->page_bytes, out))
            return true;
    }
    return false;
}
