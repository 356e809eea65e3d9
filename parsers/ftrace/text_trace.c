#include "parsers/ftrace/text_trace.h"

#include "parsers/ftrace/text_body.h"
#include "parsers/ftrace/text_report.h"
#include "parsers/ftrace/text_syscall.h"

// An event has at most two names in its body.
#define MAX_NEWLINES_IN_BODY (2 * (TEXT_NAME_COLUMNS - 1))
#define MAX_JOINED_BODY_BYTES 512

// With instances, trace-cmd puts "LABEL: " first.
/*@ requires sound(line);
    assigns \nothing;
    ensures sound(\result); */
static struct cursor without_label(struct cursor line)
{
    struct slice label;
    cursor_blanks(&line);
    struct cursor rest = line;
    if (!cursor_word(&rest, &label) || !slice_ends_with(label, SLICE(":")))
        return line;
    cursor_blanks(&rest);
    return rest;
}

// "LOST 57 EVENTS]", or from trace-cmd "57 EVENTS DROPPED]". The count may be missing.
/*@ requires sound(text);
    assigns *count; */
static bool parse_lost_count(struct cursor text, uint64_t *count)
{
    bool is_kernels = cursor_literal(&text, SLICE("LOST "));
    if (!cursor_unsigned(&text, UINT64_MAX, count))
        *count = 0;
    cursor_blanks(&text);
    return is_kernels || cursor_literal(&text, SLICE("EVENTS DROPPED]"));
}

// "CPU:2 [LOST 57 EVENTS]"
/*@ requires sound(line);
    assigns item->header.cpu, item->lost_events; */
static bool parse_loss(struct cursor line, struct text_item *item)
{
    uint64_t cpu;
    uint64_t count;
    struct cursor text = without_label(line);
    if (!cursor_literal(&text, SLICE("CPU:")) || !cursor_unsigned(&text, LIMIT_CPUS - 1, &cpu) ||
        !cursor_literal(&text, SLICE(" [")) || !parse_lost_count(text, &count))
        return false;
    item->header.cpu = (uint32_t)cpu;
    item->lost_events = count;
    return true;
}

/*@ requires sound(line);
    assigns item->lost_events; */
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

/*@ predicate precedes(struct cursor line, struct cursor text) =
        sound(text) && line.data == text.data && line.at <= line.end <= text.at; */

// Joins the next lines to `line` until it reaches past the columns of the name.
/*@ requires precedes(*line, *text);
    assigns text->at, line->end;
    ensures \old(text->at) <= text->at <= text->end && line->at <= line->end <= text->at; */
static bool join_name(struct cursor *text, struct cursor *line)
{
    /*@ loop invariant \at(text->at, Pre) <= text->at <= text->end;
        loop invariant line->at <= line->end <= text->at;
        loop assigns text->at, line->end;
        loop variant text->end - text->at; */
    while (cursor_left(line) <= TEXT_NAME_COLUMNS) {
        struct cursor next;
        if (!cursor_until(text, '\n', &next))
            return false;
        line->end = next.end;
    }
    return true;
}

/*@ requires sound(body) && readable(event->name) && has_room(event->values);
    assigns event->type, event->role, event->value_count,
        event->values[0 .. EVENT_MAX_VALUES - 1]; */
static bool parse_body(struct cursor body, bool is_from_report, struct event *event)
{
    return is_from_report ? text_report_body_parse(cursor_rest(&body), event)
                          : text_body_parse(cursor_rest(&body), event);
}

/*@ requires sound(line);
    assigns \nothing; */
static bool has_header(struct cursor line)
{
    struct text_header header;
    return text_header_parse(&line, &header);
}

// `text` is after the line that `body` ends. A body that does not fit takes in the lines after it.
/*@ requires precedes(body, *text) && readable(event->name) && has_room(event->values);
    assigns text->at, event->type, event->role, event->value_count,
        event->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \old(text->at) <= text->at <= text->end; */
static enum text_item_kind take_body(struct cursor *text, struct cursor body, bool is_from_report,
                                     struct event *event)
{
    struct cursor rest = *text;
    /*@ loop invariant 0 <= joined <= MAX_NEWLINES_IN_BODY;
        loop invariant text->at <= rest.at <= rest.end && body.at <= body.end <= rest.at;
        loop assigns joined, rest.at, body.end, event->type, event->role, event->value_count,
            event->values[0 .. EVENT_MAX_VALUES - 1];
        loop variant MAX_NEWLINES_IN_BODY - joined; */
    for (int joined = 0; !parse_body(body, is_from_report, event); joined++) {
        struct cursor next;
        if (joined == MAX_NEWLINES_IN_BODY || cursor_left(&body) > MAX_JOINED_BODY_BYTES)
            return TEXT_BAD_LINE;
        if (!cursor_until(&rest, '\n', &next))
            return TEXT_NEEDS_MORE;
        if (has_header(next))
            return TEXT_BAD_LINE;
        body.end = next.end;
    }
    text->at = rest.at;
    return TEXT_EVENT;
}

/*@ assigns event->ts_ns, event->cpu, event->tid, event->tgid, event->task_name, event->name;
    ensures event->name == header->event; */
static void start_event(struct event *event, const struct text_header *header)
{
    event->ts_ns = header->ts_ns;
    event->cpu = header->cpu;
    event->tid = header->tid;
    event->tgid = header->tgid;
    event->task_name = header->has_name ? header->name : SLICE("");
    event->name = header->event;
}

