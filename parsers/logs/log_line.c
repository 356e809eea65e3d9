#include "parsers/logs/log_line.h"

#include "parsers/logs/scan.h"

#define KERNEL_PRIORITIES 8 // facility 0, which no program can write with
#define MOST_US (BIT(62) / NS_PER_US - 1)

// PRI,SEQ,MICROSECONDS,FLAG[,more];TEXT
static bool open_kmsg(struct cursor line, struct log_line *out)
{
    uint64_t priority;
    uint64_t sequence;
    uint64_t us;
    struct cursor flags;
    if (!cursor_unsigned(&line, UINT16_MAX, &priority) || !cursor_char(&line, ',') ||
        !cursor_unsigned(&line, UINT64_MAX, &sequence) || !cursor_char(&line, ',') ||
        !cursor_unsigned(&line, MOST_US, &us) || !cursor_until(&line, ';', &flags))
        return false;
    *out = (struct log_line){
        .text = line,
        .is_record = true,
        .is_escaped = true,
        .sequence = sequence,
        .origin = priority < KERNEL_PRIORITIES ? ORIGIN_KERNEL : ORIGIN_PROGRAM,
        .time = {.has_uptime = true, .uptime_ns = us * NS_PER_US},
    };
    return true;
}

// The text of a member that is a string, with its escapes. Inside a string a quote has a
// backslash, so no value can pass for a key.
static bool journal_member(struct cursor line, const char *quoted_key, struct cursor *value)
{
    struct cursor before;
    if (!scan_past(&line, slice_of(quoted_key), &before))
        return false;
    cursor_blanks(&line);
    if (!cursor_char(&line, ':'))
        return false;
    cursor_blanks(&line);
    if (!cursor_char(&line, '"'))
        return false;
    *value = line;
    while (!cursor_at_end(&line) && cursor_peek(&line) != '"') {
        cursor_char(&line, '\\');
        cursor_skip(&line, 1);
    }
    value->end = line.at;
    return true;
}

static bool journal_time(struct cursor line, const char *quoted_key, uint64_t *ns)
{
    struct cursor value;
    uint64_t us;
    if (!journal_member(line, quoted_key, &value) || !cursor_unsigned(&value, MOST_US, &us))
        return false;
    *ns = us * NS_PER_US;
    return true;
}

static bool open_journal(struct cursor line, struct log_line *out)
{
    struct log_line record = {.is_record = true};
    struct cursor transport;
    if (cursor_peek(&line) != '{' || !journal_member(line, "\"MESSAGE\"", &record.text))
        return false;
    record.time.has_epoch = journal_time(line, "\"__REALTIME_TIMESTAMP\"", &record.time.epoch_ns);
    record.time.has_uptime =
        journal_time(line, "\"_SOURCE_MONOTONIC_TIMESTAMP\"", &record.time.uptime_ns) ||
        journal_time(line, "\"__MONOTONIC_TIMESTAMP\"", &record.time.uptime_ns);
    if (journal_member(line, "\"_TRANSPORT\"", &transport))
        record.origin = scan_words(&transport, SLICE("kernel")) ? ORIGIN_KERNEL : ORIGIN_PROGRAM;
    *out = record;
    return true;
}

// journalctl's export, verbose and json-pretty forms, and dmesg --json, have a field on each line.
static bool open_field(struct cursor line, struct log_line *out)
{
    struct cursor text = line;
    if (!scan_words(&text, SLICE("MESSAGE=")) &&
        !(cursor_peek(&line) == '"' &&
          (journal_member(line, "\"MESSAGE\"", &text) || journal_member(line, "\"msg\"", &text))))
        return false;
    *out = (struct log_line){.text = text};
    return true;
}

struct log_line log_line_open(struct cursor line)
{
    cursor_literal(&line, SLICE("\xef\xbb\xbf"));
    cursor_blanks(&line);
    struct log_line opened = {.text = line};
    if (!open_kmsg(line, &opened) && !open_journal(line, &opened))
        open_field(line, &opened);
    return opened;
}

// As in "sshd[812]: ".
static bool has_program_tag(struct cursor prefix)
{
    int32_t pid;
    for (struct cursor tag; cursor_until(&prefix, '[', &tag);)
        if (!cursor_at_end(&tag) && !cursor_last_char(&tag, ' ') && !cursor_last_char(&tag, ']') &&
            scan_pid(&prefix, &pid) && scan_words(&prefix, SLICE("]: ")))
            return true;
    return false;
}

void log_line_read_prefix(struct log_line *line, size_t message_at)
{
    if (line->is_record)
        return;
    struct cursor prefix = {line->text.data, line->text.at, message_at};
    line->time = log_time_find(prefix);
    bool says_kernel = scan_has(prefix, SLICE("kernel:")) || scan_has(prefix, SLICE("kernel["));
    if (!says_kernel && (has_program_tag(prefix) || scan_has(prefix, SLICE(" sudo:"))))
        line->origin = ORIGIN_PROGRAM;
    else if (says_kernel || line->time.has_uptime)
        line->origin = ORIGIN_KERNEL;
}

size_t log_unescape(struct slice escaped, char *text, size_t capacity)
{
    struct cursor rest = cursor_of(escaped);
    size_t size = 0;
    while (size < capacity && !cursor_at_end(&rest)) {
        struct cursor ahead = rest;
        struct cursor digits;
        uint64_t byte;
        if (scan_words(&ahead, SLICE("\\x")) && cursor_take(&ahead, 2, &digits) &&
            cursor_hex(&digits, &byte) && cursor_at_end(&digits)) {
            rest = ahead;
        } else {
            byte = (uint64_t)cursor_peek(&rest);
            cursor_skip(&rest, 1);
        }
        text[size++] = (char)byte;
    }
    return size;
}
