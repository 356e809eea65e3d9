#include "parsers/ftrace/text_header.h"

#include "base/input_limits.h"

// Systrace puts a process's whole name in place of the kernel's.
#define MAX_NAME_BYTES 256
#define MAX_LINES_SNIFFED 64
#define REPORT_EVENT_COLUMNS 20
#define MARKER SLICE("tracing_mark_write")

// "(  611)" or "(-----)", if there is either.
/*@ requires sound(*c);
    assigns c->at, *tgid;
    ensures advanced(\old(*c), *c); */
static bool take_tgid(struct cursor *c, int32_t *tgid)
{
    uint64_t number = 0;
    if (cursor_char(c, '(')) {
        cursor_blanks(c);
        if (!cursor_unsigned(c, INT32_MAX, &number))
            /*@ loop invariant advanced(\at(*c, Pre), *c);
                loop assigns c->at;
                loop variant c->end - c->at; */
            while (cursor_char(c, '-'))
                continue;
        if (!cursor_char(c, ')'))
            return false;
        cursor_blanks(c);
    }
    *tgid = (int32_t)number;
    return true;
}

// A clock that does not count time prints a bare number, the same that its pages hold.
/*@ requires sound(*c);
    assigns *c, *ns;
    ensures advanced(\old(*c), *c); */
static bool take_time(struct cursor *c, uint64_t *ns)
{
    struct cursor ticks = *c;
    struct cursor seconds = *c;
    if (cursor_unsigned(&ticks, INT64_MAX, ns) && cursor_char(&ticks, ':'))
        *c = ticks;
    else if (cursor_seconds(&seconds, ns) && *ns <= INT64_MAX && cursor_char(&seconds, ':'))
        *c = seconds;
    else
        return false;
    return true;
}

// A marker is named for the function that wrote it, to which a compiler may have added a suffix
// such as .llvm.123 or .cfi.
/*@ requires sound(*c);
    assigns *c, *name;
    ensures advanced(\old(*c), *c);
    ensures \result ==> readable(*name); */
static bool take_marker_name(struct cursor *c, struct slice *name)
{
    struct cursor after = *c;
    struct cursor suffix;
    if (!cursor_literal(&after, MARKER) || !cursor_until(&after, ':', &suffix) ||
        !(cursor_at_end(&suffix) || cursor_char(&suffix, '.') || cursor_char(&suffix, '$')))
        return false;
    cursor_char(&after, ' ');
    *name = (struct slice){cursor_rest(c).data, MARKER.size};
    *c = after;
    return true;
}

// Whether blanks fill the columns that trace-cmd gives an event's name.
/*@ requires sound(body);
    assigns \nothing; */
static bool is_padded(struct cursor body, struct slice name)
{
    size_t start = body.at;
    return cursor_blanks(&body) && name.size + (body.at - start) >= REPORT_EVENT_COLUMNS;
}

/*@ requires sound(*c);
    assigns *c;
    ensures advanced(\old(*c), *c) && readable(\result); */
static struct slice take_event_name(struct cursor *c)
{
    struct cursor after = *c;
    struct slice word;
    if (!cursor_word(&after, &word))
        return SLICE("");
    struct cursor name = cursor_of(word);
    if (!cursor_last_char(&name, ':'))
        return SLICE("");
    cursor_char(&after, ' ');
    *c = after;
    return cursor_rest(&name);
}

/*@ requires sound(*c);
    assigns c->at, *name;
    ensures advanced(\old(*c), *c);
    ensures \result ==> readable(*name); */
static bool take_syscall_name(struct cursor *c, struct slice *name)
{
    struct cursor after = *c;
    struct slice word;
    if (!cursor_word(&after, &word) || !slice_starts_with(word, SLICE("sys_")))
        return false;
    struct cursor letters = cursor_of(word);
    struct cursor before;
    if (cursor_until(&letters, '(', &before))
        word = cursor_rest(&before);
    else if (!cursor_literal(&after, SLICE(" -> ")))
        return false;
    *name = word;
    return cursor_skip(c, word.size);
}

/*@ requires sound(*c);
    assigns *c, *header;
    ensures \result ==> advanced(\old(*c), *c);
    ensures \result ==> readable(header->event); */