/*@ requires precedes(body, *text) && readable(header->event) && has_room(event->values);
    assigns text->at, *event, event->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \old(text->at) <= text->at <= text->end; */
static enum text_item_kind parse_event(struct cursor *text, struct cursor body,
                                       const struct text_header *header, struct event *event)
{
    start_event(event, header);
    if (header->event.size == 0)
        return TEXT_BAD_LINE;
    if (header->is_syscall)
        return text_syscall_parse(cursor_rest(&body), event) ? TEXT_EVENT : TEXT_BAD_LINE;
    return take_body(text, body, header->is_from_report, event);
}

// What `trace-cmd report` says before its events.
/*@ requires sound(line);
    assigns \nothing; */
static bool is_report_remark(struct cursor line)
{
    uint64_t cpu;
    if (cursor_literal(&line, SLICE("CPU ")))
        return cursor_unsigned(&line, UINT32_MAX, &cpu) &&
               cursor_literal(&line, SLICE(" is empty"));
    return text_is_report_heading(line) || cursor_literal(&line, SLICE("version = "));
}

/*@ requires sound(line);
    assigns \nothing; */
static bool is_comment(struct cursor line)
{
    if (cursor_peek(&line) == '#' || is_report_remark(line))
        return true;
    // Android's atrace starts its output with these words.
    cursor_literal(&line, SLICE("capturing trace... done"));
    cursor_literal(&line, SLICE("TRACE:"));
    return cursor_only_space(&line);
}

// Text that was cut from an old systrace page still has the line ends of a JavaScript string.
/*@ requires sound(*line);
    assigns line->end;
    ensures line->at <= line->end <= \old(line->end); */
static void drop_string_ending(struct cursor *line)
{
    struct slice ending = SLICE("\\n\\");
    if (slice_ends_with(cursor_rest(line), ending))
        line->end -= ending.size;
}

// `text` is after `line`.
/*@ requires precedes(line, *text) && has_room(item->event.values);
    assigns text->at, *item, item->event.values[0 .. EVENT_MAX_VALUES - 1];
    ensures \old(text->at) <= text->at <= text->end; */
static enum text_item_kind parse_whole_line(struct cursor *text, struct cursor line,
                                            struct text_item *item)
{
    struct cursor body = line;
    if (text_header_parse(&body, &item->header))
        return parse_event(text, body, &item->header, &item->event);
    if (parse_loss(line, item))
        return TEXT_LOSS;
    return is_comment(line) ? TEXT_COMMENT : TEXT_BAD_LINE;
}

// The same for a line that may end at a newline in the task's name.
/*@ requires precedes(line, *text) && has_room(item->event.values);
    assigns text->at, *item, item->event.values[0 .. EVENT_MAX_VALUES - 1];
    ensures \old(text->at) <= text->at <= text->end; */
static enum text_item_kind parse_short_line(struct cursor *text, struct cursor line,
                                            struct text_item *item)
{
    struct cursor rest = *text;
    struct cursor joined = line;
    if (!join_name(&rest, &joined))
        return TEXT_NEEDS_MORE;
    if (cursor_left(&joined) > LIMIT_TRACE_LINE_BYTES ||
        !text_header_parse_aligned(&joined, &item->header))
        return parse_whole_line(text, line, item);
    text->at = rest.at;
    return parse_event(text, joined, &item->header, &item->event);
}

/*@ requires precedes(line, *text) && has_room(item->event.values);
    assigns text->at, *item, item->event.values[0 .. EVENT_MAX_VALUES - 1];
    ensures \old(text->at) <= text->at <= text->end; */
static enum text_item_kind parse_item(struct cursor *text, struct cursor line,
                                      struct text_item *item)
{
    int first = cursor_peek(&line);
    if (first == '#')
        return parse_overwritten(line, item) ? TEXT_OVERWRITTEN : TEXT_COMMENT;
    if (first == ' ' && cursor_left(&line) < TEXT_NAME_COLUMNS)
        return parse_short_line(text, line, item);
    return parse_whole_line(text, line, item);
}

enum text_item_kind text_trace_next(struct cursor *text, struct text_item *item)
{
    struct cursor rest = *text;
    struct cursor line;
    if (!cursor_until(&rest, '\n', &line))
        return TEXT_NEEDS_MORE;
    enum text_item_kind kind = TEXT_BAD_LINE;
    if (cursor_left(&line) <= LIMIT_TRACE_LINE_BYTES) {
        drop_string_ending(&line);
        kind = parse_item(&rest, line, item);
    }
    if (kind != TEXT_NEEDS_MORE)
        text->at = rest.at;
    return kind;
}

/*@ requires sound(line);
    assigns \nothing; */
static bool has_usual_format(struct cursor line)
{
    struct text_header header;
    return text_header_parse(&line, &header) && header.event.size > 0;
}

bool text_trace_is_in_other_format(struct slice start)
{
    struct cursor text = cursor_text(start, 0);
    bool has_lines = false;
    /*@ loop invariant text.at <= text.end;
        loop assigns text.at, line, has_lines;
        loop variant text.end - text.at; */
    for (struct cursor line; cursor_whole_line(&text, &line);) {
        if (is_comment(line))
            continue;
        if (has_usual_format(line))
            return false;
        has_lines = true;
    }
    return has_lines;
}
