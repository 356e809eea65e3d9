#include "parsers/logs/sample_line.h"

#include "parsers/logs/scan.h"

#define MOST_PREFIX_WORDS 8
#define MOST_DATE_WORDS 7
#define SIZE_FIGURES (BIT(ROW_VIRT) | BIT(ROW_RSS) | BIT(ROW_ANON) | BIT(ROW_PSS))

// Keys that are in one file only, and that people grep for.
#define STATUS_KEYS "Name Pid VmPeak VmSize VmHWM VmRSS RssAnon RssFile RssShmem VmData VmSwap"
#define MEMINFO_KEYS                                                                               \
    "MemTotal MemFree MemAvailable Buffers Cached SwapTotal SwapFree AnonPages Shmem Slab "        \
    "SReclaimable SUnreclaim Committed_AS"

#define TIME_KEYS "date Date DATE time Time TIME timestamp Timestamp TIMESTAMP ts"

/*@ requires sound(*c);
    assigns c->at;
    ensures sound(*c); */
static bool scan_file_name(struct cursor *c)
{
    return scan_words(c, SLICE("/status")) || scan_words(c, SLICE("/smaps_rollup")) ||
           scan_words(c, SLICE("/smaps"));
}

// /proc/7/status, as grep puts it before a line and head above a file.
/*@ requires sound(*c);
    assigns c->at, *pid;
    ensures sound(*c); */
static bool scan_path(struct cursor *c, int32_t *pid)
{
    struct cursor ahead = *c;
    int32_t found;
    scan_words(&ahead, SLICE("/proc/"));
    if (!scan_pid(&ahead, &found) || !scan_file_name(&ahead))
        return false;
    c->at = ahead.at;
    *pid = found;
    return true;
}

/*@ requires sound(c);
    assigns \nothing; */
static bool starts_with_permissions(struct cursor c)
{
    struct slice word;
    return cursor_word(&c, &word) && word.size == 4 && (word.data[3] == 'p' || word.data[3] == 's');
}

/*@ requires sound(c);
    assigns *address; */
static bool scan_mapping(struct cursor c, uint64_t *address)
{
    uint64_t end;
    return cursor_hex(&c, address) && cursor_char(&c, '-') && cursor_hex(&c, &end) &&
           cursor_blanks(&c) && starts_with_permissions(c);
}

/*@ assigns \nothing; */
static bool is_key_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           byte == '(' || byte == ')' || byte_is_digit(byte);
}

/*@ requires sound(*c);
    assigns c->at, *key;
    ensures advanced(\old(*c), *c) && (\result ==> readable(*key)); */
static bool scan_key(struct cursor *c, struct slice *key)
{
    struct cursor ahead = *c;
    char letter;
    if (!cursor_letter(&ahead, &letter))
        return false;
    /*@ loop invariant advanced(*c, ahead);
        loop assigns ahead.at;
        loop variant ahead.end - ahead.at; */
    while (ahead.at < ahead.end && is_key_byte(ahead.data[ahead.at]))
        ahead.at++;
    struct cursor found = {c->data, c->at, ahead.at};
    if (!cursor_char(&ahead, ':'))
        return false;
    *key = cursor_rest(&found);
    c->at = ahead.at;
    return true;
}

// Nothing but a time may stand before it.
/*@ requires sound(*c);
    assigns c->at, *key, *time;
    ensures sound(*c) && (\result ==> readable(*key)); */
static bool find_key(struct cursor *c, struct slice *key, struct log_time *time)
{
    size_t start = c->at;
    struct slice word;
    /*@ loop invariant advanced(\at(*c, Pre), *c);
        loop assigns words, c->at, *key, word;
        loop variant MOST_PREFIX_WORDS - words; */
    for (int words = 0; words < MOST_PREFIX_WORDS; words++) {
        struct cursor prefix = {c->data, start, c->at};
        if (scan_key(c, key))
            return words == 0 || log_time_parse_line(prefix, time);
        if (!cursor_word(c, &word) || !cursor_blanks(c))
            break;
    }
    return false;
}

/*@ requires readable(text);
    assigns \nothing; */
