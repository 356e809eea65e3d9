#include "parsers/logs/kill_report.h"

#include "parsers/logs/scan.h"

#define USUAL_PAGE_BYTES (4 * KIB)
#define MOST_PAGE_BYTES (256 * KIB)
#define NO_LIMIT_KB BIT(42) // "unlimited" is printed as a number near 2^53

struct reading {
    struct kill_report report;
    struct oom_totals totals;
    struct logged_kill reaped;
    struct slice victim_cgroup;
    int64_t victim_pages; // "send sigkill" gives no bytes
    bool is_past_first;
    uint64_t table_bits; // of every size of page tables
    size_t table_sizes;
};

// What a line is read against. Z3 cannot follow these facts through all of `struct reading`.
struct context {
    struct slice previous_line;
    struct slice cgroup; // whose limit was hit
    struct oom_columns columns;
};

/*@ predicate usable(struct context context) = readable(context.previous_line) &&
        readable(context.cgroup) && context.columns.count <= OOM_MAX_COLUMNS; */

/*@ assigns \nothing; */
static struct logged_kill no_kill(void)
{
    return (struct logged_kill){
        .virt_bytes = -1,
        .rss_bytes = -1,
        .anon_bytes = -1,
        .file_bytes = -1,
        .shmem_bytes = -1,
        .swap_bytes = -1,
    };
}

/*@ requires readable(text);
    assigns *offset, *out;
    ensures \result ==> parsed(*out) && \old(*offset) < *offset <= text.size; */
static bool next_line(struct slice text, size_t *offset, struct kill_line *out)
{
    struct cursor rest = cursor_at(text, *offset);
    /*@ loop invariant covers(rest, text) && \min(\at(*offset, Pre), text.size) <= rest.at;
        loop assigns rest.at, line, *offset, *out;
        loop variant rest.end - rest.at; */
    for (struct cursor line; cursor_line(&rest, &line);) {
        *offset = rest.at;
        if (kill_line_parse(line, out))
            return true;
    }
    return false;
}

/*@ requires sound(text) && readable(key);
    assigns *bytes; */
static void take_size(struct cursor text, struct slice key, int64_t *bytes)
{
    uint64_t kb;
    if (scan_kb_after(text, key, &kb) && kb <= OOM_MAX_AMOUNT)
        *bytes = (int64_t)(kb * KIB);
}

/*@ requires sound(text);
    assigns *kill; */
static void take_sizes(struct cursor text, struct logged_kill *kill)
{
    take_size(text, SLICE("total-vm:"), &kill->virt_bytes);
    take_size(text, SLICE(" vsz:"), &kill->virt_bytes);
    take_size(text, SLICE(" vm:"), &kill->virt_bytes);
    take_size(text, SLICE(" rss:"), &kill->rss_bytes);
    take_size(text, SLICE(" swap:"), &kill->swap_bytes);
    take_size(text, SLICE("anon-rss:"), &kill->anon_bytes);
    take_size(text, SLICE("file-rss:"), &kill->file_bytes);
    take_size(text, SLICE("shmem-rss:"), &kill->shmem_bytes);
    if (kill->anon_bytes >= 0 && kill->file_bytes >= 0)
        kill->rss_bytes = (int64_t)((uint64_t)kill->anon_bytes + (uint64_t)kill->file_bytes +
                                    (uint64_t)MAX(kill->shmem_bytes, 0));
}

/*@ requires sound(line->rest);
    assigns \nothing; */
static struct logged_kill kill_of(const struct kill_line *line, enum kill_evidence evidence)
{
    struct logged_kill kill = no_kill();
    kill.evidence = evidence;
    kill.pid = line->pid;
    kill.name = line->name;
    kill.cgroup = line->victim_cgroup;
    kill.time = line->log.time;
    if (line->kind == KILL_LINE_KILLED)
        take_sizes(line->rest, &kill);
    return kill;
}

/*@ requires sound(text);
    assigns kill->rss_bytes, kill->swap_bytes, kill->anon_bytes; */
