#include "parsers/ftrace/text_trace.h"

#include "parsers/ftrace/text_body.h"
#include "parsers/ftrace/text_report.h"
#include "parsers/ftrace/text_syscall.h"

// An event has at most two names in its body.
#define MAX_NEWLINES_IN_BODY (2 * (TEXT_NAME_COLUMNS - 1))
#define MAX_JOINED_BODY_BYTES 512

// "CPU:2 [LOST 57 EVENTS]", or from trace-cmd "CPU:2 [57 EVENTS DROPPED]". The count may be
// missing.
static bool parse_loss(struct cursor line, struct text_item *item)
{
    struct cursor labelled = line;
    struct slice label;
    cursor_blanks(&labelled);
    if (cursor_word(&labelled, &label) && slice_ends_with(label, SLICE(":")))
        line = labelled;
    cursor_blanks(&line);

    uint64_t cpu;
    uint64_t count = 0;
    if (!cursor_literal(&line, SLICE("CPU:")) || !cursor_unsigned(&line, LIMIT_CPUS - 1, &cpu) ||
        !cursor_literal(&line, SLICE(" [")))
        return false;
    bool is_kernels = cursor_literal(&line, SLICE("LOST "));
    cursor_unsigned(&line, UINT64_MAX, &count);
    cursor_blanks(&line);
    if (!is_kernels && !cursor_literal(&line, SLICE("EVENTS DROPPED]")))
        return false;
    item->header.cpu = (uint32_t)cpu;
    item->lost_events = count;
    return true;
}

static bool parse_overwritten(struct cursor line, struct text_item *item)
{
    uint64_t kept;
    uint64_t written;
    if (!cursor_literal(&line, SLICE("# entries-in-buffer/entries-written: ")) ||
        !cursor_unsigned(&line, UINT64_MAX, &kept) || !cursor_char(&line, '/') ||
        !cursor_unsigned(&line, UINT64_MAX, &written) || written <= kept)
        return false;
    item->lost_events = written - kept;
    return true;
}

// Joins the next lines to `line` until it reaches past the columns of the name.
static bool join_name(struct cursor *text, struct cursor *line)
{
    while (cursor_left(line) <= TEXT_NAME_COLUMNS) {
        struct cursor next;
        if (!cursor_until(text, '\n', &next))
            return false;
        line->end = next.end;
    }
    return true;
}

static bool parse_body(const struct text_header *header, struct slice body, struct event *event)
{
    return header->is_from_report ? text_report_body_parse(body, event)
                                  : text_body_parse(body, event);
}

// `text` is after the line that `body` ends. A body that does not fit takes in the lines after it.
static enum text_item_kind parse_event(struct cursor *text, struct cursor body,
                                       struct text_item *item)
{
    struct event *event = &item->event;
    event->ts_ns = item->header.ts_ns;
    event->cpu = item->header.cpu;
    event->tid = item->header.tid;
    event->tgid = item->header.tgid;
    event->task_name = item->header.has_name ? item->header.name : SLICE("");
    event->name = item->header.event;
    if (event->name.size == 0)
        return TEXT_BAD_LINE;
    if (item->header.is_syscall)
        return text_syscall_parse(cursor_rest(&body), event) ? TEXT_EVENT : TEXT_BAD_LINE;

    struct cursor rest = *text;
    for (int joined = 0; !parse_body(&item->header, cursor_rest(&body), event); joined++) {
        struct cursor next;
        struct text_header header;
        if (joined == MAX_NEWLINES_IN_BODY || cursor_left(&body) > MAX_JOINED_BODY_BYTES)
            return TEXT_BAD_LINE;
        if (!cursor_until(&rest, '\n', &next))
            return TEXT_NEEDS_MORE;
        body.end = next.end;
        if (text_header_parse(&next, &header))
            return TEXT_BAD_LINE;
    }
    *text = rest;
    return TEXT_EVENT;
}

// What `trace-cmd report` says before its events.
static bool is_report_remark(struct cursor line)
{
    uint64_t cpu;
    if (cursor_literal(&line, SLICE("CPU ")))
        return cursor_unsigned(&line, UINT32_MAX, &cpu) &&
               cursor_literal(&line, SLICE(" is empty"));
    return text_is_report_heading(line) || cursor_literal(&line, SLICE("version = "));
}

static bool is_comment(struct cursor line)
{
    if (cursor_peek(&line) == '#' || is_report_remark(line))
        return true;
    // Android's atrace starts its output with these words.
    cursor_literal(&line, SLICE("capturing trace... done"));
    cursor_literal(&line, SLICE("TRACE:"));
    return cursor_only_space(&line);
}

static enum text_item_kind take_item(struct cursor *text, struct text_item *item)
{
    struct cursor line;
    if (!cursor_until(text, '\n', &line))
        return TEXT_NEEDS_MORE;
    if (cursor_left(&line) > LIMIT_TRACE_LINE_BYTES)
        return TEXT_BAD_LINE;
    // Text that was cut from an old systrace page still has the line ends of a JavaScript string.
    if (slice_ends_with(cursor_rest(&line), SLICE("\\n\\")))
        line.end -= strlen("\\n\\");
    if (cursor_peek(&line) == '#')
        return parse_overwritten(line, item) ? TEXT_OVERWRITTEN : TEXT_COMMENT;

    if (cursor_peek(&line) == ' ' && cursor_left(&line) < TEXT_NAME_COLUMNS) {
        struct cursor rest = *text;
        struct cursor joined = line;
        if (!join_name(&rest, &joined))
            return TEXT_NEEDS_MORE;
        if (cursor_left(&joined) <= LIMIT_TRACE_LINE_BYTES &&
            text_header_parse_aligned(&joined, &item->header)) {
            *text = rest;
            return parse_event(text, joined, item);
        }
    }
    if (text_header_parse(&line, &item->header))
        return parse_event(text, line, item);
    if (parse_loss(line, item))
        return TEXT_LOSS;
    return is_comment(line) ? TEXT_COMMENT : TEXT_BAD_LINE;
}

enum text_item_kind text_trace_next(struct cursor *text, struct text_item *item)
{
    struct cursor rest = *text;
    enum text_item_kind kind = take_item(&rest, item);
    if (kind != TEXT_NEEDS_MORE)
        *text = rest;
    return kind;
}

static bool has_usual_format(struct cursor line)
{
    struct text_header header;
    return text_header_parse(&line, &header) && header.event.size > 0;
}

bool text_trace_is_in_other_format(struct slice start)
{
    struct cursor text = cursor_text(start, 0);
    bool has_lines = false;
    for (struct cursor line; cursor_whole_line(&text, &line);) {
        if (is_comment(line))
            continue;
        if (has_usual_format(line))
            return false;
        has_lines = true;
    }
    return has_lines;
}
