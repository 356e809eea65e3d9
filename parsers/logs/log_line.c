#include "parsers/logs/log_line.h"

#include "parsers/logs/scan.h"

#define KERNEL_PRIORITIES 8 // facility 0, which no program can write with
#define MOST_US (BIT(62) / NS_PER_US - 1)

// PRI,SEQ,MICROSECONDS,FLAG[,more];TEXT
/*@ requires sound(line);
    assigns *out;
    ensures \result ==> within(out->text, line); */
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

// Up to the quote that closes a string.
/*@ requires sound(c);
    assigns \nothing;
    ensures within(\result, c); */
static struct cursor string_at(struct cursor c)
{
    size_t start = c.at;
    /*@ loop invariant start <= c.at <= c.end;
        loop assigns c.at;
        loop variant c.end - c.at; */
    while (!cursor_at_end(&c) && cursor_peek(&c) != '"') {
        cursor_char(&c, '\\');
        cursor_skip(&c, 1);
    }
    return (struct cursor){c.data, start, c.at};
}

// The text of a member that is a string, with its escapes. Inside a string a quote has a
// backslash, so no value can pass for a key.
/*@ requires sound(line) && readable(quoted_key);
    assigns *value;
    ensures \result ==> within(*value, line); */
static bool journal_member(struct cursor line, struct slice quoted_key, struct cursor *value)
{
    struct cursor before;
    if (!scan_past(&line, quoted_key, &before))
        return false;
    cursor_blanks(&line);
    if (!cursor_char(&line, ':'))
        return false;
    cursor_blanks(&line);
    if (!cursor_char(&line, '"'))
        return false;
    *value = string_at(line);
    return true;
}

/*@ requires sound(line) && readable(quoted_key);
    assigns *ns; */
static bool journal_time(struct cursor line, struct slice quoted_key, uint64_t *ns)
{
    struct cursor value;
    uint64_t us;
    if (!journal_member(line, quoted_key, &value) || !cursor_unsigned(&value, MOST_US, &us))
        return false;
    *ns = us * NS_PER_US;
    return true;
}

/*@ requires sound(line);
    assigns \nothing; */
static struct log_time journal_times(struct cursor line)
{
    struct log_time time = {0};
    time.has_epoch = journal_time(line, SLICE("\"__REALTIME_TIMESTAMP\""), &time.epoch_ns);
    time.has_uptime =
        journal_time(line, SLICE("\"_SOURCE_MONOTONIC_TIMESTAMP\""), &time.uptime_ns) ||
        journal_time(line, SLICE("\"__MONOTONIC_TIMESTAMP\""), &time.uptime_ns);
    return time;
}

/*@ requires sound(line);
    assigns \nothing; */
static enum log_origin journal_origin(struct cursor line)
{
    struct cursor transport;
    if (!journal_member(line, SLICE("\"_TRANSPORT\""), &transport))
        return ORIGIN_UNKNOWN;
    return scan_words(&transport, SLICE("kernel")) ? ORIGIN_KERNEL : ORIGIN_PROGRAM;
}

/*@ requires sound(line);
    assigns *out;
    ensures \result ==> within(out->text, line); */
static bool open_journal(struct cursor line, struct log_line *out)
{
    struct cursor text;
    if (cursor_peek(&line) != '{' || !journal_member(line, SLICE("\"MESSAGE\""), &text))
        return false;
    *out = (struct log_line){
        .text = text,
        .is_record = true,
        .origin = journal_origin(line),
        .time = journal_times(line),
    };
    return true;
}

// journalctl's export, verbose and json-pretty forms, and dmesg --json, have a field on each line.
// Gives the message if the line is that field, else the whole line.
/*@ requires sound(line);
    assigns \nothing;
    ensures within(\result, line); */
static struct cursor open_field(struct cursor line)
{
    struct cursor text;
    if (cursor_peek(&line) != '"')
        cursor_literal(&line, SLICE("MESSAGE="));
    else if (journal_member(line, SLICE("\"MESSAGE\""), &text) ||
             journal_member(line, SLICE("\"msg\""), &text))
        return text;
    return line;
}

struct log_line log_line_open(struct cursor line)
{
    cursor_literal(&line, SLICE("\xef\xbb\xbf"));
    cursor_blanks(&line);
    struct log_line opened;
    if (!open_kmsg(line, &opened) && !open_journal(line, &opened))
        opened = (struct log_line){.text = open_field(line)};
    return opened;
}

/*@ requires sound(tag);
    assigns \nothing; */
static bool ends_like_name(struct cursor tag)
{
    return !cursor_at_end(&tag) && !cursor_last_char(&tag, ' ') && !cursor_last_char(&tag, ']');
}

// As in "sshd[812]: ".
/*@ requires sound(prefix);
    assigns \nothing; */
static bool has_program_tag(struct cursor prefix)
{
    int32_t pid;
    /*@ loop invariant sound(prefix);
        loop assigns prefix.at, tag, pid;
        loop variant prefix.end - prefix.at; */
    for (struct cursor tag; cursor_until(&prefix, '[', &tag);)
        if (ends_like_name(tag) && scan_pid(&prefix, &pid) && scan_words(&prefix, SLICE("]: ")))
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

/*@ requires sound(*c);
    assigns c->at, *byte;
    ensures sound(*c) && (\result || c->at == \old(c->at)); */
static bool scan_escape(struct cursor *c, uint64_t *byte)
{
    struct cursor ahead = *c;
    struct cursor digits;
    if (!cursor_literal(&ahead, SLICE("\\x")) || !cursor_take(&ahead, 2, &digits) ||
        !cursor_hex(&digits, byte) || !cursor_at_end(&digits))
        return false;
    c->at = ahead.at;
    return true;
}

size_t log_unescape(struct slice escaped, char *text, size_t capacity)
{
    struct cursor rest = cursor_of(escaped);
    size_t size = 0;
    /*@ loop invariant sound(rest) && size <= capacity;
        loop invariant \initialized(text + (0 .. size - 1));
        loop assigns rest.at, size, text[0 .. capacity - 1];
        loop variant capacity - size; */
    for (; size < capacity && !cursor_at_end(&rest); size++) {
        uint64_t byte;
        if (!scan_escape(&rest, &byte))
            byte = (unsigned char)rest.data[rest.at++];
        text[size] = (char)byte;
        //@ assert \initialized(text + (size .. size));
    }
    return size;
}