static bool parse_after_name(struct cursor *c, struct text_header *header)
{
    uint64_t tid;
    uint64_t cpu;
    struct slice flags;
    if (!cursor_char(c, '-') || !cursor_unsigned(c, INT32_MAX, &tid) || !cursor_blanks(c) ||
        !take_tgid(c, &header->tgid) || !cursor_char(c, '[') ||
        !cursor_unsigned(c, LIMIT_CPUS - 1, &cpu) || !cursor_char(c, ']') || !cursor_blanks(c))
        return false;
    if (!take_time(c, &header->ts_ns) &&
        !(cursor_word(c, &flags) && cursor_blanks(c) && take_time(c, &header->ts_ns)))
        return false;
    cursor_char(c, ' ');
    header->tid = (int32_t)tid;
    header->cpu = (uint32_t)cpu;
    header->is_syscall = take_syscall_name(c, &header->event);
    header->is_from_report = false;
    if (!header->is_syscall && !take_marker_name(c, &header->event)) {
        header->event = take_event_name(c);
        header->is_from_report = is_padded(*c, header->event);
    }
    return true;
}

// "<...>", or "<7952>" in systrace's output.
/*@ requires sound(name);
    assigns \nothing; */
static bool is_placeholder(struct cursor name)
{
    uint64_t tid;
    return cursor_char(&name, '<') && cursor_last_char(&name, '>') &&
           (cursor_literal(&name, SLICE("...")) || cursor_unsigned(&name, INT32_MAX, &tid)) &&
           cursor_at_end(&name);
}

// With instances or several files, trace-cmd puts "LABEL: " before the columns of the name.
/*@ requires sound(*name);
    assigns *name;
    ensures sound(*name); */
static void skip_label(struct cursor *name)
{
    struct cursor rest = *name;
    struct cursor label;
    if (cursor_left(&rest) > TEXT_NAME_COLUMNS &&
        cursor_take(&rest, cursor_left(&rest) - TEXT_NAME_COLUMNS, &label) &&
        slice_ends_with(cursor_rest(&label), SLICE(": ")))
        *name = rest;
}

/*@ requires sound(*line);
    assigns *line, *out;
    ensures \result ==> advanced(\old(*line), *line) && readable(out->event);
    ensures !\result ==> *line == \old(*line); */
static bool parse_with_name_of(size_t size, struct cursor *line, struct text_header *out)
{
    struct cursor rest = *line;
    struct cursor name;
    struct text_header header;
    if (!cursor_take(&rest, size, &name) || !parse_after_name(&rest, &header))
        return false;
    skip_label(&name);
    /*@ loop invariant sound(name);
        loop assigns name.at;
        loop variant name.end - name.at; */
    while (cursor_char(&name, ' '))
        continue;
    header.name = cursor_rest(&name);
    header.has_name = !is_placeholder(name);
    *line = rest;
    *out = header;
    return true;
}

bool text_header_parse_aligned(struct cursor *line, struct text_header *out)
{
    return parse_with_name_of(TEXT_NAME_COLUMNS, line, out);
}

bool text_header_parse(struct cursor *line, struct text_header *out)
{
    // The kernel's own column comes first, since a name can look like a whole header.
    if (text_header_parse_aligned(line, out))
        return true;
    struct cursor start = *line;
    struct cursor before;
    start.end = start.at + MIN(cursor_left(line), MAX_NAME_BYTES);
    /*@ loop invariant sound(start);
        loop invariant advanced(\at(*line, Pre), *line);
        loop assigns start.at, before, *line, *out;
        loop variant start.end - start.at; */
    while (cursor_until(&start, '-', &before))
        if (parse_with_name_of(before.end - line->at, line, out))
            return true;
    return false;
}

bool text_is_report_heading(struct cursor line)
{
    uint64_t cpus;
    return cursor_literal(&line, SLICE("cpus=")) && cursor_unsigned(&line, UINT32_MAX, &cpus) &&
           cursor_only_space(&line);
}

bool text_looks_like_trace(struct slice start)
{
    struct cursor text = cursor_text(start, 0);
    struct cursor line;
    /*@ loop invariant 0 <= count <= MAX_LINES_SNIFFED;
        loop invariant sound(text);
        loop assigns count, text.at, line;
        loop variant MAX_LINES_SNIFFED - count; */
    for (int count = 0; count < MAX_LINES_SNIFFED && cursor_line(&text, &line); count++) {
        struct text_header header;
        struct cursor nul = line;
        struct cursor before;
        if (cursor_until(&nul, '\0', &before))
            return false;
        if (cursor_literal(&line, SLICE("# tracer: ")) || text_is_report_heading(line) ||
            text_header_parse(&line, &header))
            return true;
    }
    return false;
}