static void take_freed_sizes(struct cursor text, struct logged_kill *kill)
{
    struct cursor before;
    uint64_t kb;
    take_size(text, SLICE("to free "), &kill->rss_bytes);
    /*@ loop invariant sound(text);
        loop assigns text.at, before, kb, kill->swap_bytes, kill->anon_bytes;
        loop variant text.end - text.at; */
    while (scan_past(&text, SLICE(", "), &before)) {
        if (!scan_kb(&text, &kb) || kb > OOM_MAX_AMOUNT)
            continue;
        if (scan_words(&text, SLICE(" swap")))
            kill->swap_bytes = (int64_t)(kb * KIB);
        else if (scan_words(&text, SLICE(" anon")))
            kill->anon_bytes = (int64_t)(kb * KIB);
    }
}

/*@ requires sound(text);
    assigns report->asker_pid, report->asker, report->reason; */
static void take_asker_and_reason(struct cursor text, struct kill_report *report)
{
    struct cursor asker = text;
    struct cursor before;
    if (scan_past(&asker, SLICE("on behalf of '"), &before) &&
        scan_past(&asker, SLICE("' ("), &before) && scan_pid(&asker, &report->asker_pid))
        report->asker = cursor_rest(&before);
    if (scan_past(&text, SLICE("; reason: "), &before))
        report->reason = scan_trimmed(text);
}

/*@ requires sound(text);
    assigns *pages; */
static void take_pages(struct cursor text, int64_t *pages)
{
    struct cursor before;
    uint64_t count;
    if (scan_past(&text, SLICE(", size "), &before) &&
        cursor_unsigned(&text, OOM_MAX_AMOUNT, &count))
        *pages = (int64_t)count;
}

// "to free NkB rss, [NkB anon rss, ]NkB swap; reason: TEXT", or "to free NkB because TEXT".
/*@ requires sound(text);
    assigns *reading; */
static void take_low_memory(struct reading *reading, struct cursor text)
{
    take_pages(text, &reading->victim_pages);
    take_freed_sizes(text, &reading->report.first);
    take_asker_and_reason(text, &reading->report);
}

// [pid,uid,oom_adj,min_oom_adj,rss in kB,...
/*@ requires sound(text);
    assigns kill->rss_bytes; */
static void take_killinfo(struct cursor text, struct logged_kill *kill)
{
    struct cursor field;
    uint64_t kb;
    /*@ loop invariant sound(text) && 0 <= i <= 3;
        loop assigns i, text.at, field;
        loop variant 3 - i; */
    for (int i = 0; i < 3; i++)
        cursor_until(&text, ',', &field);
    if (cursor_unsigned(&text, OOM_MAX_AMOUNT, &kb) && cursor_char(&text, ','))
        kill->rss_bytes = (int64_t)(kb * KIB);
}

/*@ requires sound(text);
    assigns kill->rss_bytes; */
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

/*@ requires sound(line->rest);
    assigns report->killer, report->reason, report->first.cgroup; */
static void take_oomd(struct kill_report *report, const struct kill_line *line)
{
    report->killer = LOG_KILLER_OOMD;
    if (line->kind == KILL_LINE_OOMD)
        report->reason = scan_trimmed(line->rest);
    else
        report->first.cgroup = line->name;
}

// earlyoom and Android's killers, which watch the whole machine.
/*@ requires sound(line->rest);
    assigns *reading; */
static void take_machine_killer(struct reading *reading, const struct kill_line *line)
{
    enum kill_line_kind kind = line->kind;
    reading->report.killer =
        kind == KILL_LINE_EARLYOOM ? LOG_KILLER_EARLYOOM : LOG_KILLER_LOW_MEMORY;
    reading->report.scope = OOM_SCOPE_MACHINE;
    if (kind == KILL_LINE_EARLYOOM)
        take_earlyoom(line->rest, &reading->report.first);
    else if (kind == KILL_LINE_KILLINFO)
        take_killinfo(line->rest, &reading->report.first);
    else
        take_low_memory(reading, line->rest);
}

/*@ requires sound(line->rest);
    assigns *reading; */
