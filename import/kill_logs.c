#include "import/kill_logs.h"

#include "base/input_limits.h"
#include "base/quantity.h"
#include "import/dates.h"
#include "import/formats.h"
#include "import/listed.h"
#include "import/sample_stream.h"
#include "parsers/logs/kill_splitter.h"
#include "parsers/logs/pasted.h"
#include "parsers/logs/signatures.h"

#include <stdlib.h>

// How many lines after one of a report are parsed although they hold no clue. Between the lines
// that matter there may be a stack, a list for each CPU, and all that other programs log.
#define LINES_AFTER_PART 4096
#define LINES_AFTER_KILL 16

// To pass over the rest quickly, four bytes are looked up at every STRIDE, which no clue can slip
// between.
#define STRIDE (KILL_CLUE_LEAST_BYTES - sizeof(uint32_t) + 1)
#define CLUE_TABLE_BITS 15

// The kernel's reports and the other killers' may be mixed.
struct lane {
    struct kill_splitter splitter;
    struct buffer text;
};

struct search {
    struct import *import;
    struct kill_logs *logs;
    const struct import_file *file;
    struct lane lanes[2];
    size_t lines_to_parse;
    size_t reports;
    size_t cut_reports;
    size_t hints; // lines that speak of a kill
    bool has_panic;
    bool has_long_report;
    bool has_late_table;
    const struct table_columns *columns; // of a log that has tables; else NULL
    struct buffer clean;
    bool is_wrapped;                       // `clean` holds the start of a line
    uint8_t clue_at[1 << CLUE_TABLE_BITS]; // for a hash, a bit for each offset in a clue
};

static uint32_t hash_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word * 0x9e3779b1U >> (32 - CLUE_TABLE_BITS);
}

static void index_clues(struct search *search)
{
    for (size_t i = 0; i < kill_line_clue_count; i++)
        for (size_t offset = 0; offset < STRIDE; offset++)
            search->clue_at[hash_at(kill_line_clues[i] + offset)] |= (uint8_t)BIT(offset);
}

static bool is_clue_near(struct slice text, size_t at, unsigned offsets)
{
    for (size_t offset = 0; offset < STRIDE && offset <= at; offset++) {
        struct slice rest = {text.data + at - offset, text.size - at + offset};
        for (size_t i = 0; (offsets & BIT(offset)) && i < kill_line_clue_count; i++)
            if (rest.data[0] == kill_line_clues[i][0] &&
                slice_starts_with(rest, slice_of(kill_line_clues[i])))
                return true;
    }
    return false;
}

// Where the first line with a clue starts, else the size of the text.
static size_t find_clue(const struct search *search, struct slice text)
{
    for (size_t at = 0; at + sizeof(uint32_t) <= text.size; at += STRIDE) {
        unsigned offsets = search->clue_at[hash_at(text.data + at)];
        if (offsets && is_clue_near(text, at, offsets)) {
            const char *end = memrchr(text.data, '\n', at);
            return end ? (size_t)(end - text.data) + 1 : 0;
        }
    }
    return text.size;
}

static void learn_page_size(struct kill_logs *logs, const struct kill_report *report)
{
    if (report->task_count == 0 && !(report->memory_present & BIT(OOM_FREE)))
        return;
    if (!logs->needs_page_size || (logs->page_is_guessed && !report->page_is_guessed)) {
        logs->page_bytes = report->page_bytes;
        logs->page_is_guessed = report->page_is_guessed;
    }
    logs->needs_page_size = true;
}

static int keep(struct search *search, struct slice text)
{
    struct kill_logs *logs = search->logs;
    struct kill_report report = kill_report_parse(text, 0);
    const struct logged_kill *kill = &report.first;
    bool has_victim = kill->evidence != EVIDENCE_NONE;
    // Mem-Info alone also follows an allocation that merely failed.
    if (!has_victim && !report.has_start && report.task_count == 0 && report.limit_bytes < 0)
        return 0;
    if (logs->reports.count == LIMIT_KILL_REPORTS)
        return failure_set(search->import->reading->failure, -E2BIG,
                           "%s: there are more than the limit of %d reports of kills",
                           search->file->name.data, LIMIT_KILL_REPORTS);
    if (logs->reports.count == 0)
        logs->first_name = search->file->input->name;
    search->reports++;
    search->cut_reports += !has_victim && !report.is_spared;
    learn_page_size(logs, &report);
    const struct log_time *time =
        kill->time.has_uptime || kill->time.has_epoch || kill->time.day > 0 ? &kill->time
                                                                            : &report.time;
    struct kept_report kept = {
        .text = logs->spool.files.count,
        .log = logs->log_count,
        .killer = report.killer,
        .evidence = kill->evidence,
        .pid = has_victim ? kill->pid : report.asker_pid,
        .name_hash = listed_name_hash(kill->name),
        .virt_bytes = kill->virt_bytes,
        .detail = report.task_count + (size_t)__builtin_popcount(report.memory_present) +
                  report.has_start + (report.cgroup.size > 0) + (report.limit_bytes >= 0),
        .has_uptime = time->has_uptime,
        .uptime_ns = time->uptime_ns,
        .date_ns = date_of(time, search->file->date_s),
    };
    int result = spool_add(&logs->spool, SLICE(""), &(struct member){.path = SLICE("report")});
    if (result == 0)
        result = spool_append(&logs->spool, text);
    return result < 0 ? result : LIST_PUSH(&logs->reports, kept);
}

