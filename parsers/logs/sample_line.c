#include "parsers/logs/sample_line.h"

#include "parsers/logs/scan.h"

#define MOST_PREFIX_WORDS 8
#define MOST_DATE_WORDS 7
#define SIZE_FIGURES (BIT(ROW_VIRT) | BIT(ROW_RSS) | BIT(ROW_ANON) | BIT(ROW_PSS))

// Keys that are in one file only, and that people grep for.
static const struct {
    enum copied_file file;
    const char *keys;
} telling_keys[] = {
    {COPIED_STATUS, "Name Pid VmPeak VmSize VmHWM VmRSS RssAnon RssFile RssShmem VmData VmSwap"},
    {COPIED_MEMINFO, "MemTotal MemFree MemAvailable Buffers Cached SwapTotal SwapFree AnonPages "
                     "Shmem Slab SReclaimable SUnreclaim Committed_AS"},
};

static bool has_time(const struct log_time *time)
{
    return time->has_clock || time->has_epoch;
}

// /proc/7/status, as grep puts it before a line and head above a file.
static bool scan_path(struct cursor *c, int32_t *pid)
{
    struct cursor ahead = *c;
    int32_t found;
    scan_words(&ahead, SLICE("/proc/"));
    if (!scan_pid(&ahead, &found) ||
        !(scan_words(&ahead, SLICE("/status")) || scan_words(&ahead, SLICE("/smaps_rollup")) ||
          scan_words(&ahead, SLICE("/smaps"))))
        return false;
    *c = ahead;
    *pid = found;
    return true;
}

static bool scan_mapping(struct cursor c, uint64_t *address)
{
    uint64_t end;
    struct slice permissions;
    return cursor_hex(&c, address) && cursor_char(&c, '-') && cursor_hex(&c, &end) &&
           cursor_blanks(&c) && cursor_word(&c, &permissions) && permissions.size == 4 &&
           (permissions.data[3] == 'p' || permissions.data[3] == 's');
}

static bool is_key_byte(int byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           byte == '(' || byte == ')' || byte_is_digit((char)byte);
}

static bool scan_key(struct cursor *c, struct slice *key)
{
    struct cursor ahead = *c;
    char letter;
    if (!cursor_letter(&ahead, &letter))
        return false;
    while (is_key_byte(cursor_peek(&ahead)))
        cursor_skip(&ahead, 1);
    struct cursor found = {c->data, c->at, ahead.at};
    if (!cursor_char(&ahead, ':'))
        return false;
    *key = cursor_rest(&found);
    *c = ahead;
    return true;
}

// Nothing but a time may stand before it.
static bool find_key(struct cursor *c, struct sample_line *line)
{
    struct cursor ahead = *c;
    struct slice word;
    for (int words = 0; words < MOST_PREFIX_WORDS; words++) {
        struct cursor prefix = {c->data, c->at, ahead.at};
        if (scan_key(&ahead, &line->key)) {
            *c = ahead;
            return words == 0 || log_time_parse_line(prefix, &line->time);
        }
        if (!cursor_word(&ahead, &word) || !cursor_blanks(&ahead))
            break;
    }
    return false;
}

static bool is_amount(struct slice text, bool needs_unit)
{
    struct cursor c = cursor_of(text);
    uint64_t value;
    return cursor_kb(&c, &value) ||
           (!needs_unit && cursor_unsigned(&c, UINT64_MAX, &value) && cursor_at_end(&c));
}

static uint64_t hash_of(struct slice key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < key.size; i++)
        hash = hash * 131 + (unsigned char)key.data[i];
    return hash;
}

static bool take_mapping(struct sample_scanner *scanner, struct cursor text,
                         struct sample_line *line)
{
    uint64_t address;
    if (!scan_mapping(text, &address))
        return false;
    line->text = scan_trimmed(text);
    line->file = slice_ends_with(line->text, SLICE("[rollup]")) ? COPIED_ROLLUP : COPIED_SMAPS;
    line->begins_file = line->file == COPIED_ROLLUP || scanner->file != COPIED_SMAPS ||
                        address <= scanner->first_key;
    if (line->begins_file)
        scanner->first_key = address;
    return true;
}