static void take_other_killer(struct reading *reading, const struct kill_line *line)
{
    enum kill_line_kind kind = line->kind;
    if (kind == KILL_LINE_NOT_SENT) {
        reading->report.is_spared = true;
        return;
    }
    if (kind != KILL_LINE_TO_FREE) {
        bool is_echo = kind == KILL_LINE_KILLINFO || kind >= KILL_LINE_OOMD_UNIT;
        reading->report.first = kill_of(line, is_echo ? EVIDENCE_ECHO : EVIDENCE_KILLED);
    }
    if (kind == KILL_LINE_OOM_UNIT) {
        // The unit is where it happened; the process is not named.
        reading->report.first.cgroup = line->name;
        reading->report.first.name = SLICE("");
    } else if (kind == KILL_LINE_OOMD || kind == KILL_LINE_OOMD_UNIT) {
        take_oomd(&reading->report, line);
    } else {
        take_machine_killer(reading, line);
    }
}

/*@ assigns \nothing; */
static uint64_t room_under(int64_t limit, int64_t usage)
{
    return limit > usage ? (uint64_t)limit - (uint64_t)usage : 0;
}

// Under cgroup v1 the limit that was hit may be that of memory+swap or of kmem: the nearest one.
/*@ requires sound(text);
    assigns report->limit_bytes, report->usage_bytes; */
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
        room_under(limit, usage) < room_under(report->limit_bytes, report->usage_bytes)) {
        report->limit_bytes = limit;
        report->usage_bytes = usage;
    }
}

/*@ assigns report->scope; */
static void narrow_scope(struct kill_report *report, enum oom_scope scope)
{
    report->scope = MAX(report->scope, scope);
}

/*@ requires sound(line->rest);
    assigns *reading; */
static void name_victim(struct reading *reading, const struct kill_line *line,
                        enum kill_evidence evidence)
{
    if (line->says_why)
        narrow_scope(&reading->report, line->says_cgroup ? OOM_SCOPE_CGROUP : OOM_SCOPE_MACHINE);
    reading->is_past_first = reading->report.first.evidence == EVIDENCE_KILLED;
    if (line->pid > 0 && !reading->is_past_first)
        reading->report.first = kill_of(line, evidence);
}

/*@ requires sound(constraint);
    assigns \nothing; */
static enum oom_scope scope_of(struct cursor constraint)
{
    if (scan_words(&constraint, SLICE("CONSTRAINT_MEMCG")))
        return OOM_SCOPE_CGROUP;
    if (scan_words(&constraint, SLICE("CONSTRAINT_NONE")))
        return OOM_SCOPE_MACHINE;
    if (scan_words(&constraint, SLICE("CONSTRAINT_CPUSET")) ||
        scan_words(&constraint, SLICE("CONSTRAINT_MEMORY_POLICY")))
        return OOM_SCOPE_NODES;
    return OOM_SCOPE_UNKNOWN;
}

/*@ requires sound(text) && columns->count <= OOM_MAX_COLUMNS;
    assigns reading->report.task_count, reading->table_sizes, reading->table_bits; */
static void take_task(struct reading *reading, struct cursor text,
                      const struct oom_columns *columns)
{
    struct oom_task task;
    if (!oom_task_parse(text, columns, 0, &task))
        return;
    reading->report.task_count++;
    uint64_t bits = reading->table_bits | (uint64_t)task.values[OOM_TASK_PAGE_TABLES];
    reading->table_sizes += bits != reading->table_bits;
    reading->table_bits = bits;
}

// A path that was cut or wrapped, and not a cgroup above the other.
/*@ requires readable(path) && readable(whole);
    assigns \nothing; */
static bool is_cut_from(struct slice path, struct slice whole)
{
    struct cursor rest = cursor_of(whole);
    return path.size > 1 && cursor_literal(&rest, path) && cursor_peek(&rest) != '/';
}

/*@ requires readable(line->cgroup) && readable(known);
    assigns \nothing; */
static bool has_better_cgroup(const struct kill_line *line, struct slice known)
{
    return line->cgroup.size > 0 &&
           (known.size == 0 || line->kind == KILL_LINE_SUMMARY || is_cut_from(known, line->cgroup));
}