static bool is_amount(struct slice text, bool needs_unit)
{
    struct cursor c = cursor_of(text);
    uint64_t value;
    return cursor_kb(&c, &value) ||
           (!needs_unit && cursor_unsigned(&c, UINT64_MAX, &value) && cursor_at_end(&c));
}

/*@ requires readable(key);
    assigns \nothing; */
static uint64_t hash_of(struct slice key)
{
    uint64_t hash = 0;
    /*@ loop invariant i <= key.size;
        loop assigns i, hash;
        loop variant key.size - i; */
    for (size_t i = 0; i < key.size; i++)
        hash = hash * 131 + (unsigned char)key.data[i];
    return hash;
}

/*@ requires sound(text);
    assigns scanner->first_key, *line; */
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

/*@ requires readable(key);
    assigns \nothing; */
static enum copied_file file_told_by(struct slice key)
{
    if (scan_is_one_of(key, SLICE(STATUS_KEYS)))
        return COPIED_STATUS;
    return scan_is_one_of(key, SLICE(MEMINFO_KEYS)) ? COPIED_MEMINFO : COPIED_NONE;
}

// COPIED_NONE if the line belongs to no file.
/*@ requires readable(key) && readable(value);
    assigns \nothing; */
static enum copied_file file_of(struct slice key, struct slice value, enum copied_file open_file)
{
    enum copied_file told = file_told_by(key);
    if (told == COPIED_NONE)
        return open_file != COPIED_MEMINFO || is_amount(value, false) ? open_file : COPIED_NONE;
    if (!slice_equals(key, SLICE("Name")))
        return is_amount(value, !slice_equals(key, SLICE("Pid"))) ? told : COPIED_NONE;
    // Android names a mapping with that key too.
    return open_file == COPIED_SMAPS && slice_starts_with(value, SLICE("[")) ? COPIED_SMAPS : told;
}

/*@ requires readable(key);
    assigns scanner->first_key; */
static bool begin_file(struct sample_scanner *scanner, enum copied_file file, struct slice key)
{
    if (file != COPIED_STATUS && file != COPIED_MEMINFO)
        return false;
    uint64_t hash = hash_of(key);
    if (file == scanner->file && hash != scanner->first_key && !slice_equals(key, SLICE("Name")))
        return false;
    scanner->first_key = hash;
    return true;
}

/*@ requires readable(key) && sound(text);
    assigns scanner->first_key, *line; */
static bool take_key_and_value(struct sample_scanner *scanner, struct slice key, struct cursor text,
                               struct sample_line *line)
{
    struct slice value = scan_trimmed(text);
    enum copied_file file = file_of(key, value, scanner->file);
    if (file == COPIED_NONE)
        return false;
    cursor_blanks(&text);
    if (slice_equals(key, SLICE("Pid")))
        scan_pid(&text, &line->pid);
    line->begins_file = begin_file(scanner, file, key);
    line->file = file;
    line->key = key;
    line->text = value;
    return true;
}

/*@ requires sound(text);
    assigns scanner->first_key, *line; */
static bool take_keyed(struct sample_scanner *scanner, struct cursor text, struct sample_line *line)
{
    struct slice key;
    return find_key(&text, &key, &line->time) && !scan_is_one_of(key, SLICE(TIME_KEYS)) &&
           take_key_and_value(scanner, key, text, line);
}

// What head, or a shell, puts before the path of a file that follows.
/*@ requires sound(*c);
    assigns c->at;
    ensures sound(*c); */
static bool scan_title(struct cursor *c)
{
    return scan_words(c, SLICE("==> ")) || scan_words(c, SLICE("+ cat ")) ||
           scan_words(c, SLICE("$ cat ")) || scan_words(c, SLICE("# cat "));
}

// Gives the pid in the path, or 0.
/*@ requires sound(*c);
    assigns c->at, scanner->named_pid, scanner->file;
    ensures sound(*c); */
static int32_t take_path(struct sample_scanner *scanner, struct cursor *c)
{
    int32_t pid = 0;
    bool is_title = scan_title(c);
    if (scan_path(c, &pid) && (is_title || pid != scanner->named_pid)) {
        scanner->named_pid = pid;
        scanner->file = COPIED_NONE;
    }
    scan_words(c, SLICE("/proc/meminfo"));
    cursor_char(c, ':');
    return pid;
}