static int end_report(struct search *search, struct lane *lane)
{
    int result = lane->text.size > 0 ? keep(search, buffer_slice(&lane->text)) : 0;
    lane->text.size = 0;
    return result;
}

// A command line may hold any words, as that of a grep for kills does.
static bool is_table_row(const struct search *search, struct cursor text)
{
    struct process_row row;
    struct log_time time;
    return search->columns && (table_lone_row_parse(text, &row) ||
                               table_row_parse(text, search->columns, &row, &time));
}

static int take_line(struct search *search, struct cursor text)
{
    struct kill_line line;
    search->hints += kill_line_is_hinted(text) && !is_table_row(search, text);
    if (!kill_line_parse(text, &line))
        return 0;
    if (line.log.origin != ORIGIN_KERNEL && is_table_row(search, text))
        return 0;
    search->has_panic |= line.kind == KILL_LINE_PANIC;
    struct lane *lane = &search->lanes[kill_line_is_of_oom_report(line.kind)];
    enum line_role role = kill_splitter_place(&lane->splitter, &line);
    if (role == LINE_IGNORED)
        return 0;
    bool is_unfinished = search->lanes[true].splitter.is_open &&
                         search->lanes[true].splitter.reached < KILL_LINE_KILLED;
    search->lines_to_parse = is_unfinished ? LINES_AFTER_PART : LINES_AFTER_KILL;
    int result = role == LINE_BEGINS ? end_report(search, lane) : 0;
    // Half of the room is for what comes after the table.
    size_t room = (size_t)LIMIT_KILL_REPORT_BYTES / (line.kind < KILL_LINE_SUMMARY ? 2 : 1);
    bool fits = lane->text.size + cursor_left(&text) < room;
    search->has_long_report |= !fits;
    if (result < 0 || !fits)
        return result;
    result = buffer_append(&lane->text, cursor_rest(&text));
    return result < 0 ? result : buffer_append(&lane->text, SLICE("\n"));
}

// A line that was wrapped before its victim's name is joined with the next.
static int take_pasted_line(struct search *search, struct slice pasted)
{
    struct buffer *clean = &search->clean;
    bool was_wrapped = search->is_wrapped;
    pasted.size = MIN(pasted.size, LIMIT_LOG_LINE_BYTES);
    if (was_wrapped)
        pasted = pasted_line_unquote(pasted);
    else
        clean->size = 0;
    int result = buffer_reserve(clean, pasted.size + 1);
    if (result < 0)
        return result;
    if (was_wrapped)
        clean->data[clean->size++] = ' ';
    clean->size += pasted_line_clean(pasted, clean->data + clean->size);
    search->is_wrapped = !was_wrapped && pasted_line_is_wrapped(buffer_slice(clean));
    search->lines_to_parse += search->is_wrapped;
    struct cursor lines = cursor_of(search->is_wrapped ? SLICE("") : buffer_slice(clean));
    for (struct cursor line; result == 0 && cursor_line(&lines, &line);)
        result = take_line(search, line);
    return result;
}

static int take_lines(struct search *search, struct slice text)
{
    struct cursor lines = cursor_of(text);
    int result = 0;
    while (result == 0) {
        struct cursor line;
        if (search->lines_to_parse == 0)
            cursor_skip(&lines, find_clue(search, cursor_rest(&lines)));
        else
            search->lines_to_parse--;
        if (cursor_at_end(&lines)) {
            search->lines_to_parse += search->lines_to_parse > 0;
            break;
        }
        cursor_line(&lines, &line);
        result = take_pasted_line(search, cursor_rest(&line));
    }
    return result;
}