/*@ requires readable(line->cgroup) && readable(known);
    assigns reading->report.scope, reading->report.group_cgroup, reading->victim_cgroup; */
static void take_cgroups(struct reading *reading, const struct kill_line *line, struct slice known)
{
    if (has_better_cgroup(line, known))
        narrow_scope(&reading->report, OOM_SCOPE_CGROUP);
    if (line->victim_cgroup.size == 0)
        return;
    if (line->kind == KILL_LINE_GROUP)
        reading->report.group_cgroup = line->victim_cgroup;
    else
        reading->victim_cgroup = line->victim_cgroup;
}

/*@ requires sound(line->rest);
    assigns report->has_start, report->asker, report->scope; */
static void take_start(struct kill_report *report, const struct kill_line *line)
{
    report->has_start = true;
    report->asker = line->name;
    if (scan_has(line->rest, SLICE("order=-1")))
        narrow_scope(report, OOM_SCOPE_SYSRQ);
}

// The lines up to the end of the task table.
/*@ requires sound(line->rest) && columns->count <= OOM_MAX_COLUMNS;
    assigns *reading; */
static void take_circumstances(struct reading *reading, const struct kill_line *line,
                               const struct oom_columns *columns)
{
    switch (line->kind) {
    case KILL_LINE_INVOKED:
        take_start(&reading->report, line);
        break;
    case KILL_LINE_ASKER:
        reading->report.asker_pid = line->pid;
        reading->report.asker = line->name.size > 0 ? line->name : reading->report.asker;
        break;
    case KILL_LINE_USAGE:
        narrow_scope(&reading->report, OOM_SCOPE_CGROUP);
        take_usage(&reading->report, line->rest);
        break;
    case KILL_LINE_MEM_INFO:
        narrow_scope(&reading->report, OOM_SCOPE_MACHINE);
        oom_totals_add(&reading->totals, line->rest);
        break;
    case KILL_LINE_STATS_FOR:
    case KILL_LINE_STATS:
        oom_totals_add(&reading->totals, line->rest);
        break;
    case KILL_LINE_TASK:
        take_task(reading, line->rest, columns);
        break;
    default:
        break;
    }
}

// The lines after it.
/*@ requires sound(line->rest);
    assigns *reading; */
static void take_outcome(struct reading *reading, const struct kill_line *line)
{
    switch (line->kind) {
    case KILL_LINE_SUMMARY:
        narrow_scope(&reading->report, scope_of(line->rest));
        name_victim(reading, line, EVIDENCE_ECHO);
        break;
    case KILL_LINE_CHOSEN:
        name_victim(reading, line, EVIDENCE_CHOSEN);
        break;
    case KILL_LINE_KILLED:
        name_victim(reading, line, EVIDENCE_KILLED);
        break;
    case KILL_LINE_SIZES:
        if (!reading->is_past_first)
            take_sizes(line->rest, &reading->report.first);
        break;
    case KILL_LINE_SPARED:
    case KILL_LINE_PANIC:
        reading->report.is_spared = true;
        break;
    case KILL_LINE_REAPED:
        reading->reaped = kill_of(line, EVIDENCE_ECHO);
        break;
    default:
        break;
    }
}

// Syslog repeats lines, and a part of a sum must count once.
/*@ requires parsed(*line) && readable(previous);
    assigns \nothing; */
static bool is_repeated(const struct kill_line *line, struct slice previous)
{
    return line->kind == KILL_LINE_MEM_INFO && slice_equals(cursor_rest(&line->rest), previous) &&
           !scan_has(line->log.text, SLICE("Node "));
}

/*@ assigns report->is_escaped, report->time; */
static void take_frame(struct kill_report *report, const struct log_line *log)
{
    report->is_escaped |= log->is_escaped;
    if (!report->time.has_uptime && !report->time.has_clock && !report->time.has_epoch)
        report->time = log->time;
}

/*@ requires parsed(*line) && usable(*context);
    assigns *reading; */