/*@ requires sound(text);
    assigns *scanner, *line; */
static bool take_copied(struct sample_scanner *scanner, struct cursor text,
                        struct sample_line *line)
{
    int32_t pid = take_path(scanner, &text);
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
/*@ requires sound(text);
    assigns *time; */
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

/*@ requires sound(text);
    assigns *line; */
static bool take_row(const struct sample_scanner *scanner, struct cursor text,
                     struct sample_line *line)
{
    if (scanner->rows_are_threads)
        return false;
    return ((scanner->columns.figures & SIZE_FIGURES) &&
            table_row_parse(text, &scanner->columns, &line->row, &line->time)) ||
           table_lone_row_parse(text, &line->row);
}

/*@ requires sound(text);
    assigns \nothing; */
static bool has_numbers_in_columns(struct cursor text)
{
    struct cursor numbers = cursor_of(scan_trimmed(text));
    /*@ loop invariant numbers.at <= numbers.end;
        loop assigns numbers.at;
        loop variant numbers.end - numbers.at; */
    while (numbers.at < numbers.end && !byte_is_digit(numbers.data[numbers.at]))
        numbers.at++;
    return scan_has(numbers, SLICE("    "));
}

// Its start time and CPU time could pass for a date. But no date has its numbers in columns.
/*@ requires sound(text);
    assigns \nothing; */
static bool is_other_row(const struct table_columns *columns, struct cursor text)
{
    struct process_row row;
    struct log_time time;
    return has_numbers_in_columns(text) ||
           (columns->count > MOST_DATE_WORDS && table_row_parse(text, columns, &row, &time));
}

/*@ requires sound(text);
    assigns *time; */
static bool take_time(struct cursor text, struct log_time *time)
{
    return log_time_parse_line(text, time) && (time->has_clock || time->has_epoch);
}

/*@ requires sound(text);
    assigns *rows_are_threads, *line; */
static enum sample_line_kind take_summary(struct cursor text, bool *rows_are_threads,
                                          struct sample_line *line)
{
    if (top_memory_parse(text, &line->memory))
        return SAMPLE_LINE_TOP_MEMORY;
    if (top_tasks_parse(text, &line->task_count, rows_are_threads))
        return SAMPLE_LINE_TOP_TASKS;
    if (!top_clock_parse(text, &line->time.clock_ns))
        return SAMPLE_LINE_OTHER;
    line->time.has_clock = true;
    return SAMPLE_LINE_TOP_CLOCK;
}

/*@ requires sound(text);
    assigns *scanner; */
static bool take_header(struct sample_scanner *scanner, struct cursor text)
{
    if (!table_columns_parse(text, &scanner->columns))
        return false;
    if (scanner->columns.has_threads)
        scanner->rows_are_threads = false;
    return true;
}

/*@ requires sound(text);
    assigns *scanner, *line; */
static enum sample_line_kind kind_of(struct sample_scanner *scanner, struct cursor text,
                                     struct sample_line *line)
{
    if (take_row(scanner, text, line))
        return SAMPLE_LINE_ROW;
    struct cursor filled = text;
    cursor_blanks(&filled);
    enum sample_line_kind kind = take_summary(filled, &scanner->rows_are_threads, line);
    if (kind != SAMPLE_LINE_OTHER)
        return kind;
    if (take_header(scanner, text))
        return scanner->columns.figures & SIZE_FIGURES ? SAMPLE_LINE_HEADER : SAMPLE_LINE_OTHER;
    if (take_copied(scanner, filled, line))
        return SAMPLE_LINE_COPIED;
    if (take_day(filled, &line->time))
        return SAMPLE_LINE_DAY;
    if (is_other_row(&scanner->columns, text) || !take_time(filled, &line->time))
        return SAMPLE_LINE_OTHER;
    return SAMPLE_LINE_TIME;
}

void sample_line_parse(struct sample_scanner *scanner, struct cursor text, struct sample_line *out)
{
    *out = (struct sample_line){0};
    enum sample_line_kind kind = kind_of(scanner, text, out);
    out->kind = kind;
    if (kind != SAMPLE_LINE_COPIED && kind != SAMPLE_LINE_OTHER)
        scanner->file = COPIED_NONE;
}