// A format is told by the start of a file, and a whole dmesg may come before the first table.
static bool has_table_header(struct slice text)
{
    struct cursor rest = cursor_of(text);
    for (const char *word; (word = memmem(text.data + rest.at, cursor_left(&rest), "PID ", 4));) {
        const char *end = memrchr(text.data, '\n', (size_t)(word - text.data));
        struct cursor line;
        rest = cursor_at(text, end ? (size_t)(end - text.data) + 1 : 0);
        if (cursor_line(&rest, &line) && sample_log_is_header(cursor_rest(&line)))
            return true;
    }
    return false;
}

// What comes before damage is of use, and the damage is told after it has been played.
static int search_file(struct search *search, struct import_file *file)
{
    struct line_reader reader = {.file = file};
    struct slice lines;
    int result = 0;
    int damage = 0;
    bool wants_tables =
        !search->columns && !file->is_member && !is_bug_report(import_file_head(file));
    while (result == 0 && (damage = line_reader_next(&reader, &lines)) == 0 && lines.size > 0) {
        result = take_lines(search, lines);
        if (wants_tables && !search->has_late_table)
            search->has_late_table = has_table_header(lines);
    }
    buffer_done(&reader.joined);
    for (size_t i = 0; i < COUNT_OF(search->lanes) && result == 0; i++)
        result = end_report(search, &search->lanes[i]);
    if (search->columns && (damage == ERROR_CUT || damage == -EBADMSG) && search->reports == 0)
        return result; // the reader of its tables meets it too
    damage = import_file_explain(search->import, file, damage);
    if (damage != -EBADMSG || (search->reports == 0 && !file->is_member))
        return result < 0 ? result : damage;
    search->import->damage = damage;
    return result;
}

static int tell_outcome(const struct search *search)
{
    const struct import_file *file = search->file;
    const struct read_context *reading = search->import->reading;
    if (search->cut_reports > 0)
        read_context_warn(reading,
                          "%s: %zu of its OOM reports %s cut off before naming a victim; look "
                          "further on in the log for \"Killed process\"",
                          file->name.data, search->cut_reports,
                          search->cut_reports == 1 ? "is" : "are");
    if (search->has_long_report)
        read_context_warn(reading,
                          "%s: a report is too long for the limit of %s, and some of its lines "
                          "are left out",
                          file->name.data, quantity_format_size(LIMIT_KILL_REPORT_BYTES).text);
    if (search->has_late_table)
        read_context_warn(reading,
                          "%s: its tables of processes are not read, since none has a row in its "
                          "first %s; give them as a file of their own",
                          file->name.data, quantity_format_size(IMPORT_HEAD_BYTES).text);
    if (search->has_panic)
        read_context_warn(reading, "%s: the kernel panicked for want of memory", file->name.data);
    if (search->hints > 0 && search->reports == 0)
        read_context_warn(reading,
                          "%s: %zu of its lines speak%s of a kill, but cannot be read as the "
                          "killer's own; give the kernel's log, as 'journalctl -k' prints it",
                          file->name.data, search->hints, search->hints == 1 ? "s" : "");
    if (search->columns)
        return 0;
    bool is_log = search->reports > 0 || looks_like_log(import_file_head(file));
    search->logs->has_log |= is_log;
    if (search->reports > 0 || file->is_member)
        return 0;
    if (!is_log)
        return import_refuse_unknown(search->import, file);
    read_context_warn(
        reading,
        "%s was read as a log, and tells of no kill by the kernel's OOM killer, lmkd, "
        "earlyoom or systemd-oomd",
        file->name.data);
    return 0;
}

int kill_log_search(struct import *import, struct import_file *file,
                    const struct table_columns *columns)
{
    if (!import->kill_logs && (import->kill_logs = calloc(1, sizeof *import->kill_logs)))
        import->kill_logs->spool = SPOOL_INIT(import->reading->failure);
    struct search *search = import->kill_logs ? calloc(1, sizeof *search) : NULL;
    if (!search)
        return -ENOMEM;
    search->import = import;
    search->logs = import->kill_logs;
    search->file = file;
    search->columns = columns;
    search->lines_to_parse = LINES_AFTER_PART; // it may start inside a table
    search->logs->log_count++;
    search->logs->has_bare_log |= !file->is_member && !columns;
    index_clues(search);
    int result = search_file(search, file);
    if (result == 0)
        result = tell_outcome(search);
    for (size_t i = 0; i < COUNT_OF(search->lanes); i++)
        buffer_done(&search->lanes[i].text);
    buffer_done(&search->clean);
    free(search);
    return result;
}

int kill_log_open(struct import *import, struct import_file **file, struct import_stream **out)
{
    (void)out;
    return kill_log_search(import, *file, NULL);
}

void kill_logs_free(struct kill_logs *logs)
{
    if (!logs)
        return;
    spool_done(&logs->spool);
    free(logs->reports.items);
    free(logs);
}