static void take_line(struct reading *reading, const struct kill_line *line,
                      const struct context *context)
{
    take_frame(&reading->report, &line->log);
    if (!kill_line_is_of_oom_report(line->kind)) {
        take_other_killer(reading, line);
        return;
    }
    take_cgroups(reading, line, context->cgroup);
    if (line->kind < KILL_LINE_SUMMARY)
        take_circumstances(reading, line, &context->columns);
    else
        take_outcome(reading, line);
}

/*@ requires parsed(*line) && usable(*context);
    assigns *context;
    ensures usable(*context); */
static void update_context(struct context *context, const struct kill_line *line)
{
    bool is_of_oomd = line->kind == KILL_LINE_OOMD || line->kind == KILL_LINE_OOMD_UNIT;
    context->previous_line = cursor_rest(&line->rest);
    if (is_of_oomd || has_better_cgroup(line, context->cgroup))
        context->cgroup = line->cgroup;
    if (line->kind == KILL_LINE_COLUMNS)
        oom_columns_parse(line->rest, &context->columns);
}

/*@ requires readable(report->text);
    assigns *task; */
static bool find_task(const struct kill_report *report, int32_t pid, struct oom_task *task)
{
    struct report_position position = {0};
    /*@ loop invariant position.offset <= report->text.size;
        loop invariant position.columns.count <= OOM_MAX_COLUMNS;
        loop assigns position, *task;
        loop variant report->text.size - position.offset; */
    while (kill_report_next_task(report, &position, task))
        if (task->pid == pid)
            return true;
    return false;
}

// The nearest size that a page can have, or 0 if none is near.
/*@ assigns \nothing; */
static uint64_t page_near(int64_t bytes, int64_t pages)
{
    /*@ loop invariant 0 < page <= 2 * MOST_PAGE_BYTES;
        loop assigns page;
        loop variant 2 * MOST_PAGE_BYTES - page; */
    for (int64_t page = USUAL_PAGE_BYTES; pages > 0 && page <= (int64_t)MOST_PAGE_BYTES; page *= 2)
        if (bytes / pages >= page * 3 / 4 && bytes / pages < page * 3 / 2)
            return (uint64_t)page;
    return 0;
}

// Page tables are whole pages, so their sizes rule out the large ones; that they allow one is only
// a hint.
/*@ assigns reading->report.page_bytes, reading->report.page_is_guessed; */
static void guess_page_size(struct reading *reading)
{
    uint64_t unit = reading->table_bits & (~reading->table_bits + 1);
    reading->report.page_is_guessed = unit == 0 || unit >= 16 * KIB;
    if (unit >= 64 * KIB && reading->table_sizes > 1)
        reading->report.page_bytes = 64 * KIB;
    else if (unit >= 16 * KIB && reading->table_sizes > 2)
        reading->report.page_bytes = 16 * KIB;
    else
        reading->report.page_bytes = USUAL_PAGE_BYTES;
}

// `row` is the victim's, in pages.
/*@ assigns reading->report.page_bytes, reading->report.page_is_guessed; */
static void work_out_page_size(struct reading *reading, const struct oom_task *row)
{
    uint64_t page_bytes = page_near((int64_t)(reading->totals.kb[OOM_FREE_BLOCK] * KIB), 1);
    if (page_bytes == 0)
        page_bytes = page_near(reading->report.first.virt_bytes, row->values[OOM_TASK_VIRT]);
    if (page_bytes == 0)
        guess_page_size(reading);
    else
        reading->report.page_bytes = page_bytes;
}

/*@ requires column < OOM_TASK_OTHER;
    assigns *bytes; */
static void fill_size(int64_t *bytes, const struct oom_task *row, enum oom_column column,
                      uint64_t page_bytes)
{
    if (*bytes < 0 && (row->present & BIT(column)))
        oom_pages_to_bytes(row->values[column], page_bytes, bytes);
}

/*@ assigns *kill; */
static void fill_from_row(struct logged_kill *kill, const struct oom_task *row, uint64_t page_bytes)
{
    if (kill->name.size == 0)
        kill->name = row->name;
    fill_size(&kill->rss_bytes, row, OOM_TASK_RSS, page_bytes);
    fill_size(&kill->anon_bytes, row, OOM_TASK_ANON, page_bytes);
    fill_size(&kill->swap_bytes, row, OOM_TASK_SWAP, page_bytes);
}