static bool take_keyed(struct sample_scanner *scanner, struct cursor text, struct sample_line *line)
{
    if (!find_key(&text, line) ||
        scan_is_one_of(line->key, SLICE("date Date DATE time Time TIME "
                                        "timestamp Timestamp TIMESTAMP ts")))
        return false;
    line->text = scan_trimmed(text);
    line->file = scanner->file;
    bool is_telling = false;
    for (size_t i = 0; i < COUNT_OF(telling_keys) && !is_telling; i++)
        if ((is_telling = scan_is_one_of(line->key, slice_of(telling_keys[i].keys))))
            line->file = telling_keys[i].file;
    bool is_name = slice_equals(line->key, SLICE("Name"));
    bool is_pid = slice_equals(line->key, SLICE("Pid"));
    // Android names a mapping with that key too.
    if (is_name && scanner->file == COPIED_SMAPS && slice_starts_with(line->text, SLICE("[")))
        line->file = COPIED_SMAPS;
    if (line->file == COPIED_NONE || ((line->file == COPIED_MEMINFO || (is_telling && !is_name)) &&
                                      !is_amount(line->text, is_telling && !is_pid)))
        return false;
    cursor_blanks(&text);
    if (is_pid)
        scan_pid(&text, &line->pid);
    bool is_whole_file = line->file == COPIED_STATUS || line->file == COPIED_MEMINFO;
    line->begins_file = is_whole_file && (line->file != scanner->file || is_name ||
                                          hash_of(line->key) == scanner->first_key);
    if (line->begins_file)
        scanner->first_key = hash_of(line->key);
    return true;
}

static bool take_copied(struct sample_scanner *scanner, struct cursor text,
                        struct sample_line *line)
{
    int32_t pid = 0;
    bool is_title = scan_words(&text, SLICE("==> ")) || scan_words(&text, SLICE("+ cat ")) ||
                    scan_words(&text, SLICE("$ cat ")) || scan_words(&text, SLICE("# cat "));
    if (scan_path(&text, &pid) && (is_title || pid != scanner->named_pid)) {
        scanner->named_pid = pid;
        scanner->file = COPIED_NONE;
    }
    scan_words(&text, SLICE("/proc/meminfo"));
    cursor_char(&text, ':');
    if (!take_mapping(scanner, text, line) && !take_keyed(scanner, text, line))
        return false;
    if (line->begins_file && line->pid == 0)
        line->pid = scanner->named_pid;
    if (pid == 0)
        scanner->named_pid = 0;
    scanner->file = line->file;
    return true;
}

// "Linux 6.1.0 (host)  12/26/26  _x86_64_  (2 CPU)"
static bool take_day(struct cursor text, struct log_time *time)
{
    struct cursor before;
    struct cursor date;
    if (!scan_words(&text, SLICE("Linux ")) || !scan_has(text, SLICE(" CPU)")) ||
        !cursor_until(&text, ')', &before) || !cursor_until(&text, '_', &date))
        return false;
    *time = log_time_find(date);
    return true;
}

static bool take_row(struct sample_scanner *scanner, struct cursor text, struct sample_line *line)
{
    if (scanner->rows_are_threads)
        return false;
    return ((scanner->columns.figures & SIZE_FIGURES) &&
            table_row_parse(text, &scanner->columns, &line->row, &line->time)) ||
           table_lone_row_parse(text, &line->row);
}

// Its start time and CPU time could pass for a date. But no date has its numbers in columns.
static bool is_other_row(const struct sample_scanner *scanner, struct cursor text)
{
    struct process_row row;
    struct log_time time;
    struct cursor numbers = cursor_of(scan_trimmed(text));
    while (!cursor_at_end(&numbers) && !byte_is_digit((char)cursor_peek(&numbers)))
        cursor_skip(&numbers, 1);
    return scan_has(numbers, SLICE("    ")) ||
           (scanner->columns.count > MOST_DATE_WORDS &&
            table_row_parse(text, &scanner->columns, &row, &time));
}

static enum sample_line_kind kind_of(struct sample_scanner *scanner, struct cursor text,
                                     struct sample_line *line)
{
    if (take_row(scanner, text, line))
        return SAMPLE_LINE_ROW;
    struct cursor filled = text;
    cursor_blanks(&filled);
    if (top_memory_parse(filled, &line->memory))
        return SAMPLE_LINE_TOP_MEMORY;
    if (top_tasks_parse(filled, &line->task_count, &scanner->rows_are_threads))
        return SAMPLE_LINE_TOP_TASKS;
    if (top_clock_parse(filled, &line->time.clock_ns)) {
        line->time.has_clock = true;
        return SAMPLE_LINE_TOP_CLOCK;
    }
    if (table_columns_parse(text, &scanner->columns)) {
        scanner->rows_are_threads &= !scanner->columns.has_threads;
        return scanner->columns.figures & SIZE_FIGURES ? SAMPLE_LINE_HEADER : SAMPLE_LINE_OTHER;
    }
    if (take_copied(scanner, filled, line))
        return SAMPLE_LINE_COPIED;
    if (take_day(filled, &line->time))
        return SAMPLE_LINE_DAY;
    return !is_other_row(scanner, text) && log_time_parse_line(filled, &line->time) &&
                   has_time(&line->time)
               ? SAMPLE_LINE_TIME
               : SAMPLE_LINE_OTHER;
}

void sample_line_parse(struct sample_scanner *scanner, struct cursor text, struct sample_line *out)
{
    *out = (struct sample_line){0};
    out->kind = kind_of(scanner, text, out);
    if (out->kind != SAMPLE_LINE_COPIED && out->kind != SAMPLE_LINE_OTHER)
        scanner->file = COPIED_NONE;
}