// The reaper's line may be for the report before. Its sizes are of what is left.
/*@ requires readable(report->text);
    assigns \nothing; */
static bool is_reaped_victim(const struct kill_report *report, int32_t pid)
{
    struct oom_task row;
    if (report->first.evidence == EVIDENCE_CHOSEN)
        return pid == report->first.pid;
    return report->first.evidence == EVIDENCE_NONE &&
           (report->task_count > 0 ? find_task(report, pid, &row) : !report->has_start);
}

/*@ requires readable(reading->report.text);
    assigns reading->report.first; */
static void settle_victim(struct reading *reading)
{
    if (reading->report.is_spared)
        reading->report.first = no_kill();
    else if (reading->reaped.pid > 0 && is_reaped_victim(&reading->report, reading->reaped.pid))
        reading->report.first = reading->reaped;
    if (reading->report.first.cgroup.size == 0)
        reading->report.first.cgroup = reading->victim_cgroup;
}

// In pages, and empty if there is none.
/*@ requires readable(reading->report.text);
    assigns \nothing; */
static struct oom_task victim_row(const struct reading *reading)
{
    int32_t pid = reading->report.first.pid;
    struct oom_task row;
    if (pid == 0 || !find_task(&reading->report, pid, &row))
        row = (struct oom_task){0};
    if (reading->victim_pages > 0) {
        row.values[OOM_TASK_RSS] = reading->victim_pages;
        row.present |= BIT(OOM_TASK_RSS);
    }
    return row;
}

/*@ assigns reading->report.memory_present, reading->report.memory_kb[0 .. OOM_MEMORY_COUNT - 1]; */
static void take_totals(struct reading *reading)
{
    // A copy, since the proof needs the input and the output in two objects.
    struct oom_totals totals = reading->totals;
    uint64_t page_kb = MIN(reading->report.page_bytes, MOST_PAGE_BYTES) / KIB;
    reading->report.memory_present = oom_totals_finish(&totals, page_kb, reading->report.memory_kb);
}

/*@ requires readable(reading->report.text);
    assigns *reading;
    ensures readable(reading->report.text); */
static void finish(struct reading *reading, uint64_t page_bytes)
{
    settle_victim(reading);
    struct oom_task row = victim_row(reading);
    reading->report.page_bytes = page_bytes;
    if (page_bytes == 0)
        work_out_page_size(reading, &row);
    fill_from_row(&reading->report.first, &row, reading->report.page_bytes);
    take_totals(reading);
}

struct kill_report kill_report_parse(struct slice text, uint64_t page_bytes)
{
    struct reading reading = {.report = {.limit_bytes = -1, .usage_bytes = -1, .first = no_kill()}};
    struct context context = {0};
    struct kill_line line;
    /*@ loop invariant usable(context) && offset <= text.size;
        loop assigns offset, line, reading, context;
        loop variant text.size - offset; */
    for (size_t offset = 0; next_line(text, &offset, &line);) {
        if (is_repeated(&line, context.previous_line))
            continue;
        take_line(&reading, &line, &context);
        update_context(&context, &line);
    }
    reading.report.text = text;
    reading.report.cgroup = context.cgroup;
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
    /*@ loop assigns position->offset, line, *out;
        loop variant report->text.size - position->offset; */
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
    /*@ loop invariant position->columns.count <= OOM_MAX_COLUMNS;
        loop invariant \at(position->offset, Pre) <= position->offset;
        loop assigns *position, line, *out;
        loop variant report->text.size - position->offset; */
    while (report->task_count > 0 && next_line(report->text, &position->offset, &line)) {
        if (line.kind == KILL_LINE_COLUMNS)
            oom_columns_parse(line.rest, &position->columns);
        else if (line.kind == KILL_LINE_TASK &&
                 oom_task_parse(line.rest, &position->columns, report->page_bytes, out))
            return true;
    }
    return false;
}
